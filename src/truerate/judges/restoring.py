"""Writing a version that is on record back to the project's files."""

from typing import Any

from truerate.errors import Refused
from truerate.files import read_text, write_text
from truerate.judges.example_files import examples_in, save_examples, saved_set
from truerate.judges.kinds.choice import build_version
from truerate.judges.prompt import wants_examples
from truerate.judges.template import TRACE_SLOTS, placeholders
from truerate.judges.version import JudgeVersion, as_typed, changed_parts, describe_changes
from truerate.project_folder import ProjectFolder
from truerate.settings import (
    JudgeSettings,
    Settings,
    edit_settings,
    edited_settings,
    parse_settings,
)

Tables = dict[tuple[str, ...], dict[str, Any]]
# These say where and how fast a judge runs, so no version holds them.
_STAY = {"mode", "prompt", "api_base", "python", "concurrency", "timeout"}


def check_restorable(project: ProjectFolder, judge: str, version: JudgeVersion) -> Settings:
    """The settings that would make the judge this version. It refuses if none would."""
    path = project.settings_path
    after = parse_settings(edited_settings(path, _tables(project, judge, version)), path)
    rebuilt = build_version(
        after.judges[judge],
        definition=version.definition,
        user_word=version.user_word,
        prompt=version.wording,
        examples=version.examples,
        root=project.root,
    )
    if rebuilt.fingerprint != version.fingerprint:
        what = describe_changes(changed_parts(version.parts, rebuilt.parts))
        raise Refused(
            "cannot_restore",
            f"truerate keeps no copy of {what}, so it cannot put that back. Use git for it.",
        )
    return after


def restore_version(project: ProjectFolder, judge: str, version: JudgeVersion) -> None:
    """It writes only what differs, and nothing unless the result would be that version."""
    prompt = check_restorable(project, judge, version).judges[judge].prompt
    if prompt:
        write_text(project.root / prompt, version.wording)
    edit_settings(project.settings_path, _tables(project, judge, version))
    if prompt and wants_examples(version.wording):
        restored = project.reloaded()
        saved = saved_set(restored, judge)
        if saved is None or examples_in(restored, saved) != version.examples:
            save_examples(restored, judge, version.examples)


def judges_changed_with(project: ProjectFolder, judge: str, version: JudgeVersion) -> list[str]:
    """The other judges that share a definition, a prompt file or a word that would change."""
    own, tables = project.judge(judge), _tables(project, judge, version)
    path = project.root / own.prompt if own.prompt else None
    reworded = path and not (path.exists() and as_typed(read_text(path)) == version.wording)
    shares = {
        name: (
            ("modes", other.mode) in tables,
            other.prompt and ("project",) in tables,
            reworded and other.prompt == own.prompt,
        )
        for name, other in project.settings.judges.items()
    }
    return [name for name, shared in shares.items() if name != judge and any(shared)]


def _tables(project: ProjectFolder, judge: str, version: JudgeVersion) -> Tables:
    now = project.judge(judge)
    held = dict(version) | {"slots": _slots(now, version)}
    if version.cut_off:
        held[version.cut_off.setting] = version.cut_off.value
    keys: dict[str, Any] = {}
    for name, field in JudgeSettings.model_fields.items():
        unset = field.get_default(call_default_factory=True)
        if name not in _STAY and (wanted := held.get(name, unset)) != getattr(now, name):
            keys[name] = None if wanted == unset else wanted
    if not version.wording:
        keys |= {"prompt": None, "api_base": None}
    elif not now.prompt:
        keys |= {"prompt": f"prompts/{judge}.md", "python": None}
    if held.get("command") or held.get("paste"):
        keys["api_base"] = None
    tables: Tables = {("judges", judge): keys}
    if as_typed(project.definition(now.mode)) != version.definition:
        tables["modes", now.mode] = {"definition": version.definition}
    if version.wording and project.settings.project.user_word != version.user_word:
        tables["project",] = {"user_word": version.user_word}
    return tables


def _slots(now: JudgeSettings, version: JudgeVersion) -> dict[str, str]:
    """A version holds every placeholder's source. The settings name only the unusual ones."""
    slots, sources = dict(now.slots) if version.wording else {}, dict(version).get("slots", {})
    for found in placeholders(version.wording):
        usual = found.name if found.name in (*TRACE_SLOTS, *version.inputs) else None
        if (source := sources.get(found.key)) is None:
            slots.pop(found.name, None)
        elif slots.get(found.name, usual) != source:
            slots[found.name] = source
    return slots
