"""A judge that ran elsewhere, and left its verdict or score in a field of each trace."""

import re
from collections import Counter
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from types import NoneType
from typing import TYPE_CHECKING, Any

from truerate.errors import BadInput, Refused
from truerate.judges.value_reading import ValueReader
from truerate.judges.version import Example, JudgeVersion, Traces, Verdict
from truerate.models import CallOptions, NoVerdict
from truerate.settings import JudgeSettings
from truerate.steps import step
from truerate.traces import Trace, as_text, field_at, flat_fields, id_text
from truerate.values import PassFail, digest
from truerate.verdict_pattern import stated_in
from truerate.wording import counted, listed

if TYPE_CHECKING:
    import pyarrow as pa

RAN_ELSEWHERE = (
    "This judge ran elsewhere, so truerate cannot know whether it was tuned on these traces. "
    "If it was, its numbers flatter it."
)
_EXPLANATIONS = ("explanation", "reasoning", "reason", "rationale", "critique", "comment")
_VALUES = ("score", "verdict", "label", "result", "value", "grade", "rating")
_OTHER_FORMS = (*_VALUES, "pass", "passed", "success", "confidence", "raw", "reply", "feedback")
_KIND_OF_VALUE = re.compile(rf"[_ -]?({'|'.join(_VALUES)})$", re.I)


class RecordedVersion(JudgeVersion):
    chosen_by = "verdict_field"
    is_recorded = True
    caveats = (RAN_ELSEWHERE,)

    verdict_field: str
    version_field: str | None = None
    explanation_field: str | None = None
    pass_words: tuple[str, ...] = ()
    fail_words: tuple[str, ...] = ()
    verdict_pattern: str | None = None

    @classmethod
    def own_fields(
        cls, judge: JudgeSettings, prompt: str, examples: Sequence[Example]
    ) -> dict[str, Any]:
        named = {"verdict_field", "version_field", "explanation_field", "verdict_pattern"}
        return judge.model_dump(include=named | {"pass_words", "fail_words"})

    def _parts(self) -> dict[str, object]:
        return {
            "the verdict's field": self.verdict_field,
            "the version's field": self.version_field,
            "the definition": self.definition,
            "the model version": self.model_version,
            "the verdict pattern": self.verdict_pattern,
            "the verdict words": (*self.fail_words, *(f"pass {one}" for one in self.pass_words)),
        }

    @property
    def name(self) -> str:
        return self.verdict_field

    @property
    def is_pinned(self) -> bool:
        """The settings must declare its version."""
        return True

    @property
    def recorded_fields(self) -> tuple[str, ...]:
        beside = (*self._beside(_OTHER_FORMS), *self._explanation_fields, self.version_field)
        return (self.verdict_field, *filter(None, beside))

    @property
    def value_fields(self) -> tuple[str, ...]:
        return (self.verdict_field,) if self.cut_off else (self.verdict_field, self._label_field)

    def flags_in(self, columns: Mapping[str, list[Any]]) -> "pa.Array":
        import pyarrow as pa
        import pyarrow.compute as pc

        values = [columns[name] for name in self.value_fields]
        is_numbers = set(map(type, values[0])) <= {int, float, NoneType}
        if self.cut_off and is_numbers and not self.verdict_pattern:
            with suppress(pa.ArrowException, OverflowError):
                scores = pa.array(values[0]).cast(pa.float64())
                beyond = pc.less if self.cut_off.fails_below else pc.greater
                return pc.if_else(pc.is_finite(scores), beyond(scores, self.cut_off.value), None)
        texts = list(map(self._text, *values))
        verdicts = {text: self._read(text)[0] for text in set(texts)}
        failed = {text: one and one == PassFail.FAIL for text, one in verdicts.items()}
        return pa.array(map(failed.get, texts), pa.bool_())

    def recorded_digest(self, traces: Traces) -> tuple[str, ...]:
        held = [(*self.recorded_in(one), self._explanation(one)) for one in traces()]
        if not any(value for value, _, _ in held):
            names = dict.fromkeys(name for one in traces() for name, _ in flat_fields(one.fields))
            raise BadInput(
                f"None of these {counted(len(held), 'trace')} has a value in {self.verdict_field}. "
                "Check verdict_field in truerate.toml, and import the file that holds it. Their "
                f"fields are: {', '.join(list(names)[:20]) or '(none)'}"
            )
        return (digest(held),)

    def recorded_in(self, trace: Trace) -> tuple[str | None, str | None]:
        version = field_at(trace.fields, self.version_field) if self.version_field else None
        values = (field_at(trace.fields, name) for name in self.value_fields)
        return self._text(*values), id_text(version)

    def verdicts(
        self, traces: Traces, options: CallOptions, title: str
    ) -> Generator[Verdict, None, None]:
        if options.cache_salt:
            raise BadInput(
                f"The verdicts in {self.verdict_field} are recorded, so their judge cannot be "
                "asked again."
            )
        read: Counter[PassFail | None] = Counter()
        unread: Counter[str] = Counter()
        versions: Counter[str] = Counter()
        for trace in traces():
            value, version = self.recorded_in(trace)
            verdict, score = self._read(value)
            read[verdict] += 1
            why_not = None if verdict else NoVerdict.UNREADABLE if value else NoVerdict.MISSING
            if value and not verdict:
                unread[value[:80]] += 1
            if verdict and self.version_field:
                versions[version := version or "(none)"] += 1
            yield Verdict(
                trace.id,
                trace.content_hash,
                verdict,
                why_not,
                self._explanation(trace) or (value if self.verdict_pattern else None),
                value,
                reported_model=version if verdict else None,
                input_tokens=0,
                output_tokens=0,
                cost=0,
                score=score,
            )
        if unread.total() > read.total() - read[None]:
            raise self._unreadable(unread.most_common(1)[0][0])
        if versions:
            self._refuse_other_versions(versions, options)

    def one_other_word(self, traces: Iterable[Trace]) -> str | None:
        values = {self.recorded_in(trace)[0] for trace in traces}
        return self._reader.one_other_word(filter(None, map(self._said, values)))

    def _said(self, value: str | None) -> str | None:
        return stated_in(self.verdict_pattern, value or "") if self.verdict_pattern else value

    def _read(self, value: str | None) -> tuple[PassFail | None, float | None]:
        return self._reader.read(self._said(value), self.verdict_field)

    @cached_property
    def _reader(self) -> ValueReader:
        return ValueReader(self.cut_off, self.fail_words, self.pass_words)

    def _text(self, value: Any, label: Any = None) -> str | None:
        """As text, so that a value is the same whether it came from JSON or from a spreadsheet."""
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if (word := id_text(label)) and word.casefold() in self._words:
            return word
        return as_text(value) if value and isinstance(value, list | dict) else id_text(value)

    def _explanation(self, trace: Trace) -> str | None:
        found = (field_at(trace.fields, name) for name in self._explanation_fields)
        return next((as_text(text) for text in found if text), None)

    @property
    def _label_field(self) -> str:
        """Where a platform's score has a word as well as a number."""
        return f"{self.verdict_field}_label"

    @cached_property
    def _words(self) -> set[str]:
        return {word.casefold() for word in ("pass", "fail", *self.fail_words, *self.pass_words)}

    @cached_property
    def _explanation_fields(self) -> tuple[str, ...]:
        """For `judge_score`: `judge_score_reason`, `judge_reason`, `reason` and their like."""
        return (*filter(None, [self.explanation_field]), *self._beside(_EXPLANATIONS, ""))

    def _beside(self, words: Sequence[str], *more_stems: str) -> list[str]:
        parent, dot, leaf = self.verdict_field.rpartition(".")
        stems = (f"{leaf}_", f"{_KIND_OF_VALUE.sub('', leaf)}_".lstrip("_"), *more_stems)
        return [f"{parent}{dot}{stem}{word}" for stem in dict.fromkeys(stems) for word in words]

    def _unreadable(self, value: str) -> BadInput:
        if self.verdict_pattern:
            return BadInput(
                f"In most values of {self.verdict_field}, verdict_pattern finds no verdict. Check "
                "it in truerate.toml. What its group finds must be one of fail_words and "
                "pass_words there, or a score if there is a cut-off.",
                excerpt=f"One value: {value}",
            )
        if self.cut_off:
            return BadInput(
                f"Most values of {self.verdict_field} are not numbers, so a cut-off cannot read "
                "them. In truerate.toml, name the score's field, or set fail_words and pass_words "
                "in place of the cut-off.",
                excerpt=f"One value: {value}",
            )
        return self._reader.unknown_meaning(self.verdict_field, value)

    def _refuse_other_versions(self, versions: Counter[str], options: CallOptions) -> None:
        held = listed([f"{name} ({counted(n, 'trace')})" for name, n in versions.most_common(5)])
        if options.expect_models and not versions.keys() <= options.expect_models:
            raise Refused(
                "model_changed",
                f"In these traces, {self.version_field} is {held}, but the judge was measured as "
                f"{listed(sorted(options.expect_models))}, so its numbers do not carry over. Set "
                "model_version in truerate.toml to the new version, and import its verdicts on "
                "the labelled traces.",
                step("tune", judge=options.judge),
            )
        if not options.expect_models and len(versions) > 1:
            raise Refused(
                "model_changed",
                f"In these traces, {self.version_field} is {held}, and a number never mixes "
                "versions. Have one version judge them all.",
                step("import_traces", source="FILE").to("bring in its verdicts"),
            )
