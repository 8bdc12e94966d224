"""A prompt's file, and the one beside it that says which examples it shows.

With it, the settings and prompts folder alone define a judge version, so a fresh checkout can
recognise it and `git checkout` undoes a re-pick. Git tracks the file, so by default it holds only
ids and a digest, and the text is found in the store.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from pydantic import ValidationError, model_validator

from truerate.errors import BadInput
from truerate.files import read_text, write_text
from truerate.judges.kinds.choice import parse_version
from truerate.judges.tables import VERSIONS
from truerate.judges.version import Example, examples_digest
from truerate.project_folder import ProjectFolder
from truerate.store import store_exists
from truerate.traces import load_traces, render_trace
from truerate.values import Frozen


class ExampleId(Frozen):
    trace_id: str


class ExampleSet(Frozen):
    """Judges can share a prompt, so the file has a set for each way of showing a trace."""

    mode: str
    inputs: tuple[str, ...]
    user_word: str
    examples: tuple[Example | ExampleId, ...]
    # Of their text, labels and reasons, when the file leaves those out.
    digest: str | None = None

    @model_validator(mode="after")
    def _has_text_or_digest(self) -> Self:
        if any(isinstance(one, Example) == bool(self.digest) for one in self.examples):
            raise ValueError("a set holds either its examples' text, or their ids and a digest")
        return self

    def holding(self, examples: Sequence[Example], *, with_text: bool) -> Self:
        if with_text or not examples:
            return self.model_copy(update={"examples": tuple(examples), "digest": None})
        ids = tuple(ExampleId(trace_id=one.trace_id) for one in examples)
        return self.model_copy(update={"examples": ids, "digest": examples_digest(examples)})


class ExampleFile(Frozen):
    sets: tuple[ExampleSet, ...] = ()


def prompt_paths(project: ProjectFolder) -> dict[str, Path]:
    """For each judge that has a prompt."""
    judges = project.settings.judges.items()
    return {name: project.root / judge.prompt for name, judge in judges if judge.prompt}


def prompt_path(project: ProjectFolder, judge: str) -> Path:
    if (name := project.judge(judge).prompt) is None:
        raise BadInput(f"This needs a judge with a prompt, and {judge} has none.")
    return project.root / name


def examples_path(project: ProjectFolder, judge: str) -> Path:
    return prompt_path(project, judge).with_suffix(".examples.json")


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
    text = ExampleFile(sets=tuple(sets)).model_dump_json(indent=2, exclude_none=True)
    write_text(path, text + "\n")


def saved_set(project: ProjectFolder, judge: str) -> ExampleSet | None:
    """None when no examples have been picked for the judge as it is set up now."""
    wanted = _empty_set(project, judge)
    sets = read_example_file(examples_path(project, judge)).sets
    return next((saved for saved in sets if _same_use(saved, wanted)), None)


def save_examples(project: ProjectFolder, judge: str, examples: Sequence[Example]) -> None:
    path, with_text = examples_path(project, judge), project.settings.project.examples_in_git
    new = _empty_set(project, judge).holding(examples, with_text=with_text)
    others = [saved for saved in read_example_file(path).sets if not _same_use(saved, new)]
    write_example_file(path, [*others, new])


def examples_in(project: ProjectFolder, saved: ExampleSet) -> tuple[Example, ...] | None:
    """None when nothing here holds their text."""
    if saved.digest is None:
        return tuple(one for one in saved.examples if isinstance(one, Example))
    for found in _known_examples(project, saved) if store_exists(project.data_dir) else ():
        if examples_digest(found) == saved.digest and len(found) == len(saved.examples):
            pairs = zip(found, saved.examples, strict=True)
            return tuple(one.model_copy(update={"trace_id": to.trace_id}) for one, to in pairs)
    return None


def _known_examples(project: ProjectFolder, saved: ExampleSet) -> Iterator[Sequence[Example]]:
    """Those of each version on record, and then the set's traces as they are labelled today."""
    for row in project.store.find(VERSIONS):
        yield parse_version(row.body).examples
    ids = [one.trace_id for one in saved.examples]
    traces = load_traces(project, ids)
    labels = project.store.stream(
        "SELECT trace_id, label, reason, close_call FROM {current_labels} WHERE mode = $mode "
        "AND label IS NOT NULL AND list_contains($ids::VARCHAR[], trace_id)",
        mode=saved.mode,
        ids=list(traces),
    )
    today = {
        row["trace_id"]: Example(
            **row, text=render_trace(traces[row["trace_id"]], saved.inputs, saved.user_word)
        )
        for row in labels
    }
    yield [today[one] for one in ids if one in today]


def _empty_set(project: ProjectFolder, judge: str) -> ExampleSet:
    settings = project.judge(judge)
    user_word = project.settings.project.user_word
    return ExampleSet(mode=settings.mode, inputs=settings.inputs, user_word=user_word, examples=())


def _same_use(one: ExampleSet, other: ExampleSet) -> bool:
    return (one.mode, one.inputs, one.user_word) == (other.mode, other.inputs, other.user_word)
