"""truerate sql."""

from typing import Annotated

import typer

from truerate.app.cli.shell import api_project, show


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB's SQL.")] = "SHOW TABLES",
) -> None:
    """Query the project's views. With no query, list them."""
    show(api_project().sql(query))
