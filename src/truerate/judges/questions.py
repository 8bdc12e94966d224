"""From a trace to the question that is asked, and from its answer to a verdict."""

from collections.abc import Sequence
from typing import Protocol

from truerate.judges.kinds.prompted import PromptedVersion
from truerate.judges.logprobs import chance_of_fail
from truerate.judges.prompt import Prompt, batch_id
from truerate.judges.replies import Reading, ReplyParser, is_quoted
from truerate.judges.score_replies import read_score
from truerate.judges.version import JudgeVersion, Verdict
from truerate.models import (
    Answer,
    Cache,
    CallOptions,
    NoVerdict,
    Question,
    Reply,
    Request,
    is_floating,
)
from truerate.traces import Trace
from truerate.values import CutOff, as_score, digest
from truerate.verdict_pattern import statements


class Questioner(Protocol):
    """All that a kind of judge supplies to get the cache, retries and limits of calling.py."""

    @property
    def version(self) -> JudgeVersion: ...

    @property
    def prefix(self) -> str:
        """The start of every request."""

    def question(self, trace: Trace) -> Question: ...

    def request(self, questions: Sequence[Question]) -> Request: ...

    def answer(self, reply: Reply, questions: Sequence[Question]) -> Answer: ...

    def verdict(
        self, trace_id: str, question: Question, answer: Answer, cached: bool
    ) -> Verdict: ...


class PromptQuestioner:
    def __init__(self, version: PromptedVersion, options: CallOptions) -> None:
        self.version = version
        self.prompt = Prompt(version)
        self.prefix = self.prompt.prefix
        self.parser = ReplyParser(version.pass_words, version.fail_words)
        self._stem, self._unpinned_stem = self._stem_for(version.model_version, options), None
        if version.model_version and is_floating(version.model):
            # The final test asks for this pin, and that should not cost the round again.
            unpinned = self._stem_for(None, options)
            with Cache(options.cache_dir) as cache:
                if cache.is_first_pin(unpinned, version.model_version):
                    self._unpinned_stem = unpinned

    def _stem_for(self, model_version: str | None, options: CallOptions) -> str:
        """All of a request but its traces.

        A trace's key leaves out its neighbours in a batch: otherwise one new trace would shift
        every batch, and all would be paid for again.
        """
        version = self.version
        return digest(
            [version.model, model_version, version.address(options), version.command],
            [version.params, self.prompt.schema, version.batch, version.paste],
            [self.prefix, options.cache_salt],
            *filter(None, [version.files_digest]),
        )

    def question(self, trace: Trace) -> Question:
        body, content_hash = self.prompt.body(trace), trace.content_hash
        unpinned = self._unpinned_stem and digest(self._unpinned_stem, content_hash, body)
        return Question(digest(self._stem, content_hash, body), content_hash, body, unpinned)

    def request(self, questions: Sequence[Question]) -> Request:
        # Traces that differ only in what the judge cannot see share an id, so they go once.
        return Request(self.prefix, "".join(dict.fromkeys(q.body for q in questions)))

    def answer(self, reply: Reply, questions: Sequence[Question]) -> Answer:
        if reply.tokens and not self.version.is_batched:
            verdict = self.parser.read(reply.text, questions[0].body).verdict
            if verdict:
                return Answer(reply, 1, chance_of_fail(reply.tokens, verdict, self.parser.words))
        return Answer(reply, len(questions))

    def verdict(self, trace_id: str, question: Question, answer: Answer, cached: bool) -> Verdict:
        reply, shares = answer.reply, answer.traces
        (reading, raw), score = self._read(question, reply), None
        if pattern := self.version.verdict_pattern:
            reading, score = self._read_by(pattern, question, reply)
        elif self.version.cut_off:
            reading, score = self._read_score(self.version.cut_off, question, reply)
        # Log-probabilities are those of the verdict that the usual reading finds.
        by_tokens = (
            None if self.version.verdict_pattern or self.version.cut_off else answer.confidence
        )
        stated = reading.confidence if by_tokens is None else by_tokens
        return Verdict(
            trace_id,
            question.content_hash,
            reading.verdict,
            None if reading.verdict else reply.stop or NoVerdict.UNREADABLE,
            reading.critique,
            raw,
            stated if reading.verdict else None,
            reply.model,
            None if reply.input_tokens is None else round(reply.input_tokens / shares),
            None if reply.output_tokens is None else round(reply.output_tokens / shares),
            None if reply.cost is None else reply.cost / shares,
            cached,
            score,
        )

    def _read_by(
        self, pattern: str, question: Question, reply: Reply
    ) -> tuple[Reading, float | None]:
        """The pattern alone says where the verdict or score is, in a reply that is whole."""
        stated = [] if reply.stop else statements(pattern, reply.text)
        if all(is_quoted(found, question.body) for found in stated):
            return Reading(), None
        said, critique = stated[0][1].strip(), stated[0].string.strip()
        if (cut_off := self.version.cut_off) is None:
            return Reading(self.parser.words.get(said.lower()), critique), None
        score = as_score(said)
        return Reading(None if score is None else cut_off.verdict(score), critique), score

    def _read_score(
        self, cut_off: CutOff, question: Question, reply: Reply
    ) -> tuple[Reading, float | None]:
        if self.version.is_batched and reply.stop in (None, NoVerdict.CUT_OFF):
            entry = self.parser.read_entry(reply.text, batch_id(question.body))
            return read_score(entry[1] if entry else "", "", cut_off)
        # A number that was cut short is another number.
        return read_score("" if reply.stop else reply.text, question.body, cut_off)

    def _read(self, question: Question, reply: Reply) -> tuple[Reading, str]:
        cut_off = reply.stop is NoVerdict.CUT_OFF
        if self.version.is_batched and (cut_off or not reply.stop):
            # The entries that were finished before a cut are whole.
            entry = self.parser.read_entry(reply.text, batch_id(question.body))
            return entry or (Reading(), reply.text)
        # A one-word judge run with max_tokens = 1 is always cut off, and has said all it had to.
        if reply.stop and not (cut_off and self.parser.is_declared_word(reply.text)):
            return Reading(), reply.text
        return self.parser.read(reply.text, question.body), reply.text
