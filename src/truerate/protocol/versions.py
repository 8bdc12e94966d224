"""A judge's version as the project's files define it now, and the versions on record (rule 5)."""

from collections.abc import Mapping, Sequence

from truerate.errors import BadInput
from truerate.files import read_text
from truerate.judging.prompt import wants_examples
from truerate.judging.version import Example, JudgeVersion, build_version
from truerate.project import Project
from truerate.protocol.example_files import saved_examples
from truerate.store.tables.verdicts import VERSIONS, StoredVersion
from truerate.values import now


def read_prompt(project: Project, judge: str) -> str:
    path = project.root / project.judge(judge).prompt
    if not path.exists():
        raise BadInput(f"{project.settings_path}: judges.{judge}.prompt: there is no file {path}.")
    return read_text(path)


def current_version(
    project: Project, judge: str, examples: Sequence[Example] | None = None
) -> JudgeVersion:
    """Reads the settings, the prompt and its examples file, and nothing in the store."""
    settings, prompt = project.judge(judge), read_prompt(project, judge)
    if examples is None:
        examples = (wants_examples(prompt) and saved_examples(project, judge)) or ()
    return build_version(
        settings,
        definition=project.definition(settings.mode),
        user_word=project.settings.project.user_word,
        prompt=prompt,
        examples=examples,
    )


def record_version(project: Project, version: JudgeVersion) -> None:
    if not project.store.find(VERSIONS, fingerprint=version.fingerprint):
        row = StoredVersion(
            fingerprint=version.fingerprint,
            model=version.model,
            model_version=version.model_version,
            body=version.model_dump_json(),
            created_at=now(),
        )
        project.store.append(VERSIONS, [row])


def stored_version(project: Project, fingerprint: str) -> JudgeVersion:
    (row,) = project.store.find(VERSIONS, fingerprint=fingerprint)
    return JudgeVersion.model_validate_json(row.body)


def changed_parts(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[str, ...]:
    """The names of what differs between two versions' `parts`."""
    return tuple(name for name in {**before, **after} if before.get(name) != after.get(name))


def fields_to_show(project: Project, mode: str) -> list[str]:
    """The named fields that the mode's judges see. Others can hold a recorded verdict."""
    judges = [name for name, judge in project.settings.judges.items() if judge.mode == mode]
    seen = (name for judge in judges for name in current_version(project, judge).seen_fields)
    return list(dict.fromkeys(seen))
