"""Every command is a method with its name and options."""

import inspect
from keyword import iskeyword

import pytest
import typer

import truerate
from truerate.app.cli.main import build_app

COMMANDS = typer.main.get_command(build_app()).commands
WITH_NO_PROJECT = {"init": truerate.init, "check": truerate.check, "demo": truerate.run_demo}


def method_for(name):
    return WITH_NO_PROJECT.get(name) or getattr(
        truerate.Project, {"import": "import_traces"}.get(name, name)
    )


# The studio is a front end of its own, as the command line is.
@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"studio"}))
def test_a_command_has_a_method_with_its_options_and_defaults(name):
    parameters = dict(inspect.signature(method_for(name)).parameters)
    parameters.pop("self", None)
    given = [one for one in COMMANDS[name].params if one.name not in ("project", "as_json")]
    arguments = [one for one in given if one.param_type_name == "argument"]
    positional = [one for one in parameters.values() if one.kind is not one.KEYWORD_ONLY]
    assert len(positional) >= len(arguments)
    for option in given:
        if option.param_type_name == "option":
            keyword = max(option.opts, key=len).removeprefix("--").replace("-", "_")
            keyword += "_" * iskeyword(keyword)
            assert keyword in parameters
            if not option.required:
                assert (parameters[keyword].default or None) == (option.default or None), keyword
