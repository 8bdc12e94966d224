"""An estimate as Prefect's UI shows it."""

import re

from prefect.artifacts import create_markdown_artifact

from truerate.estimates import Basis, Estimate, audit_of_sample, rate_or_unknown, unchecked
from truerate.tasks.options import in_prefect_run
from truerate.validation import describe_outcome
from truerate.wording import percent


def show_estimate(estimate: Estimate) -> None:
    """Estimates of one judge share a key, so the UI lists them as one history."""
    if not in_prefect_run():
        return
    rate = rate_or_unknown(estimate)
    rows = {
        "True failure rate": rate,
        "Flagged": f"{estimate.flagged:,} of {estimate.sampled:,} ({percent(estimate.raw_rate)})",
        "No verdict": f"{estimate.no_verdict:,}",
        "Population": f"{estimate.population_size:,} {estimate.population} traces",
        "Final test": describe_outcome((estimate.outcome or "none").replace("_", " "), estimate),
        "Judge version": estimate.fingerprint,
    }
    if estimate.basis == Basis.FINAL_TEST and not estimate.contradiction:
        rows["Not checked"] = str(unchecked(audit_of_sample(estimate)))
    if estimate.window_start and estimate.window_end:
        rows["Window (UTC)"] = f"{estimate.window_start} to {estimate.window_end}"
    lines = [f"| `{estimate.judge}` | |", "|---|---|", *(f"| {k} | {v} |" for k, v in rows.items())]
    create_markdown_artifact(
        "\n".join(lines),
        key="truerate-" + re.sub("[^a-z0-9]", "-", estimate.judge.lower()),
        description=f"`{estimate.judge}`: {rate}",
    )
