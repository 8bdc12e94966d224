"""A judge's prompt: its examples, and answering it by copy and paste."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import Field

from truerate.app.api.base import ProjectBase
from truerate.app.api.options import Values, texts
from truerate.app.api.result import Result
from truerate.arguments import not_with
from truerate.errors import BadInput
from truerate.files import read_text
from truerate.judges import (
    Example,
    accept_answer,
    current_version,
    next_prompt,
    repick_examples,
    rewrite_examples,
    shown_examples,
)
from truerate.watching import watcher
from truerate.wording import counted


class Examples(Result):
    judge: str
    examples: tuple[Example, ...]


class Pasting(Result):
    """What was kept of a reply, if one was given, and the next prompt, if any trace waits."""

    answered: int | None = Field(exclude_if=lambda count: count is None)
    missing: int | None = Field(exclude_if=lambda count: count is None)
    waiting: int
    prompt: str | None
    judge: str = Field(exclude=True)
    # Those that the prompt holds.
    traces: int = Field(exclude=True)


class PromptMethods(ProjectBase):
    def examples(
        self,
        judge: str | None = None,
        *,
        repick: bool = False,
        use: Values = None,
        rewrite: bool = False,
    ) -> Examples:
        """Show a prompt's examples, or pick them again, which makes a new judge version."""
        wanted = texts(use)
        not_with("--use", wanted, repick=repick)
        project = self._open()
        judge = project.judge_name(judge)
        if repick or wanted:
            repick_examples(project, judge, wanted)
        if rewrite:
            rewrite_examples(project, judge)
        shown = tuple(shown_examples(project, judge))
        return Examples(judge=judge, examples=shown).described(_describe(shown))

    def paste(
        self,
        judge: str | None = None,
        *,
        answer: str | Path | None = None,
        reply: str | None = None,
    ) -> Pasting:
        """Give the next traces as one prompt for a chat assistant, and keep its last reply.

        `answer` is a file that holds the reply, and `reply` is its text.
        """
        not_with("--answer", answer, reply=reply)
        project = self._open()
        judge = project.judge_name(judge)
        version = current_version(project, judge)
        if not version.needs_a_person:
            raise BadInput(
                f"{judge} calls its model itself. To use a chat assistant instead, set "
                f"paste = true under [judges.{judge}] in truerate.toml."
            )
        reply, kept = reply if answer is None else read_text(Path(answer)), None
        if reply is not None:
            kept = accept_answer(project.cache_dir, version, reply)
            left_out = f" It left out {kept.missing}, which the next prompt holds."
            answered = counted(kept.answered, "trace")
            watcher().note(f"Kept the reply for {answered}.{left_out if kept.missing else ''}")
        prompt = next_prompt(project.cache_dir, version)
        return Pasting(
            answered=kept.answered if kept else None,
            missing=kept.missing if kept else None,
            waiting=prompt.waiting if prompt else 0,
            prompt=prompt.text if prompt else None,
            judge=judge,
            traces=prompt.traces if prompt else 0,
        ).described([prompt.text] if prompt else [])


def _describe(chosen: Sequence[Example]) -> Iterator[str]:
    if not chosen:
        yield "No examples. A prompt with {{examples}} gets them at its first tuning round."
    for example in chosen:
        close = ", a close call" if example.close_call else ""
        yield f"{example.trace_id}: {example.label}{close}. {example.reason or ''}".rstrip()
        yield from (example.text, "")
