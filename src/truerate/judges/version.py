"""The one interface to a judge: a version holds all that can change a verdict, and gives them."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

from pydantic import Field

from truerate.errors import Refused
from truerate.models import CallOptions, NoVerdict, Price
from truerate.settings import BUILT_IN_INPUTS, DEFAULT_INPUTS, JudgeSettings
from truerate.steps import step
from truerate.traces import Trace
from truerate.values import CutOff, Frozen, PassFail, digest
from truerate.wording import listed

if TYPE_CHECKING:
    import pyarrow as pa

# A part's key is frozen. Messages use it as it is, unless it has other words here.
_WORDS = {
    "copy and paste": "the use of copy and paste",
    "the files": "the text of the judge's files",
}
# A kind may read them more than once: to plan, then to run.
Traces = Callable[[], Iterable[Trace]]


@dataclass(frozen=True, slots=True)
class Verdict:
    """Exactly one of `verdict` and `no_verdict` is set. An unknown count or cost is None."""

    trace_id: str
    content_hash: str
    verdict: PassFail | None
    no_verdict: NoVerdict | None = None
    critique: str | None = None
    raw: str | None = None
    # The chance of fail, from a stated confidence or from log-probabilities.
    confidence: float | None = None
    # As the provider sent it. None where the model cannot be confirmed.
    reported_model: str | None = None
    # This trace's share of its call, also when the reply came from the cache.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    cached: bool = False
    # The judge's own number for the trace, on its own scale, if it gives one.
    score: float | None = None


class Example(Frozen):
    trace_id: str
    label: PassFail
    reason: str | None = None
    close_call: bool = False
    text: str


class AbsentExamples(Frozen):
    """Examples that are known only by their digest, as in a checkout with no data folder."""

    digest: str
    judge: str
    # The version's, if truerate.lock has it. It cannot be worked out without the text.
    fingerprint: str | None = None


def examples_digest(examples: Sequence[Example]) -> str:
    return digest(as_shown(examples))


def as_shown(examples: Sequence[Example]) -> list[tuple[object, ...]]:
    return [(one.label, one.reason, one.close_call, one.text) for one in examples]


class JudgeVersion(Frozen):
    """Each kind of judge is a subclass, in kinds/. Code outside this package knows only this."""

    # The key that, when set in a judge's settings or a stored version, chooses this kind.
    chosen_by: ClassVar[str]
    # Verdicts come only when somebody pastes them, so it cannot run unattended.
    needs_a_person: ClassVar[bool] = False
    # Its verdicts come with the traces. Reading them costs nothing, and asking again shows nothing.
    is_recorded: ClassVar[bool] = False
    # What every result that rests on its tests must add.
    caveats: ClassVar[tuple[str, ...]] = ()

    definition: str
    user_word: str
    model_version: str | None = None
    inputs: tuple[str, ...] = DEFAULT_INPUTS
    cut_off: CutOff | None = None
    files: tuple[str, ...] = ()
    files_digest: str | None = None
    # The labelled traces that it is shown.
    examples: tuple[Example, ...] = ()
    # How many traces it reads at once.
    batch: int = 1
    # Such a version can be recognised, and never run.
    absent: AbsentExamples | None = Field(default=None, exclude=True)

    @abstractmethod
    def verdicts(
        self, traces: Traces, options: CallOptions, title: str
    ) -> Generator[Verdict, None, None]:
        """One for each trace, in any order. If any is missing, this raises after the rest."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What gives the verdicts, such as a model."""

    @classmethod
    @abstractmethod
    def own_fields(
        cls, judge: JudgeSettings, prompt: str, examples: Sequence[Example]
    ) -> dict[str, Any]:
        """The values of this kind's fields. `prompt` is empty if the settings name none."""

    @classmethod
    def fields_on_disk(cls, judge: JudgeSettings, root: Path) -> dict[str, Any]:
        """The values of those that come from other files than the prompt's."""
        return {}

    @abstractmethod
    def _parts(self) -> dict[str, object]:
        """All that can change a verdict.

        The keys are in fingerprints, locks and rounds, so they never change. To word one
        differently in messages, add it to `_WORDS`.
        """

    @property
    def part_values(self) -> dict[str, object]:
        optional = {"the cut-off": self.cut_off, "the files": self.files_digest}
        return self._parts() | {key: str(value) for key, value in optional.items() if value}

    @property
    def fingerprint(self) -> str:
        if self.absent:
            return self.absent.fingerprint or digest(self.parts)
        # Parts that are not set stay out, so a setting added later moves no stored fingerprint.
        return digest({key: value for key, value in self.part_values.items() if _is_set(value)})

    @property
    def parts(self) -> dict[str, str]:
        """A digest for each thing that can change a verdict."""
        parts = {key: digest(value) for key, value in self.part_values.items()}
        return parts | {"the examples": self.absent.digest} if self.absent else parts

    def has_parts(self, recorded: Mapping[str, str]) -> bool:
        """As in the fingerprint, a part that a later release adds counts only once it is set."""
        unset = {key: digest(value) for key, value in self._parts().items() if not _is_set(value)}
        return unset | dict(recorded) == self.parts

    @property
    def wording(self) -> str:
        """What a person wrote to instruct it. Such text can quote a trace."""
        return ""

    def reworded(self, wording: str) -> Self:
        return self

    @property
    def is_batched(self) -> bool:
        """Whether one raw reply can speak of several traces."""
        return self.batch > 1

    @property
    def seen_fields(self) -> tuple[str, ...]:
        """The named fields that reach the judge."""
        return tuple(dict.fromkeys(name for name in self.inputs if name not in BUILT_IN_INPUTS))

    @property
    def recorded_fields(self) -> tuple[str, ...]:
        """The fields that may hold what it said of a trace."""
        return ()

    @property
    def value_fields(self) -> tuple[str, ...]:
        """Those of them that decide a verdict."""
        return ()

    def flags_in(self, columns: Mapping[str, list[Any]]) -> "pa.Array":
        """Whether each row fails, from columns of the `value_fields`. Null is no verdict."""
        raise NotImplementedError

    def recorded_in(self, trace: Trace) -> tuple[str | None, str | None]:
        """The value that it left in the trace, and the version that the trace says left it."""
        return None, None

    def recorded_digest(self, traces: Traces) -> tuple[str, ...]:
        """Part of a run's id, since an import can fill in values that were missing."""
        return ()

    @property
    def is_pinned(self) -> bool:
        """Whether it is known which snapshot answers."""
        pin = (self.model_version or "").strip().lower()
        return bool(pin) and "latest" not in pin

    @property
    def price(self) -> Price | None:
        return None

    def address(self, options: CallOptions) -> str | None:
        """Where calls go, if not to the usual place. Verdicts from two addresses are kept apart."""
        return None

    def refuse_edited(self, what: str, options: CallOptions) -> NoReturn:
        """A monitor keeps to the validated version, but only the code on disk can run."""
        raise Refused(
            "out_of_date",
            f"{what} is no longer that of the version to be run. Undo the edit, or validate the "
            "judge again.",
            step("status", judge=options.judge).to("see what that takes"),
        )

    def refuse_absent_examples(self) -> None:
        if self.absent:
            judge = self.absent.judge
            raise Refused(
                "examples_absent",
                f"The text of the examples of {judge} is not here, and without it the prompt "
                "would be another. Point TRUERATE_DATA_DIR at the project's data folder, or "
                "import the same traces and labels again. CI can read that text from git, if "
                "examples_in_git = true is set under [project].",
                step("examples", judge=judge, rewrite=True).to("put it there, where the data is"),
                step("examples", judge=judge, repick=True).to("pick others, as a new version"),
            )


def as_typed(text: str) -> str:
    """Without what an editor or a git checkout adds."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _is_set(value: object) -> bool:
    """A number always is, even 0."""
    return len(value) > 0 if isinstance(value, Sized) else value is not None and value is not False


def changed_parts(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[str, ...]:
    """The keys of what differs between two versions' `parts`."""
    changed = [key for key in {**before, **after} if before.get(key) != after.get(key)]
    # A batch's wording comes and goes with batching, which is the change that a person made.
    follows = "the batch critique" if "the batch size" in changed else None
    return tuple(key for key in changed if key != follows)


def describe_changes(keys: Sequence[str]) -> str:
    """
    >>> describe_changes(["the prompt", "copy and paste"])
    'the prompt and the use of copy and paste'
    """
    return listed([_WORDS.get(key, key) for key in keys])
