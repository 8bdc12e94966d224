"""Reading truerate.toml, and changing it without losing the user's comments."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from truerate.errors import BadInput
from truerate.files import read_text, write_text
from truerate.settings.project import Settings

SETTINGS_FILE = "truerate.toml"


def read_settings(path: Path) -> Settings:
    return parse_settings(read_text(path), path)


def parse_settings(text: str, path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: {error}") from None
    except ValidationError as error:
        problems = (_describe(problem) for problem in error.errors())
        raise BadInput("\n".join(f"{path}: {problem}" for problem in problems)) from None


def edited_settings(path: Path, tables: Mapping[tuple[str, ...], Mapping[str, Any]]) -> str:
    """The file's text with these keys set, checked but not saved. None removes a key.

    `tables` maps a table's name, such as ("judges", "tone"), to its keys.
    """
    import tomlkit

    document = tomlkit.parse(read_text(path) if path.exists() else "")
    for names, values in tables.items():
        table: Any = document
        for depth, name in enumerate(names, start=1):
            if name not in table:
                table[name] = tomlkit.table(is_super_table=depth < len(names))
            table = table[name]
        for key, value in values.items():
            if value is None:
                table.pop(key, None)
            elif isinstance(value, Mapping):
                inline = tomlkit.inline_table()
                inline.update(value)
                table[key] = inline
            else:
                table[key] = value
    text = tomlkit.dumps(document)
    parse_settings(text, path)
    return text


def edit_settings(path: Path, tables: Mapping[tuple[str, ...], Mapping[str, Any]]) -> None:
    text = edited_settings(path, tables)
    if not path.exists() or text != read_text(path):
        write_text(path, text)


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    match problem["type"]:
        case "extra_forbidden":
            close = difflib.get_close_matches(str(problem["loc"][-1]), _known_keys(), n=1)
            cause = "unknown key." + (f" Did you mean {close[0]}?" if close else "")
        case "missing":
            cause = "this key is required."
        case "string_pattern_mismatch" if problem["loc"][-1] == "[key]":
            cause = "an id is made of letters, digits, dots, dashes and underscores."
        case _:
            cause = problem["msg"].removeprefix("Value error, ")
    return f"{key}: {cause}" if key else cause


def _known_keys() -> Sequence[str]:
    schema = Settings.model_json_schema()
    tables = [schema, *schema["$defs"].values()]
    return [key for table in tables for key in table.get("properties", ())]
