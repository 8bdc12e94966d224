"""Reading truerate.toml, and changing it without losing the user's comments."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from truerate.errors import BadInput
from truerate.files import read_text, write_text
from truerate.settings.fields import FieldMapping
from truerate.settings.judge import JudgeSettings
from truerate.settings.monitors import MonitorSettings, OnSaveSettings
from truerate.settings.project import ModeSettings, ProjectSettings, Settings

SETTINGS_FILE = "truerate.toml"
_TABLES: dict[str, type[BaseModel]] = {
    "[project]": ProjectSettings,
    "[fields]": FieldMapping,
    "[modes.ID]": ModeSettings,
    "[judges.ID]": JudgeSettings,
    "[monitors.ID]": MonitorSettings,
    "[on_save]": OnSaveSettings,
}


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
            cause = f"unknown key.{_advice(str(problem['loc'][-1]))}"
        case "tuple_type":
            cause = 'write a list in square brackets, such as ["a", "b"].'
        case "string_type":
            cause = "write this as text, in quotes."
        case "missing":
            cause = "this key is required."
        case "string_pattern_mismatch" if problem["loc"][-1] == "[key]":
            cause = "an id is made of letters, digits, dots, dashes and underscores."
        case _:
            cause = problem["msg"].removeprefix("Value error, ")
    return f"{key}: {cause}" if key else cause


def _advice(key: str) -> str:
    """A line added at the end of the file lands in whichever table comes last."""
    homes = [name for name, table in _TABLES.items() if key in table.model_fields]
    if homes:
        return f" It belongs under {' or '.join(homes)}: move it there."
    known = [name for table in _TABLES.values() for name in table.model_fields]
    close = difflib.get_close_matches(key, [*known, *Settings.model_fields], n=1)
    return f" Did you mean {close[0]}?" if close else ""
