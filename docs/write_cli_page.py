"""Rewrites the command reference in cli.md from the commands themselves: `make docs`."""

from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from typing import Any

import typer

from truerate.app.cli.main import COMMANDS, build_app

PAGE = Path(__file__).with_name("cli.md")
MARK = "<!-- `make docs` writes the rest. -->\n"


def page() -> str:
    return PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + "\n".join(_reference())


def _reference() -> Iterator[str]:
    group: Any = typer.main.get_command(build_app())
    for section, names in COMMANDS.items():
        yield f"\n## {section}"
        for name in names:
            command = group.commands[name]
            arguments = [one for one in command.params if one.param_type_name == "argument"]
            usage = " ".join([name, *(one.metavar or f"[{one.name.upper()}]" for one in arguments)])
            yield f"\n### {usage}\n\n{' '.join(command.help.split())}"
            options = [one for one in command.params if _is_own_option(one)]
            if options:
                yield "\n| option | meaning |\n|---|---|"
                yield from map(_row, options)
    yield ""


def _is_own_option(parameter: Any) -> bool:
    shared = parameter.name in ("project", "as_json")
    return parameter.param_type_name == "option" and not parameter.hidden and not shared


def _row(option: Any) -> str:
    kind = option.type_descriptor.validation_annotation
    value = "" if option.is_flag else " " + (option.metavar or "VALUE")
    notes = [option.help or ""]
    if isinstance(kind, EnumType):
        notes.append(f"One of: {', '.join(map(str, kind))}.")
    if option.required:
        notes.append("Required.")
    elif option.default and not option.is_flag:
        notes.append(f"Default: {option.default}.")
    return f"| `{option.opts[0]}{value}` | {' '.join(notes).strip()} |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
