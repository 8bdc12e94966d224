"""Importing a whole pmstack project: traces, modes, labels, splits and judges."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from truerate.arguments import not_with
from truerate.errors import BadInput
from truerate.exchange.import_report import ImportOptions, ImportReport, report_of
from truerate.exchange.merging import judged_fields, plan_merge
from truerate.exchange.pmstack_model import Check, Mode, PmstackProject, Splits, read_pmstack
from truerate.exchange.storing import store_import
from truerate.files import read_text, write_text
from truerate.judges import Placeholder, split_prompt, starter_prompt
from truerate.labels import (
    UNNAMED_REVIEWER,
    NewLabel,
    adopt_splits,
    load_members,
    mark_spent_elsewhere,
    settle_splits,
)
from truerate.project_folder import ProjectFolder
from truerate.projects import open_project
from truerate.settings import (
    DEFAULT_INPUTS,
    SETTINGS_FILE,
    FieldMapping,
    edit_settings,
    edited_settings,
    read_settings,
)
from truerate.traces import ReadOptions, Redactor, Staged, read_source
from truerate.values import digest

_INPUTS = {
    "customer": "conversation",
    "tools": "tools",
    "retrieval": "context",
    "context": "context",
    "system": "system",
}
_ALL_BUT_SYSTEM = ("customer", "tools", "retrieval", "metadata", "context")
_BATCH = 10


@dataclass
class _Setup:
    """What the import adds to truerate.toml and prompts/."""

    tables: dict[tuple[str, ...], Mapping[str, Any]] = field(default_factory=dict)
    prompts: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def import_pmstack(
    project: ProjectFolder, path: Path, options: ImportOptions, scratch: Path
) -> ImportReport:
    not_with(
        "a pmstack project, which comes in whole with its own modes and labels",
        True,
        label=options.labels,
        **options.model_dump(include={"mode", "where", "sample", "labels_only"}),
    )
    theirs = read_pmstack(path)
    mapping = _mapping(theirs)
    staged = _read_traces(project, path, theirs, mapping, options, scratch)
    setup = _Setup()
    if unset := {k: v for k, v in mapping.items() if not getattr(project.settings.fields, k)}:
        setup.tables["fields",] = unset
    if theirs.experience.user_label and not project.settings.judges:
        setup.tables["project",] = {"user_word": theirs.experience.user_label}
    labels = [
        label
        for mode in theirs.failure_modes
        for label in _plan_mode(project, theirs, mode, setup, options)
    ]
    edited_settings(project.settings_path, setup.tables)
    if staged.made_ids:
        setup.notes.append(
            "pmstack made its own ids for traces with none, and they match no trace."
        )
    report = report_of(staged, setup.notes).model_copy(update={"formats": ("pmstack project",)})
    # Its labels are one person's, so a later copy of the project corrects an earlier one.
    options = options.model_copy(update={"reviewer": options.reviewer or UNNAMED_REVIEWER})
    with project.store.lock():
        id_field = staged.fields_used.get("id", "id")
        merge = plan_merge(project, str(path), staged.path, scratch, id_field=id_field)
        if options.dry_run:
            return store_import(project, merge, labels, report, options)
        for prompt_path, prompt in setup.prompts.items():
            write_text(prompt_path, prompt)
        edit_settings(project.settings_path, setup.tables)
        project.settings = read_settings(project.settings_path)
        # First, so that no crash can leave a spent test looking sealed.
        for mode in filter(theirs.is_spent, theirs.failure_modes):
            mark_spent_elsewhere(project, _id(mode.id))
        report = store_import(project, merge, labels, report, options, settle=False)
        for mode in theirs.failure_modes:
            labelled = load_members(project, _id(mode.id)).by_id
            assign = theirs.splits.get(mode.id, Splits()).assign
            adopt_splits(project, _id(mode.id), {k: v for k, v in assign.items() if k in labelled})
            settle_splits(project, _id(mode.id))
    return report


@contextmanager
def project_for(root: Path) -> Iterator[ProjectFolder]:
    """A pmstack project needs no `init`. One started here is removed if nothing is imported."""
    path = root / SETTINGS_FILE
    started = not path.exists()
    if started:
        write_text(path, "")
    try:
        yield open_project(root)
    finally:
        if started and not read_text(path):
            path.unlink()


def _mapping(theirs: PmstackProject) -> dict[str, str]:
    renamed = theirs.experience.field_map or {}
    paths = {
        "id": renamed.get("id"),
        "input": renamed.get("messages") or renamed.get("input"),
        "output": renamed.get("output"),
    }
    return {part: re.sub(r"\[(\d+)\]", r".\1", path) for part, path in paths.items() if path}


def _read_traces(
    project: ProjectFolder,
    path: Path,
    theirs: PmstackProject,
    mapping: dict[str, str],
    options: ImportOptions,
    scratch: Path,
) -> Staged:
    source = str(path.parent.absolute() / theirs.traces_file if theirs.traces_file else path)

    def read(saved: dict[str, str]) -> Staged:
        reading = ReadOptions(
            fields=options.fields,
            saved=FieldMapping.model_validate(saved),
            redact=project.settings.project.redact,
            skip_bad=options.skip_bad,
            judged_fields=judged_fields(project),
        )
        return read_source(source, reading, scratch=scratch)

    staged = read(mapping)
    # For a trace with no id, pmstack takes that of its session or conversation.
    stand_in = next((key for key in ("session_id", "conversation_id") if key in staged.keys), None)
    return (
        read(mapping | {"id": stand_in})
        if stand_in and staged.made_ids == staged.traces
        else staged
    )


def _plan_mode(
    project: ProjectFolder,
    theirs: PmstackProject,
    mode: Mode,
    setup: _Setup,
    options: ImportOptions,
) -> list[NewLabel]:
    name, user_word = _id(mode.id), theirs.experience.user_label or "customer"
    definition = (mode.definition or "").strip() or mode.name or mode.id
    definition = definition.replace("{userLabel}", user_word).strip()
    labels = list(theirs.labels_of(mode, name, options.reviewer or UNNAMED_REVIEWER))
    if name not in project.settings.modes:
        setup.tables["modes", name] = {"definition": definition}
        setup.notes.append(f"Added the failure mode {name}.")
    elif project.definition(name) != definition:
        labels = [label for label in labels if not label.implied]
        setup.notes.append(
            f"{name} keeps this project's definition, which differs from pmstack's, so the passes "
            'that only follow from "good overall" are left out.'
        )
    if theirs.is_spent(mode):
        setup.notes.append(f"The final test of {name} was used in pmstack, so it is spent here.")
    for check in theirs.judges(mode):
        if _id(check.id) not in project.settings.judges:
            _plan_judge(project, theirs, check, name, setup)
    redactor = Redactor(project.settings.project.redact)
    details = {"for_tuning": options.for_tuning, "verdict_seen": options.picked_by_verdict}
    return [
        label.model_copy(update=details | {"reason": label.reason and redactor.text(label.reason)})
        for label in labels
    ]


def _plan_judge(
    project: ProjectFolder, theirs: PmstackProject, check: Check, mode: str, setup: _Setup
) -> None:
    name, parts = _id(check.id), check.inputs or _ALL_BUT_SYSTEM
    inputs = list(dict.fromkeys(_INPUTS[part] for part in parts if part in _INPUTS))
    if "metadata" in parts:
        inputs += [f"metadata.{key}" for key in theirs.experience.filters or () if type(key) is str]
    prompt = _prompt(check.prompt) if check.prompt else starter_prompt()
    # Its examples are traces.
    prompt = Redactor(project.settings.project.redact).text(prompt)
    path = project.root / "prompts" / f"{name}.md"
    if path.exists() and read_text(path) != prompt:
        raise BadInput(f"{path} is already there with another prompt. Move it, then import again.")
    setup.prompts[path] = prompt
    setup.tables["judges", name] = {
        "mode": mode,
        "model": check.model or "unknown",
        "prompt": f"prompts/{name}.md",
        "paste": None if check.model else True,
        "inputs": inputs if inputs and tuple(inputs) != DEFAULT_INPUTS else None,
        "batch": _BATCH if check.run_mode == "batch" else None,
    }
    setup.notes.append(
        f"Added the judge {name}. Its results in pmstack do not say which prompt made them, so "
        f"they are not counted. Check its model in {SETTINGS_FILE}, then tune it."
    )


def _prompt(text: str) -> str:
    """pmstack fills only {{trace}}, so any other braces are text."""
    pieces = []
    for piece in split_prompt(text):
        if isinstance(piece, Placeholder):
            piece = piece.typed if piece.typed == "{{trace}}" else f"\\{piece.typed}"
        pieces.append(piece)
    prompt = "".join(pieces)
    return prompt if "{{trace}}" in pieces else f"{prompt}\n\n<trace>\n{{{{trace}}}}\n</trace>\n"


def _id(theirs: str) -> str:
    """Ids become file names here, so they are held to fewer characters."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "-", theirs).strip("_.-")[:64]
    return safe if safe == theirs and safe else f"{safe or 'pmstack'}-{digest(theirs)[:6]}"
