"""Results as --json gives them, and the options of commands that spend."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from truerate.estimates import Estimate
from truerate.validation import Agreement

MaxCost = Annotated[
    float | None,
    typer.Option(min=0, metavar="USD", help="Stop at this cost. Running again carries on."),
]
MaxCalls = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="Stop after this many calls. Running again carries on."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Spend the test set without asking.")]
BelowMinimum = Annotated[
    bool,
    typer.Option("--below-minimum", help="Test a judge that tuning put at or under 80%."),
]


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    """A sample that contradicts the judge's measured errors has no rate."""
    return estimate.model_dump() | ({"rate": None} if estimate.contradiction else {})


def agreement_json(measured: Agreement) -> dict[str, Any]:
    """For a round or a final test: the two numbers, then its other columns."""
    return {
        "catches": asdict(measured.catches),
        "agrees": asdict(measured.agrees),
        "no_verdict": measured.no_verdict,
        "contested": {
            "catches": {"count": measured.contested_caught, "total": measured.contested_failures},
            "agrees": {"count": measured.contested_agreed, "total": measured.contested_good},
        },
        "ties": measured.ties,
        "relabelled": measured.relabelled,
        "worst": dict(zip(("catches", "agrees"), measured.worst, strict=True)),
        **measured.model_dump(exclude=set(Agreement.model_fields)),
    }
