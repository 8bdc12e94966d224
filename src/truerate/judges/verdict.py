"""What a judge said of one trace."""

from dataclasses import dataclass

from truerate.models import NoVerdict
from truerate.values import PassFail


@dataclass(frozen=True, slots=True)
class Verdict:
    """Exactly one of `verdict` and `no_verdict` is set. An unknown count or cost is None."""

    trace_id: str
    content_hash: str
    verdict: PassFail | None
    no_verdict: NoVerdict | None = None
    critique: str | None = None
    raw: str | None = None
    # The chance of fail, from a stated confidence or from log-probabilities.
    confidence: float | None = None
    # As the provider sent it. None where the model cannot be confirmed.
    reported_model: str | None = None
    # This trace's share of its call, also when the reply came from the cache.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    cached: bool = False
    # The judge's own number for the trace, on its own scale, if it gives one.
    score: float | None = None
