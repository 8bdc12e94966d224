"""Refusing a prompt that quotes the traces it will be measured on."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from truerate.errors import Refused
from truerate.judges.version import JudgeVersion
from truerate.labels import Member, Members, Split
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.traces import Trace, load_traces

Words = tuple[str, ...]

# A quote is this many words in a row, or the whole of a shorter message.
QUOTE_WORDS = 8
SHORTEST_QUOTE_WORDS = 4
SHORTEST_QUOTE_BYTES = 20
# Words that this many groups share are boilerplate, and give away none of them.
BOILERPLATE_GROUPS = 5

# Thai, kana and Han have no spaces between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


def refuse_leaks(
    project: ProjectFolder, judge: str, version: JudgeVersion, members: Members
) -> None:
    repick = step("examples", judge=judge, repick=True)
    for example in version.examples:
        member = members.by_id.get(example.trace_id)
        if member is not None and member.split != Split.EXAMPLES:
            raise Refused(
                "leak",
                f"The prompt's example {member.trace_id} is not in the examples split, so the "
                "judge would be shown an answer that it is measured on.",
                repick,
            )
    shown = [version.wording, version.definition]
    shown += [text for one in version.examples for text in (one.text, one.reason or "")]
    if found := _find_quote(project, shown, version.seen_fields, members):
        member, words = found
        raise Refused(
            "leak",
            f"The prompt quotes the trace {member.trace_id}, which the judge is measured on, so "
            f"its numbers would flatter it. State the rule in general words in "
            f"{project.judge(judge).prompt} or the definition.",
            step("tune", judge=judge),
            excerpt=f'The quote: "{" ".join(words)}"',
        )


def _find_quote(
    project: ProjectFolder, shown: Iterable[str], fields: Sequence[str], members: Members
) -> tuple[Member, Words] | None:
    sizes = range(SHORTEST_QUOTE_WORDS, QUOTE_WORDS + 1)
    in_prompt = {run for text in map(_words, shown) for size in sizes for run in _runs(text, size)}
    quoted: dict[Words, list[Member]] = defaultdict(list)
    allowed: set[Words] = set()
    for trace in load_traces(project, members.by_id).values():
        member = members.by_id[trace.id]
        for text in map(_words, _texts(trace, fields)):
            if member.split == Split.EXAMPLES:
                allowed.update(*(in_prompt.intersection(_runs(text, size)) for size in sizes))
            elif len(text) >= SHORTEST_QUOTE_WORDS:
                for run in in_prompt.intersection(_runs(text, min(len(text), QUOTE_WORDS))):
                    quoted[run].append(member)
    for run, holders in sorted(quoted.items()):
        if (
            run not in allowed
            and len(" ".join(run).encode()) >= SHORTEST_QUOTE_BYTES
            and len({members.group_of[one.trace_id] for one in holders}) < BOILERPLATE_GROUPS
        ):
            return min(holders, key=lambda one: one.trace_id), run
    return None


def _texts(trace: Trace, fields: Sequence[str]) -> Iterator[str]:
    for message in trace.messages:
        yield message.text
        yield from (call.arguments for call in message.tool_calls)
    yield from trace.context
    for value in map(trace.field_value, fields):
        yield from map(str, value if isinstance(value, list) else [value])


def _words(text: str) -> list[str]:
    """Case, spacing and punctuation do not disguise a quote."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _runs(words: list[str], size: int) -> Iterator[Words]:
    return zip(*(words[start:] for start in range(size)), strict=False)
