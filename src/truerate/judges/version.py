"""A judge version: all that can change a verdict, and its fingerprint."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import Field, JsonValue

from truerate.errors import BadInput, Refused
from truerate.judges.template import FIXED_SLOTS, TRACE_SLOTS, placeholders
from truerate.settings import BUILT_IN_INPUTS, DEFAULT_INPUTS, JudgeSettings
from truerate.values import Frozen, PassFail, digest
from truerate.wording import command

PASTE_BATCH = 10

_MONTH, _DAY = "(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
# 2024-08-06, 20251001, 0613 (OpenAI), 2411 (Mistral), 08-2024 (Cohere), or a digest.
_SNAPSHOT = re.compile(
    rf"(?<![a-z\d])(?:20\d\d-?{_MONTH}-?{_DAY}|(?!1024){_MONTH}{_DAY}|[23]\d{_MONTH}|{_MONTH}-20\d\d"
    r"|sha256[:-][a-f\d]{12,})(?![a-z\d])"
)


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
    return digest(_as_shown(examples))


def _as_shown(examples: Sequence[Example]) -> list[tuple[object, ...]]:
    return [(one.label, one.reason, one.close_call, one.text) for one in examples]


class JudgeVersion(Frozen):
    model: str
    prompt: str
    definition: str
    user_word: str
    model_version: str | None = None
    examples: tuple[Example, ...] = ()
    params: dict[str, JsonValue] = Field(default_factory=dict)
    inputs: tuple[str, ...] = DEFAULT_INPUTS
    # Each placeholder that a trace fills -> its source.
    slots: dict[str, str] = Field(default_factory=dict)
    pass_words: tuple[str, ...] = ()
    fail_words: tuple[str, ...] = ()
    reply_format: Literal["text", "json_schema"] = "text"
    batch: int = 1
    command: str | None = None
    paste: bool = False
    # Such a version can be recognised, and never run.
    absent: AbsentExamples | None = Field(default=None, exclude=True)

    @property
    def fingerprint(self) -> str:
        if self.absent:
            return self.absent.fingerprint or digest(self.parts)
        # Parts that are empty stay out, so a setting added later moves no stored fingerprint
        # as long as its default is empty here.
        return digest({name: value for name, value in self._parts().items() if value})

    @property
    def parts(self) -> dict[str, str]:
        """A digest for each thing that can change a verdict, by its name in a message."""
        parts = {name: digest(value) for name, value in self._parts().items()}
        return parts | {"the examples": self.absent.digest} if self.absent else parts

    def has_parts(self, recorded: Mapping[str, str]) -> bool:
        """As in the fingerprint, a part that a later release adds does not count while empty."""
        empty = {name: digest(value) for name, value in self._parts().items() if not value}
        return empty | dict(recorded) == self.parts

    def refuse_absent_examples(self) -> None:
        if self.absent:
            judge = self.absent.judge
            raise Refused(
                "examples_absent",
                f"The text of the examples of {judge} is not here, and without it the prompt "
                "would be another. Point TRUERATE_DATA_DIR at the project's data folder, or "
                "import the same traces and labels again. To keep that text in git for CI, set "
                "examples_in_git = true under [project] and, where the data is, run "
                f"`{command('examples', judge, '--rewrite')}`. To pick others, which makes a new "
                f"version, run: {command('examples', judge, '--repick')}",
            )

    def _parts(self) -> dict[str, object]:
        return {
            "the prompt": self.prompt,
            "the examples": _as_shown(self.examples),
            "the definition": self.definition,
            "the word for the user": self.user_word,
            "the model": self.model,
            "the model version": self.model_version,
            "the parameters": self.params,
            "the inputs": self.inputs,
            "the slots": self.slots,
            "the batch size": self.batch,
            "the reply format": self.reply_format,
            "the verdict words": self.pass_words and (self.pass_words, self.fail_words),
            "the command": self.command,
            "copy and paste": self.paste,
        }

    @property
    def is_batched(self) -> bool:
        return self.batch > 1 or self.paste

    @property
    def seen_fields(self) -> tuple[str, ...]:
        """The named fields that reach the judge, by `inputs` or by a slot."""
        named = [name for name in self.inputs if name not in BUILT_IN_INPUTS]
        named += [source for source in self.slots.values() if source not in TRACE_SLOTS]
        return tuple(dict.fromkeys(named))

    @property
    def is_pinned(self) -> bool:
        """Whether the name, or `model_version`, says which snapshot of the model answers."""
        pin = (self.model_version or "").strip().lower()
        if pin and "latest" not in pin:
            return True
        name = self.model.lower()
        return "latest" not in name and _SNAPSHOT.search(name) is not None


def build_version(
    judge: JudgeSettings,
    *,
    definition: str,
    user_word: str,
    prompt: str,
    examples: Sequence[Example],
) -> JudgeVersion:
    prompt = _as_typed(prompt)
    slots = _slots(judge, prompt)
    shown = {placeholder.name for placeholder in placeholders(prompt)} - slots.keys()
    sized = "batch" in judge.model_fields_set
    return JudgeVersion(
        model=judge.model,
        model_version=judge.model_version,
        prompt=prompt,
        definition=_as_typed(definition),
        user_word=user_word,
        examples=tuple(examples) if "examples" in shown else (),
        params=judge.params,
        inputs=judge.inputs,
        slots=slots,
        pass_words=judge.pass_words,
        fail_words=judge.fail_words,
        # Only an API takes a schema.
        reply_format="text" if judge.command or judge.paste else judge.reply_format,
        batch=PASTE_BATCH if judge.paste and not sized else judge.batch,
        command=judge.command,
        paste=judge.paste,
    )


def _as_typed(text: str) -> str:
    """Without what an editor or a git checkout adds."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _slots(judge: JudgeSettings, prompt: str) -> dict[str, str]:
    slots: dict[str, str] = {}
    for found in placeholders(prompt):
        if found.name in judge.slots:
            slots[found.name] = judge.slots[found.name]
        elif found.name in TRACE_SLOTS or found.name in judge.inputs:
            slots[found.name] = found.name
        elif found.name not in FIXED_SLOTS:
            raise BadInput(
                f"{judge.prompt}, line {found.line}: nothing fills the placeholder {found.typed}. "
                f'Give the judge a slot in truerate.toml, such as slots = {{ "{found.name}" = '
                f'"output" }} (input, output, context or a field), or pass --slot '
                f"{found.name}=output to init. To send it as text, write \\{found.typed}."
            )
    if not slots:
        raise BadInput(
            f"{judge.prompt} has no place for the trace, so the judge would never see one. "
            "Add {{trace}} where it belongs, or {{input}} and {{output}}."
        )
    sources = {*judge.inputs, *slots.values()} - {"trace"}
    if "trace" in slots.values() and sources.isdisjoint(TRACE_SLOTS):
        raise BadInput(
            f"The inputs of the judge that uses {judge.prompt} name only fields, so it would not "
            f"see the conversation. Make them: conversation, {', '.join(judge.inputs)}"
        )
    if "trace" not in slots.values():
        for name in judge.inputs:
            if name not in DEFAULT_INPUTS and name not in slots.values():
                raise BadInput(
                    f"{judge.prompt} has no place for {name}, which the judge's inputs name. "
                    f"Add {{{{{name}}}}} or {{{{trace}}}} to it, or take {name} out of inputs."
                )
    return slots
