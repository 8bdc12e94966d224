"""JSON as programs really write it."""

import json
import re
from typing import Any

import msgspec

from truerate.traces.faults import MEGABYTE, TOO_DEEP, BadRow, json_text
from truerate.traces.readers.files.printed_values import printed_value

# Python and pandas write NaN for a missing number.
LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_decode = msgspec.json.Decoder().decode
_PRINTED = ("[{'", "['", '["', "{'", "[array(")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_json(raw: bytes | str) -> Any:
    try:
        return _decode(raw)
    except (ValueError, RecursionError):
        pass
    try:
        text = raw if isinstance(raw, str) else raw.decode("utf-8-sig")
        return with_whole_characters(LENIENT.decode(text), text)
    except RecursionError:
        raise BadRow(TOO_DEEP) from None
    except UnicodeDecodeError:
        raise BadRow("it is not UTF-8 text") from None
    except json.JSONDecodeError as error:
        raise not_json(error) from None
    except ValueError:
        raise BadRow("it holds a number with thousands of digits") from None


def not_json(error: json.JSONDecodeError) -> BadRow:
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return BadRow(
        f"it is not valid JSON ({cause[0].lower()}{cause[1:]}, column {error.colno})",
        line=error.lineno,
    )


def with_whole_characters(value: Any, source: str) -> Any:
    """A logger that cuts text at a length leaves half an emoji, which UTF-8 cannot hold."""
    if not _ESCAPED_SURROGATE.search(source):
        return value
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def parsed_if_json(value: Any) -> Any:
    """Exports and spreadsheets hold lists and objects as JSON inside a string."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return parse_json(value)
        except BadRow:
            pass
    return value


def parsed_cell(value: Any) -> Any:
    """As `parsed_if_json`, and also a list or a dict as pandas prints one into a CSV cell."""
    value = parsed_if_json(value)
    if isinstance(value, str) and value.startswith(_PRINTED) and len(value) < MEGABYTE:
        try:
            return parse_json(json_text(printed_value(value)))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError, BadRow):
            pass
    return value
