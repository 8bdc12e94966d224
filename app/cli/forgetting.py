"""truerate forget."""

from datetime import timedelta
from typing import Annotated

import typer

from truerate.app.cli.shell import answer, open_project
from truerate.values import now
from truerate.wording import command, counted


def forget(
    trace_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Traces to forget.")
    ] = None,
    older_than: Annotated[
        int | None,
        typer.Option(metavar="DAYS", min=0, max=36_500, help="Every trace older than this."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    lose_validation: Annotated[
        bool,
        typer.Option(
            "--lose-validation", help="With --older-than: also traces that a validated judge needs."
        ),
    ] = False,
) -> None:
    """Erase traces' text, and all that was said of them. Labels, verdicts and counts stay."""
    from truerate.exchange import forgetting

    before = None if older_than is None else now() - timedelta(days=older_than)
    done = forgetting.forget(
        open_project(),
        trace_ids or (),
        before=before,
        confirmed=yes,
        lose_validation=lose_validation,
    )
    consent = command("forget", "--older-than", str(older_than), "--lose-validation")
    lines = [
        f"Forgot {counted(done.traces, 'trace')} and "
        f"{counted(done.replies, 'cached reply', 'cached replies')}.",
        *(
            f"{judge} showed some of that text, so that version of it is gone for good. "
            f"Run: {command('status')}"
            for judge in done.changed_judges
        ),
        *(
            f"Kept {counted(len(ids), 'older trace')} that the final test of {judge} needs "
            f"({', '.join(ids[:5])}{', ...' * (len(ids) > 5)}). To erase those too, after which "
            f"it needs a new final test, run: {consent}"
            for judge, ids in done.kept.items()
        ),
        "Your source files, sheets, exports and git history are not touched.",
    ]
    answer(lines, {name: value for name, value in vars(done).items() if before or name != "kept"})
