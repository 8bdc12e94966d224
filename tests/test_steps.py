"""Every next step that the source can give is one that a person can take."""

import ast
import inspect
import re
import shlex
from enum import EnumType
from pathlib import Path

import pytest
import typer

import truerate
from truerate.app.cli.main import COMMANDS, build_app
from truerate.steps import Step, advise, as_call, as_command, step

CHECKOUT = Path(__file__).resolve().parents[1]
LIBRARY = "src/truerate"
NAMES_A_COMMAND = re.compile(
    # "truerate sheet (csv)" is the name of a file format.
    rf"\btruerate ({'|'.join(name for section in COMMANDS.values() for name in section)})\b(?! \()"
)


def nodes_in(*folders):
    for folder in folders:
        for path in sorted((CHECKOUT / folder).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                yield f"{path.relative_to(CHECKOUT)}:{getattr(node, 'lineno', 0)}", node


def steps_in_the_source():
    """An argument that is worked out at run time stands as `...`."""
    return [
        (
            where,
            Step(
                node.args[0].value,
                {
                    one.arg: one.value.value if isinstance(one.value, ast.Constant) else ...
                    for one in node.keywords
                    if one.arg
                },
            ),
        )
        for where, node in nodes_in(LIBRARY, "app", "flows", "tasks", "deployments")
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) == "step"
        and isinstance(node.args[0], ast.Constant)
    ]


@pytest.fixture(scope="module")
def steps():
    found = steps_in_the_source()
    assert len(found) > 50
    return found


def test_every_step_is_a_command_that_parses(steps):
    commands, faults = typer.main.get_command(build_app()).commands, []
    for where, one in steps:
        command = commands[one.action.removesuffix("_traces")]
        flags = {
            name.removeprefix("--").replace("-", "_")
            for option in command.params
            if getattr(option, "is_flag", False)
            for name in option.opts
        }
        choices = {
            option.name: next(iter(kind)).value
            for option in command.params
            if isinstance(kind := option.type_descriptor.validation_annotation, EnumType)
        }
        arguments = {
            name: (name in flags or choices.get(name, "1")) if value is ... else value
            for name, value in one.arguments.items()
        }
        typed = as_command(step(one.action, **arguments))
        try:
            command.make_context(one.action, shlex.split(typed)[2:])
        except typer.TyperException as usage:
            faults.append(f"{where}: {typed}: {usage.format_message()}")
    assert faults == []


def test_every_step_is_a_call_that_the_api_takes(steps):
    faults = []
    for where, one in steps:
        try:
            if one.action == "init":
                inspect.signature(truerate.init).bind(**one.arguments)
            else:
                inspect.signature(getattr(truerate.Project, one.action)).bind(None, **one.arguments)
        except (AttributeError, TypeError) as fault:
            faults.append(f"{where}: {as_call(one)}: {fault}")
    assert faults == []


def test_no_message_of_the_library_names_a_command():
    nodes = list(nodes_in(LIBRARY))
    docstrings = {node.value for _, node in nodes if isinstance(node, ast.Expr)}
    named = [
        f"{where}: {node.value}"
        for where, node in nodes
        if isinstance(node, ast.Constant)
        and node not in docstrings
        and NAMES_A_COMMAND.search(str(node.value))
    ]
    assert named == []


def test_a_step_with_a_purpose_is_a_sentence_of_its_own():
    advice = advise("Too few.", step("label"), step("tune"), step("status").to("see how far"))
    assert str(advice) == (
        "Too few. Run `truerate label`, then run `truerate tune`. "
        "To see how far, run: truerate status"
    )


def test_a_command_is_safe_to_paste_whatever_a_name_holds():
    typed = as_command(step("import_traces", source="it's; $(new).csv", labels_only=True))
    assert shlex.split(typed) == ["truerate", "import", "it's; $(new).csv", "--labels-only"]
    typed = as_command(step("forget", trace_ids=("a b", "-7"), yes=True))
    assert shlex.split(typed) == ["truerate", "forget", "--yes", "--", "a b", "-7"]
