"""A user's own SQL over the project's views."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic import PrivateAttr

from truerate.app.api.base import ProjectBase
from truerate.app.api.progress import printable
from truerate.app.api.result import Result
from truerate.audits import record_readings
from truerate.estimates import newest_slices, update_differences
from truerate.steps import Line
from truerate.store import run_user_query

if TYPE_CHECKING:
    import pyarrow as pa

_MOST_PRINTED = 50
_WIDEST_COLUMN = 40


class Rows(Result):
    """A query's answer. It speaks Arrow, so Polars and DuckDB take it as it is."""

    columns: tuple[str, ...]
    rows: tuple[dict[str, Any], ...]
    # Two columns can share a name, which `rows` cannot show.
    _cells: list[tuple[Any, ...]] = PrivateAttr()

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(self._aligned(self._cells))

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        columns = [[row[place] for row in self._cells] for place in range(len(self.columns))]
        return pa.table(columns, names=self.columns)

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def __str__(self) -> str:
        more = len(self._cells) - _MOST_PRINTED
        lines = [*self._aligned(self._cells[:_MOST_PRINTED]), *[f"and {more:,} more"] * (more > 0)]
        return printable("\n".join(lines))

    __repr__ = __str__

    def _aligned(self, rows: list[tuple[Any, ...]]) -> Iterator[str]:
        cells = [self.columns, *(tuple(map(_cell, row)) for row in rows)]
        widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
        for row in cells:
            yield "  ".join(map(str.ljust, row, widths)).rstrip()


class QueryMethods(ProjectBase):
    def sql(self, query: str = "SHOW TABLES") -> Rows:
        """Query the project's views, in DuckDB's SQL. With no query, list them."""
        project = self._open()
        record_readings(project)
        if "slices" in query.lower():
            newest_slices(project)
        if "differences" in query.lower():
            update_differences(project)
        columns, cells = run_user_query(project.store, query)
        records = tuple(dict(zip(columns, row, strict=True)) for row in cells)
        result = Rows(columns=tuple(columns), rows=records)
        result._cells = cells
        return result


def _cell(value: object) -> str:
    return "NULL" if value is None else str(value).replace("\n", "\\n")
