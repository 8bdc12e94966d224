"""A judge that is a Python function of one trace."""

import json
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import orjson

from truerate.judges.calling import judge_by_calls
from truerate.judges.function_source import source_digest, source_files
from truerate.judges.value_reading import ValueReader
from truerate.judges.version import Example, JudgeVersion, Traces, Verdict
from truerate.models import (
    Answer,
    ByFunction,
    CallOptions,
    Endpoint,
    NoVerdict,
    Question,
    Reply,
    Request,
    storable,
)
from truerate.settings import JudgeSettings
from truerate.traces import Message, Trace, plain_text
from truerate.values import digest


class FunctionVersion(JudgeVersion):
    chosen_by = "function"

    function: str
    # A digest of its source files.
    source: str
    # Like an address, it says where the judge runs, and is no part of the fingerprint.
    python: str | None = None
    pass_words: tuple[str, ...] = ()
    fail_words: tuple[str, ...] = ()

    @classmethod
    def own_fields(
        cls, judge: JudgeSettings, prompt: str, examples: Sequence[Example]
    ) -> dict[str, Any]:
        return judge.model_dump(include={"function", "python", "pass_words", "fail_words"})

    @classmethod
    def fields_on_disk(cls, judge: JudgeSettings, root: Path) -> dict[str, Any]:
        return {"source": source_digest(source_files(str(judge.function), root))}

    def _parts(self) -> dict[str, object]:
        return {
            "the function": self.function,
            "the function's source": self.source,
            "the definition": self.definition,
            "the model version": self.model_version,
            "the inputs": self.inputs,
            "the verdict words": (*self.fail_words, *(f"pass {one}" for one in self.pass_words)),
        }

    @property
    def name(self) -> str:
        return self.function

    @property
    def is_pinned(self) -> bool:
        """By its source."""
        return True

    def verdicts(
        self, traces: Traces, options: CallOptions, title: str
    ) -> Generator[Verdict, None, None]:
        root = options.cwd or Path.cwd()
        sources = source_files(self.function, root)
        if source_digest(sources) != self.source:
            self.refuse_edited(f"The source of {self.function}", options)
        files = {"sources": list(map(str, sources.values()))}
        endpoint = Endpoint(
            ByFunction,
            self.function,
            command=self.python,
            params=files,
            timeout=options.timeout,
            cwd=root,
        )
        return judge_by_calls(_Questioner(self, options), endpoint, traces, options, title)

    def shown(self, trace: Trace) -> dict[str, Any]:
        """The function's argument."""
        system = "system" in self.inputs
        messages = [one for one in trace.messages if system or one.role != "system"]
        output = plain_text(trace, "output")
        answered = (i for i, one in enumerate(messages) if one.role == "assistant" and one.text)
        asked = [one.text for one in messages[: max(answered, default=None)] if one.role == "user"]
        return {
            "input": "".join(asked[-1:]),
            "output": output,
            "messages": list(map(_chat_message, messages)),
            "context": trace.context,
            "fields": {name: trace.field_value(name) for name in self.seen_fields},
        }


class _Questioner:
    prefix = ""

    def __init__(self, version: FunctionVersion, options: CallOptions) -> None:
        self.version = version
        self._reader = ValueReader(version.cut_off, version.fail_words, version.pass_words)
        code = (version.function, version.source, version.files_digest)
        self._stem = digest(*code, version.model_version, options.cache_salt)

    def question(self, trace: Trace) -> Question:
        body, content_hash = orjson.dumps(self.version.shown(trace)).decode(), trace.content_hash
        return Question(digest(self._stem, content_hash, body), content_hash, body)

    def request(self, questions: Sequence[Question]) -> Request:
        return Request("", questions[0].body)

    def answer(self, reply: Reply, questions: Sequence[Question]) -> Answer:
        return Answer(reply)

    def verdict(self, trace_id: str, question: Question, answer: Answer, cached: bool) -> Verdict:
        reply = answer.reply
        said = {} if reply.stop else json.loads(reply.text)
        value = said.get("score" if self.version.cut_off else "verdict")
        verdict, score = self._reader.read(
            said.get("score") if value is None else value, self.version.function
        )
        return Verdict(
            trace_id,
            question.content_hash,
            verdict,
            None if verdict else reply.stop or NoVerdict.UNREADABLE,
            storable(str(said["critique"])) if said.get("critique") else None,
            reply.text,
            cached=cached,
            score=score,
        )


def _chat_message(message: Message) -> dict[str, Any]:
    calls = [{"name": call.name, "arguments": call.arguments} for call in message.tool_calls]
    return {
        "role": message.role,
        "content": message.text,
        "tool_calls": calls,
        "name": message.name,
    }
