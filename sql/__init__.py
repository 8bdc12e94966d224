"""Views and queries, as .sql files.

In them, `{stored.NAME}` stands for a table's rows and `{NAME}` for a view. A view whose file
starts with an underscore is a building block that truerate.duckdb does not list.
"""

from functools import cache
from importlib.resources import files


@cache
def query(name: str) -> str:
    return (files(__name__) / "queries" / f"{name}.sql").read_text(encoding="utf-8")


@cache
def views() -> dict[str, str]:
    found = sorted((files(__name__) / "views").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".sql"): file.read_text(encoding="utf-8") for file in found}
