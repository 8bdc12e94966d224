"""Starting a project, or adding a failure mode or a judge to one."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from truerate.app.api.argument_types import with_typed_arguments
from truerate.app.api.calls import api_call
from truerate.app.api.options import Values, texts
from truerate.app.api.project import Project
from truerate.app.api.result import Advised
from truerate.arguments import named_once
from truerate.errors import BadInput
from truerate.projects import add_judge, is_project
from truerate.reports import judge_status
from truerate.settings import JudgeSettings, Settings
from truerate.settings.monitors import Id
from truerate.steps import Line, prefixed


class JudgeAdded(Advised):
    project: Path
    mode: str
    judge: str


class StartedProject(Project):
    """A project, with what `init` has just added to it."""

    added: JudgeAdded


@with_typed_arguments
def init(
    folder: str | Path = ".",
    *,
    mode: str,
    model: str | None = None,
    definition: str | None = None,
    judge: str | None = None,
    model_version: str | None = None,
    api_base: str | None = None,
    command: str | None = None,
    paste: bool = False,
    function: str | None = None,
    verdict_field: str | None = None,
    version_field: str | None = None,
    explanation_field: str | None = None,
    fail_below: float | None = None,
    fail_above: float | None = None,
    prompt: str | Path | None = None,
    slot: Mapping[str, str] | Iterable[str] | None = None,
    pass_word: Values = None,
    fail_word: Values = None,
    verdict_pattern: str | None = None,
    inputs: Values = None,
    batch: int | None = None,
    user_word: str | None = None,
    progress: bool = True,
) -> StartedProject:
    """Start a project, or add a failure mode or a judge to one, and return the project."""
    root, judge = Path(folder), judge or mode
    if not (model or verdict_field or function):
        for way, given in {"--command": command, "--paste": paste, "--api-base": api_base}.items():
            if given:
                raise BadInput(f"{way} also needs a name for the model that answers: --model NAME.")
        raise BadInput("Say what gives the verdicts: --model, --verdict-field or --function.")
    options = {
        "model": model,
        "model_version": model_version,
        "api_base": api_base,
        "command": command,
        "paste": paste or None,
        "function": function,
        "verdict_field": verdict_field,
        "version_field": version_field,
        "explanation_field": explanation_field,
        "fail_below": fail_below,
        "fail_above": fail_above,
        "inputs": [name.strip() for given in texts(inputs) for name in given.split(",")] or None,
        "slots": (dict(slot) if isinstance(slot, Mapping) else _slots(texts(slot))) or None,
        "pass_words": list(texts(pass_word)) or None,
        "fail_words": list(texts(fail_word)) or None,
        "verdict_pattern": verdict_pattern,
        "batch": batch,
    }
    with api_call(progress):
        opened = add_judge(
            root,
            mode=mode,
            definition=definition,
            judge=judge,
            options=options,
            own_prompt=None if prompt is None else Path(prompt),
            user_word=user_word,
        )
        status = judge_status(opened, judge)
    lines: list[Line] = [
        f"Added the judge {judge} to {root / opened.settings_path.name}.",
    ]
    if prompt_name := opened.judge(judge).prompt:
        lines.append(f"Its prompt is {root / prompt_name}.")
    if not status.version.is_pinned:
        lines.append(
            f"{model} is a floating alias. Before the final test, name a dated model in "
            "truerate.toml, or set model_version there to what pins it."
        )
    where = "" if opened.root == Path.cwd() else f" (in {root})"
    project = StartedProject(root, progress=progress)
    project.added = JudgeAdded(
        project=opened.root, mode=mode, judge=judge, next_step=status.next_step
    ).described([*lines, prefixed(f"Next{where}: ", status.next_step)])
    return project


def faults_of_new_judge(folder: Path, options: Mapping[str, Any]) -> dict[str, str]:
    """An option of `init` -> what is wrong with it, in a sentence that a form can show."""
    settings = Project(folder, progress=False).settings if is_project(folder) else Settings()
    mode, judge = options["mode"], options.get("judge") or options["mode"]
    faults = {}
    for option in ("mode", "judge"):
        if options.get(option) and not _is_valid(Id, options[option]):
            faults[option] = (
                "Use up to 80 letters from A to Z, digits, dots, dashes or underscores."
            )
    known = settings.modes.get(mode)
    if known and options.get("definition") not in (None, "", known.definition):
        faults["mode"] = f"The project has {mode} already, with another definition."
    elif judge in settings.judges:
        faults["judge"] = f"The project has a judge called {judge}. Give this one another name."
    reached = {"mode": mode, "model": "any", "prompt": "any", "api_base": options.get("api_base")}
    if not _is_valid(JudgeSettings, reached):
        faults["api_base"] = "An address starts with http:// or https://."
    failing = {word.casefold() for word in texts(options.get("fail_word"))}
    if any(word.casefold() in failing for word in texts(options.get("pass_word"))):
        faults["pass_word"] = "A value cannot mean both pass and fail."
    return faults


def _is_valid(kind: Any, value: object) -> bool:
    try:
        TypeAdapter(kind).validate_python(value)
    except ValidationError:
        return False
    return True


@contextmanager
def project_to_import_into(folder: str | Path, source: str | None) -> Iterator[Project]:
    """A pmstack project brings its own failure modes and judges, so it needs no `init`."""
    from truerate.exchange import find_pmstack, project_for

    with project_for(Path(folder)) if source and find_pmstack(source) else nullcontext():
        yield Project(folder)


def _slots(given: Iterable[str]) -> dict[str, str | None]:
    slots: dict[str, str | None] = {}
    for name, source in map(_slot, given):
        slots[name] = named_once(f"source of --slot {name}", slots.get(name), source)
    return slots


def _slot(given: str) -> tuple[str, str]:
    name, _, source = given.partition("=")
    if not (name.strip() and source.strip()):
        raise BadInput(f"--slot {given}: write it as NAME=SOURCE, such as --slot question=input")
    return name.strip(), source.strip()
