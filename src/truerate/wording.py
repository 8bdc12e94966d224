"""The one place that turns numbers into words, for every command, page and report."""

from datetime import datetime, timedelta

from truerate.stats import Share

CATCHES = "Catches real failures"
AGREES = "Agrees on good traces"


def percent(rate: float) -> str:
    """Rounding never turns "a few" into 0% or "nearly all" into 100%."""
    if 0 < rate < 0.0005:
        return "<0.1%"
    if 0.9995 <= rate < 1:
        return ">99.9%"
    return f"{rate:.1%}"


def span(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}"


def rate_with_range(rate: float, low: float, high: float) -> str:
    return f"{percent(rate)} (95% range {span(low, high)})"


def describe_share(share: Share) -> str:
    counts = f"{share.count:,.0f} of {share.total:,.0f}"
    return f"{counts}, {rate_with_range(share.rate, share.low, share.high)}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: tuple[str, ...] | list[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def days(since: datetime, until: datetime) -> str:
    """The UTC days that hold this traffic. A window that ends at midnight has none after it."""
    last = max(since, until - timedelta(microseconds=1))
    return " to ".join(dict.fromkeys(f"{moment:%Y-%m-%d}" for moment in (since, last)))
