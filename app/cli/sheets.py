"""truerate sheet."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app.api import Queue
from truerate.app.cli.shell import api_project, show


def sheet(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A new .xlsx or .csv file.")],
    reviewer: Annotated[str, typer.Option(metavar="NAME", help="Who will label it.")],
    mode: Annotated[
        str | None, typer.Option(metavar="ID", help="Needed when the project has several.")
    ] = None,
    queue: Annotated[Queue, typer.Option(help="Which traces it holds.")] = Queue.NEW,
    size: Annotated[int, typer.Option(metavar="N", help="At most this many traces.")] = 50,
    for_tuning: Annotated[
        bool, typer.Option("--for-tuning", help="Give its labels to tuning, not to a test.")
    ] = False,
    overlap: Annotated[
        bool, typer.Option("--overlap", help="Include traces that are on another's sheet.")
    ] = False,
) -> None:
    """Write traces to a spreadsheet for a reviewer to label. `import` reads it back."""
    written = api_project().sheet(
        path,
        reviewer=reviewer,
        mode=mode,
        queue=queue,
        size=size,
        for_tuning=for_tuning,
        overlap=overlap,
    )
    show(written)
