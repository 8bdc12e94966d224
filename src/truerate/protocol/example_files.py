"""A prompt's examples, kept in a file beside it.

With them there, the settings and prompts folder alone define a judge version, so a fresh
checkout can rebuild it and `git checkout` undoes a re-pick.
"""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from truerate.errors import BadInput
from truerate.files import read_text, write_text
from truerate.judging.version import Example
from truerate.project import Project
from truerate.values import Frozen


class ExampleSet(Frozen):
    """Judges can share a prompt, so the file has a set for each way of showing a trace."""

    mode: str
    inputs: tuple[str, ...]
    user_word: str
    examples: tuple[Example, ...]


class ExampleFile(Frozen):
    sets: tuple[ExampleSet, ...] = ()


def examples_path(project: Project, judge: str) -> Path:
    return (project.root / project.judge(judge).prompt).with_suffix(".examples.json")


def read_example_file(path: Path) -> ExampleFile:
    if not path.exists():
        return ExampleFile()
    try:
        return ExampleFile.model_validate_json(read_text(path))
    except ValidationError as error:
        raise BadInput(
            f"{path}: {error.errors()[0]['msg']}. Restore the file, or delete it to have the next "
            "round pick examples again."
        ) from None


def write_example_file(path: Path, sets: Sequence[ExampleSet]) -> None:
    write_text(path, ExampleFile(sets=tuple(sets)).model_dump_json(indent=2) + "\n")


def saved_examples(project: Project, judge: str) -> tuple[Example, ...] | None:
    """None when no examples have been picked for the judge as it is set up now."""
    wanted = _empty_set(project, judge)
    sets = read_example_file(examples_path(project, judge)).sets
    return next((saved.examples for saved in sets if _same_use(saved, wanted)), None)


def save_examples(project: Project, judge: str, examples: Sequence[Example]) -> None:
    path = examples_path(project, judge)
    new = _empty_set(project, judge).model_copy(update={"examples": tuple(examples)})
    others = [saved for saved in read_example_file(path).sets if not _same_use(saved, new)]
    write_example_file(path, [*others, new])


def _empty_set(project: Project, judge: str) -> ExampleSet:
    settings = project.judge(judge)
    user_word = project.settings.project.user_word
    return ExampleSet(mode=settings.mode, inputs=settings.inputs, user_word=user_word, examples=())


def _same_use(one: ExampleSet, other: ExampleSet) -> bool:
    return (one.mode, one.inputs, one.user_word) == (other.mode, other.inputs, other.user_word)
