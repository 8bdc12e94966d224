"""What every method returns: a frozen value with the names that --json has."""

from collections.abc import Iterable
from html import escape
from typing import Any, Self

import orjson
from pydantic import PrivateAttr, computed_field

from truerate.app.api.progress import printable
from truerate.errors import BadInput
from truerate.steps import Advice, Line, Step, as_call, worded
from truerate.values import Frozen


def as_json(data: object) -> bytes:
    def plain(value: Any) -> Any:
        return value.model_dump() if hasattr(value, "model_dump") else str(value)

    options = orjson.OPT_NAIVE_UTC | orjson.OPT_NON_STR_KEYS
    try:
        return orjson.dumps(data, default=plain, option=options)
    except orjson.JSONEncodeError as error:
        # Only a user's own query can give such a value, as a 128-bit sum does.
        raise BadInput(f"JSON cannot hold this result ({error}). Cast it to text.") from None


class Result(Frozen):
    _lines: tuple[Line, ...] = PrivateAttr(default=())

    @classmethod
    def read_from(cls, source: object, /, **given: Any) -> Self:
        """Each field that is not given comes from the attribute of that name on `source`."""
        read = {name: getattr(source, name) for name in cls.model_fields.keys() - given.keys()}
        return cls(**read, **given)

    def described(self, lines: Iterable[Line]) -> Self:
        self._lines = tuple(lines)
        return self

    @property
    def lines(self) -> tuple[Line, ...]:
        """The result in words, with any next step still as data."""
        return self._lines

    @property
    def exit_code(self) -> int:
        """Not 0 where the command gave a result, and yet a script must not go on."""
        return 0

    def to_dict(self) -> dict[str, Any]:
        """What --json prints, as plain values."""
        plain: dict[str, Any] = orjson.loads(as_json(self.model_dump(by_alias=True)))
        return plain

    def __str__(self) -> str:
        text = "\n".join(worded(line, as_call) for line in self._lines)
        return printable(text) or super().__repr__()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{escape(str(self))}</pre>'


class Advised(Result):
    """A result that says what to do next: in words, and as actions with their arguments."""

    next_step: Line

    @computed_field  # type: ignore[prop-decorator]
    @property
    def next_steps(self) -> tuple[Step, ...]:
        return self.next_step.steps if isinstance(self.next_step, Advice) else ()
