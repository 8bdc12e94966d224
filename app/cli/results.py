"""The options of commands that spend."""

from typing import Annotated

import typer

MaxCost = Annotated[
    float | None,
    typer.Option(metavar="USD", help="Stop at this cost. Running again carries on."),
]
MaxCalls = Annotated[
    int | None,
    typer.Option(metavar="N", help="Stop after this many calls. Running again carries on."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Spend the test set without asking.")]
BelowMinimum = Annotated[
    bool,
    typer.Option("--below-minimum", help="Test a judge that tuning put at or under 80%."),
]
