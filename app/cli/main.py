"""The `truerate` command: finds the subcommand, runs it, and turns a stop into an exit code."""

import gc
import inspect
import io
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from keyword import iskeyword
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from truerate.app.api.calls import shown_by
from truerate.app.cli.shell import Invocation, TerminalWatcher, answer, invocation, say
from truerate.errors import BadInput, Incomplete, Refused, TruerateError

# The sections of the help, and their commands.
COMMANDS = {
    "Start": ["demo", "init", "status", "studio", "run", "check"],
    "Labels": ["import", "label", "suspects", "sheet", "split", "fresh"],
    "Tune and test": [
        "tune",
        "agreement",
        "disagreements",
        "compare",
        "suggest",
        "examples",
        "final",
        "paste",
    ],
    "The true rate": ["estimate", "audit", "plan"],
    "Production": ["serve", "monitor", "backfill", "difference", "gate"],
    "Results": ["report", "sql", "forget", "export"],
}
# A command imports only its own module, or else its section's.
MODULES = {
    "studio": "studio",
    "check": "checking",
    "difference": "differences",
    "Start": "starting",
    "Labels": "labels",
    "Tune and test": "validation",
    "The true rate": "rates",
    "Production": "monitors",
    "Results": "reports",
}

ProjectOption = Annotated[
    Path | None,
    typer.Option("--project", metavar="DIR", help="The project's folder, if not this one."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)


class _Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeats(self, ctx, args)
        rest = super().parse_args(ctx, args)
        if ctx.params.get("version") and set(args) - {"--version", "--json"}:
            ctx.fail("--version takes no command or other option.")
        return rest


def _refuse_repeats(command: Any, context: Any, arguments: list[str]) -> None:
    """Typer would keep the last value and drop the others."""
    _, _, given = command.make_parser(context).parse_args(list(arguments))
    for option, times in Counter(given).items():
        if times > 1 and not (option.multiple or option.is_flag):
            context.fail(f"{option.opts[0]} is given more than once, and takes one value.")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Traces hold any character, and JSON is UTF-8 whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Imports and calls in flight make many lasting objects, which the default sweeps over and over.
    gc.set_threshold(50_000)
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    invocation.set(Invocation(as_json="--json" in arguments))
    try:
        with shown_by(TerminalWatcher()):
            return _dispatch(arguments)
    except TruerateError as stop:
        return _report(stop)


def build_app(only: Sequence[str] = ()) -> typer.Typer:
    app = typer.Typer(
        cls=_Group, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )
    app.callback(invoke_without_command=True)(_before_command)
    wanted = {name for section in COMMANDS.values() for name in section if name in only}
    for section, commands in COMMANDS.items():
        for name in commands:
            if name in wanted or not wanted:
                module = import_module(f"truerate.app.cli.{MODULES.get(name, MODULES[section])}")
                body = getattr(module, f"{name}_" if iskeyword(name) else name)
                app.command(name, cls=_Command, rich_help_panel=section)(_with_shared_options(body))
    return app


def _dispatch(arguments: Sequence[str]) -> int:
    try:
        code = _with_plain_help(build_app(arguments))(
            list(arguments) or ["--help"], prog_name="truerate", standalone_mode=False
        )
    except typer.TyperException as usage:
        context = getattr(usage, "ctx", None)
        path = context.command_path if context else "truerate"
        raise BadInput(f"{usage.format_message()} See: {path} --help") from None
    except typer.Abort:
        code = 130
    if code == 130:
        raise Incomplete("Interrupted. Finished work is kept: run the command again to carry on.")
    return code if isinstance(code, int) else 0


def _with_plain_help(app: typer.Typer) -> Any:
    """Typer would put Python's types beside the options, such as <bool> and <list[str]>."""
    group: Any = typer.main.get_command(app)
    for command in (group, *group.commands.values()):
        for option in command.get_params(command.context_class(command)):
            if option.param_type_name == "option" and option.metavar is None:
                option.metavar = "" if option.is_flag else "VALUE"
    return group


def _report(stop: TruerateError) -> int:
    kind = {"refused" if isinstance(stop, Refused) else "error": stop.code}
    say(stop.full_message)
    steps = [one.to_dict() for one in stop.steps]
    answer([], kind | {"message": stop.full_message, "next_steps": steps})
    return stop.exit_code


def _before_command(
    project: ProjectOption = None,
    as_json: JsonOption = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Measure an LLM judge against human labels, then estimate the true failure rate.

    Exit codes: 0 done, 1 a gate failed, 2 bad usage or input, 3 refused by a rule, 4 incomplete.
    """
    if version:
        from importlib.metadata import version as installed

        answer([f"truerate {installed('truerate')}"], {"version": installed("truerate")})
        raise typer.Exit
    if project is not None:
        if invocation.get().named_dir is not None:
            raise BadInput("--project is given more than once, and takes one value.")
        invocation.get().named_dir = project


def _with_shared_options(body: Callable[..., None]) -> Callable[..., None]:
    """So that --project and --json work after the command's name as well as before it."""

    @wraps(body)
    def command(*, project: Path | None, as_json: bool, **arguments: Any) -> None:
        _before_command(project, as_json)
        body(**arguments)

    shared = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in inspect.signature(_before_command).parameters.items()
        if name != "version"
    ]
    own = inspect.signature(body).parameters.values()
    command.__dict__["__signature__"] = inspect.Signature([*own, *shared])
    command.__annotations__ = body.__annotations__ | {p.name: p.annotation for p in shared}
    return command
