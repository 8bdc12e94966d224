"""A judge's version as the project's files define it now, and the versions on record."""

from collections.abc import Sequence

from truerate.errors import BadInput
from truerate.files import read_text
from truerate.judges.example_files import examples_in, prompt_paths, saved_set
from truerate.judges.kinds.choice import build_version, parse_version
from truerate.judges.prompt import wants_examples
from truerate.judges.recorded_fields import ShownFields, verdict_fields
from truerate.judges.tables import VERSIONS, StoredVersion
from truerate.judges.version import AbsentExamples, Example, JudgeVersion
from truerate.lock_file import LockEntry, LockFile, read_lock
from truerate.project_folder import ProjectFolder
from truerate.settings import BUILT_IN_INPUTS
from truerate.store import store_exists
from truerate.values import now


def read_prompt(project: ProjectFolder, judge: str) -> str:
    """Empty for a judge that has none."""
    if (path := prompt_paths(project).get(judge)) is None:
        return ""
    if not path.exists():
        raise BadInput(f"{project.settings_path}: judges.{judge}.prompt: there is no file {path}.")
    return read_text(path)


def current_version(
    project: ProjectFolder, judge: str, examples: Sequence[Example] | None = None
) -> JudgeVersion:
    """The settings, the prompt and its examples file decide it. It needs no store."""
    settings, prompt = project.judge(judge), read_prompt(project, judge)
    saved = saved_set(project, judge) if examples is None and wants_examples(prompt) else None
    if saved:
        examples = examples_in(project, saved)
    version = build_version(
        settings,
        definition=project.definition(settings.mode),
        user_word=project.settings.project.user_word,
        prompt=prompt,
        examples=examples or (),
        root=project.root,
    )
    is_a_field = "examples" in (*settings.slots, *settings.inputs)
    if saved and saved.digest and examples is None and not is_a_field:
        return _without_text(project, version, AbsentExamples(digest=saved.digest, judge=judge))
    return version


def _without_text(
    project: ProjectFolder, version: JudgeVersion, absent: AbsentExamples
) -> JudgeVersion:
    unknown, lost = version.model_copy(update={"absent": absent}), forgotten_versions(project)
    for locked in read_lock(project, LockFile[LockEntry]):
        if unknown.has_parts(locked.parts) and not (locked.lost or locked.test.fingerprint in lost):
            known = absent.model_copy(update={"fingerprint": locked.test.fingerprint})
            return version.model_copy(update={"absent": known})
    return unknown


def forgotten_versions(project: ProjectFolder) -> set[str]:
    """The fingerprints of versions that lost text to `forget`, which nothing brings back."""
    stored = project.store.find(VERSIONS) if store_exists(project.data_dir) else ()
    return {
        row.fingerprint for row in stored if parse_version(row.body).fingerprint != row.fingerprint
    }


def record_version(project: ProjectFolder, version: JudgeVersion) -> None:
    if not project.store.find(VERSIONS, fingerprint=version.fingerprint):
        row = StoredVersion(
            fingerprint=version.fingerprint,
            model=version.name,
            model_version=version.model_version,
            body=version.model_dump_json(),
            created_at=now(),
        )
        project.store.append(VERSIONS, [row])


def stored_version(project: ProjectFolder, fingerprint: str) -> JudgeVersion:
    (row,) = project.store.find(VERSIONS, fingerprint=fingerprint)
    return parse_version(row.body)


def is_redefined(project: ProjectFolder, mode: str, fingerprint: str) -> bool:
    """Whether the failure mode's definition is no longer the one that this version had."""
    then = stored_version(project, fingerprint).definition
    return then.splitlines() != project.definition(mode).splitlines()


def _seen_fields(project: ProjectFolder, judge: str) -> Sequence[str]:
    """One judge's broken prompt must not stop people from reading its failure mode's traces."""
    try:
        return current_version(project, judge).seen_fields
    except BadInput:
        return [name for name in project.judge(judge).inputs if name not in BUILT_IN_INPUTS]


def fields_to_show(project: ProjectFolder, *modes: str) -> ShownFields:
    """The named fields that the modes' judges see. Others can hold a recorded verdict."""
    judges = [name for name, judge in project.settings.judges.items() if judge.mode in modes]
    seen = (name for judge in judges for name in _seen_fields(project, judge))
    mapping = project.settings.fields
    hidden = (*verdict_fields(project), *mapping.label_fields)
    return ShownFields(tuple(dict.fromkeys(seen)), hidden, mapping.context)
