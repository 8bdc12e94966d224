"""The arguments and options that commands of several topics take."""

from typing import Annotated

import typer

JudgeArgument = Annotated[
    str | None, typer.Argument(metavar="[JUDGE]", help="Needed when the project has several.")
]
OnlyJudge = Annotated[str | None, typer.Argument(metavar="[JUDGE]", help="Only this one.")]
MaxCost = Annotated[
    float | None,
    typer.Option(metavar="USD", help="Stop at this cost. Running again carries on."),
]
MaxCalls = Annotated[
    int | None,
    typer.Option(metavar="N", help="Stop after this many calls. Running again carries on."),
]
EveryJudge = Annotated[
    bool,
    typer.Option("--every-judge", help="Do it for each judge. One that stops holds up no other."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Spend the test set without asking.")]
BelowMinimum = Annotated[
    bool,
    typer.Option("--below-minimum", help="Test a judge that tuning put at or under 80%."),
]
Traces = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help="A file or address of production traces. Without it, the project's unlabelled ones.",
    ),
]
Where = Annotated[
    str | None,
    typer.Option(metavar="CONDITION", help='Only the traces that meet this, as in "lang = de".'),
]
By = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="A row for each value of this field. A,B for two fields."),
]
SampleSize = Annotated[
    int, typer.Option("--sample", metavar="N", help="How many to judge, at most.")
]
ApiBase = Annotated[str | None, typer.Option(metavar="URL", help="Where --model is served.")]
Reviewer = Annotated[str | None, typer.Option(help="Your name, if not your login name.")]
FailBelow = Annotated[
    float | None, typer.Option(metavar="X", help="The judge gives scores, and under X fails.")
]
FailAbove = Annotated[
    float | None, typer.Option(metavar="X", help="The judge gives scores, and over X fails.")
]
VerdictPattern = Annotated[
    str | None,
    typer.Option(metavar="REGEX", help="Where a reply keeps its verdict: the one group in it."),
]

SizeWithTraces = Annotated[
    int | None, typer.Option("--sample", metavar="N", help="With --traces: how many, if not 2,000.")
]
