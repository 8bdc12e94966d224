"""What the kinds of judge that put a prompt to a model have in common."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import Field, JsonValue

from truerate.errors import BadInput
from truerate.judges.template import FIXED_SLOTS, TRACE_SLOTS, placeholders, refuse_unfillable
from truerate.judges.version import Example, JudgeVersion, as_shown, as_typed
from truerate.models import is_floating
from truerate.settings import DEFAULT_BATCH_CRITIQUE, DEFAULT_INPUTS, JudgeSettings


class PromptedVersion(JudgeVersion):
    model: str
    prompt: str
    params: dict[str, JsonValue] = Field(default_factory=dict)
    # Each placeholder that a trace fills -> its source.
    slots: dict[str, str] = Field(default_factory=dict)
    pass_words: tuple[str, ...] = ()
    fail_words: tuple[str, ...] = ()
    verdict_pattern: str | None = None
    reply_format: Literal["text", "json_schema"] = "text"
    batch_critique: str = DEFAULT_BATCH_CRITIQUE
    # Stored versions, locks and cache keys hold these two for all three kinds.
    command: str | None = None
    paste: bool = False

    @classmethod
    def own_fields(
        cls, judge: JudgeSettings, prompt: str, examples: Sequence[Example]
    ) -> dict[str, Any]:
        prompt = as_typed(prompt)
        slots = _slots(judge, prompt)
        shown = {placeholder.key for placeholder in placeholders(prompt)} - slots.keys()
        copied = {"model", "params", "pass_words", "fail_words", "batch", "command", "paste"}
        return judge.model_dump(include=copied) | {
            "prompt": prompt,
            "batch_critique": judge.batch_critique,
            "verdict_pattern": judge.verdict_pattern,
            "slots": slots,
            "examples": examples if "examples" in shown else (),
        }

    def _parts(self) -> dict[str, object]:
        is_reworded = self.is_batched and self.batch_critique != DEFAULT_BATCH_CRITIQUE
        return {
            "the prompt": self.prompt,
            "the examples": as_shown(self.examples),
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
            **({"the verdict pattern": self.verdict_pattern} if self.verdict_pattern else {}),
            "the command": self.command,
            "copy and paste": self.paste,
        } | ({"the batch critique": self.batch_critique} if is_reworded else {})

    @property
    def name(self) -> str:
        return self.model

    @property
    def wording(self) -> str:
        return self.prompt

    def reworded(self, wording: str) -> Self:
        return self.model_copy(update={"prompt": wording})

    @property
    def seen_fields(self) -> tuple[str, ...]:
        by_slot = (source for source in self.slots.values() if source not in TRACE_SLOTS)
        return tuple(dict.fromkeys((*super().seen_fields, *by_slot)))

    @property
    def is_pinned(self) -> bool:
        return super().is_pinned or not is_floating(self.model)


def prompted(version: JudgeVersion) -> PromptedVersion:
    """For the few things that only a prompt allows, such as drafting a better one."""
    if not isinstance(version, PromptedVersion):
        raise BadInput(f"This needs a judge with a prompt, and {version.name} has none.")
    return version


def _slots(judge: JudgeSettings, prompt: str) -> dict[str, str]:
    slots: dict[str, str] = {}
    for found in placeholders(prompt):
        is_own = found.name in TRACE_SLOTS or found.name in judge.inputs
        source = judge.slots.get(found.name, found.name if is_own else None)
        refuse_unfillable(found, source, judge.prompt)
        if source is not None:
            slots[found.key] = source
        elif found.name not in FIXED_SLOTS:
            raise BadInput(
                f"{judge.prompt}, line {found.line}: nothing fills the placeholder {found.typed}. "
                f'Give the judge a slot in truerate.toml, such as slots = {{ "{found.name}" = '
                f'"output" }} (input, output, context or a field), or give that slot to '
                f"init. To send it as text, write \\{found.typed}."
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
