"""A table's description, taken from the model of its rows."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, Union, get_args, get_origin

from truerate.values import Frozen

if TYPE_CHECKING:
    import pyarrow as pa

Row = TypeVar("Row", bound=Frozen)

# bool comes before int, which it subclasses.
_SQL_TYPES = {
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE",
    str: "VARCHAR",
    datetime: "TIMESTAMP",
}


@dataclass(frozen=True)
class Table(Generic[Row]):
    """Rows with one `key` are the same row, however many files hold it.

    That makes compaction safe for readers, and a repeated write harmless. A table with no key
    is never compacted, and its writers keep it free of repeats.
    """

    name: str
    row: type[Row]
    key: tuple[str, ...]
    # Rows that share the key's first column are only ever written together, in one file.
    whole_batches: bool = False

    @cached_property
    def columns(self) -> dict[str, str]:
        return {name: _sql_type(field.annotation) for name, field in self.row.model_fields.items()}

    @cached_property
    def arrow_schema(self) -> "pa.Schema":
        import pyarrow as pa

        types = {
            "BOOLEAN": pa.bool_(),
            "BIGINT": pa.int64(),
            "DOUBLE": pa.float64(),
            "VARCHAR": pa.string(),
            "TIMESTAMP": pa.timestamp("us"),
        }
        types |= {f"{name}[]": pa.list_(item) for name, item in types.items()}
        return pa.schema([(name, types[kind]) for name, kind in self.columns.items()])


def _sql_type(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (UnionType, Union):
        return _sql_type(next(option for option in arguments if option is not NoneType))
    if origin is tuple:
        return f"{_sql_type(arguments[0])}[]"
    if origin is Literal:
        return _sql_type(type(arguments[0]))
    return next(sql for kind, sql in _SQL_TYPES.items() if issubclass(annotation, kind))
