"""The sampled traces of one side, each with its verdict, its label and its partner's key."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import orjson

from truerate import sql
from truerate.errors import BadInput
from truerate.estimates.correction import Flags
from truerate.estimates.differences.question import JudgedSample, Question, Sides
from truerate.labels import definition_hash
from truerate.project_folder import ProjectFolder
from truerate.samples import sample_group_names
from truerate.settings import FieldMapping
from truerate.stats import Failing, Stratum, design_effect_of
from truerate.traces import Condition, NotComparable, Trace, items_of, json_text, value_text
from truerate.values import PassFail, digest

# `--pair-on` takes this for what the user said, which is no field once a row is read.
INPUT = "input"
IN_DOUBT = Failing(0, 0.5, 1)
# A side needs no judge when this much of it is labelled. The range covers the rest both ways.
NEARLY_ALL = 0.9
# Of each side of a monitor's windows. These fix a flagged share to within about half a point.
MOST_READ = 30_000


@dataclass(frozen=True, slots=True)
class SideTrace:
    sample_id: str
    trace_id: str
    content_hash: str
    copy: str
    group: str
    time: datetime | None
    # How many sampled traces it stands for: 1, unless there are too many to read.
    stands_for: float
    # How many of its population each sampled trace stands for.
    sample_weight: float
    verdict: PassFail | None
    # False while it is sealed for a test. `in_run` stays as it was when the sample was judged.
    judged: bool
    in_run: bool
    forgotten: bool
    label: Failing | None
    pair: str | None

    @property
    def weight(self) -> float:
        return self.stands_for * self.sample_weight


# One trace of each side, for each input.
Pairs = dict[str, tuple[SideTrace, SideTrace]]


def traces_of_sides(project: ProjectFolder, sides: Sides) -> list[list[SideTrace]]:
    asked = sides.question
    if not sides.are_windows:
        return [traces_in(project, asked, samples) for samples in sides.samples]
    found = [traces_in(project, asked, samples, at) for at, samples in enumerate(sides.samples)]
    if not all(map(traffic_of, found)) or (asked.field and not asked.names_two_values):
        rows = _rows(project, asked, {*sides.before, *sides.after}, None, True)
        refuse_sides(project, asked, map(as_trace, rows), "sampled trace")
        raise BadInput(f"No sampled trace of one of the sides meets --where {asked.where!r}.")
    return found


def traces_in(
    project: ProjectFolder,
    asked: Question,
    samples: Sequence[JudgedSample],
    side: int | None = None,
) -> list[SideTrace]:
    """In random order: all of them, or one side's. A forgotten trace meets no condition."""
    value = None if side is None else asked.values[side]
    condition = None if side is None else asked.condition(project, value)
    groups = sample_group_names(project, [one.sample_id for one in samples])
    mapping, found = project.settings.fields, []
    with_fields = bool(condition or asked.pair_on)
    for row in _rows(project, asked, samples, value if asked.field else None, with_fields):
        if condition and (row["forgotten"] or not meets(project, as_trace(row), condition)):
            continue
        guess, content = row["guess"], row["content_hash"]
        ends = (0, 1) if row["in_doubt"] else (guess, guess)
        found.append(
            SideTrace(
                row["sample_id"], row["trace_id"], content, row["copy"],
                groups.get(content, content), row["time"], row["stands_for"], row["sample_weight"],
                row["verdict"] and PassFail(row["verdict"]),
                row["judged"], row["in_run"], row["forgotten"],
                None if guess is None else Failing(ends[0], guess, ends[1]),
                asked.pair_on and pair_key(as_trace(row), asked.pair_on, mapping),
            )
        )  # fmt: skip
    return found


def as_trace(row: Mapping[str, Any]) -> Trace:
    """With no messages, unless the row was read with its content."""
    if row["content"]:
        return Trace.from_row(row)
    fields = orjson.loads(row["fields"] or "{}")
    return Trace(row["trace_id"], (), (), fields, row["group_id"], row["time"], row["source_file"])


def meets(project: ProjectFolder, trace: Trace, condition: Condition) -> bool:
    try:
        return condition.holds_for(partial(trace.named, mapping=project.settings.fields))
    except NotComparable as fault:
        raise BadInput(f"The trace {trace.id[:80]!r}: {fault}.") from None


def needs_messages(project: ProjectFolder, asked: Question) -> bool:
    if asked.pair_on and asked.pair_on in (INPUT, project.settings.fields.input):
        return True
    condition = asked.condition(project, asked.before)
    names = (asked.pair_on or "", *(condition.fields if condition else ()))
    return any(map(Trace.needs_messages_for, names))


def pair_key(trace: Trace, name: str, mapping: FieldMapping) -> str | None:
    value = trace.named(name, mapping)
    if value is None and name in (INPUT, mapping.input):
        value = [one.text for one in trace.messages if one.role == "user"] or None
    text = json_text(value) if isinstance(value, list | dict) else value_text(value)
    return text and digest(text)


def refuse_sides(
    project: ProjectFolder, asked: Question, traces: Iterable[Trace], noun: str
) -> None:
    """Says which field or value these traces lack, if they lack one."""
    if asked.field is None:
        return
    held = (items_of(trace.named(asked.field, project.settings.fields)) for trace in traces)
    values = Counter(text for items in held for item in items if (text := value_text(item)))
    if not values:
        raise BadInput(f"No {noun} has a field {asked.field!r}. Check its name (a.b.c nests).")
    common = sorted(value[:40] for value, _ in values.most_common(20))
    known = f"Its values: {', '.join(common)}"
    if not asked.names_two_values:
        raise BadInput(
            f"Name two values of {asked.field} with --before and --after.", excerpt=known
        )
    for value in asked.values:
        if value not in values:
            raise BadInput(f"No {noun} has {asked.field} = {value!r}.", excerpt=known)


def pairs_of(traces: Sequence[Sequence[SideTrace]]) -> Pairs:
    """In random order, which is the same whichever side comes first."""
    first, second = ({one.pair: one for one in side} for side in traces)
    shared = sorted(filter(None, first.keys() & second.keys()))
    return {key: (first[key], second[key]) for key in shared}


def labelled_share(traces: Sequence[SideTrace]) -> float:
    return traffic_of(one for one in traces if one.label) / traffic_of(traces)


def traffic_of(traces: Iterable[SideTrace]) -> float:
    return sum(one.weight for one in traces)


def by_sample(traces: Iterable[SideTrace]) -> dict[str, list[SideTrace]]:
    found = defaultdict(list)
    for one in traces:
        found[one.sample_id].append(one)
    return found


def flags_of(traces: Sequence[SideTrace]) -> Flags | None:
    """As the counts of independent traces of equal weight. None where none was judged."""
    if not (judged := [one for one in traces if one.judged and one.weight]):
        return None
    effect = 1.0
    if len({one.group for one in judged}) < len(judged):
        effect = design_effect_of((one.group, one.verdict == PassFail.FAIL) for one in judged)
    # Kish: unequal weights are worth fewer traces.
    traffic = traffic_of(judged)
    size = traffic**2 / sum(one.weight**2 for one in judged) / effect
    flagged, no_verdict = (
        traffic_of(one for one in judged if one.verdict == said) / traffic * size
        for said in (PassFail.FAIL, None)
    )
    return Flags(flagged, no_verdict, size, design_effect=1)


def unjudged_part(traces: Sequence[SideTrace], scale: float | None = None) -> Stratum:
    """Sealed traces count by their labels: as sampled traces, or as `scale` times their weight."""
    size = failures = doubted = 0.0
    for one in traces:
        if not one.judged:
            count, label = one.weight * scale if scale else one.stands_for, one.label or IN_DOUBT
            size += count
            failures += count * label.least
            doubted += count * (label.most - label.least)
    return Stratum(size, size - doubted, failures, doubted)


def group_size(groups_and_copies: Iterable[tuple[str, str]]) -> float:
    """The design effect of labels that are the same throughout each group."""
    sizes = Counter(group for group, _ in set(groups_and_copies)).values()
    return sum(size**2 for size in sizes) / sum(sizes)


def _rows(
    project: ProjectFolder,
    asked: Question,
    samples: Iterable[JudgedSample],
    value: str | None,
    with_fields: bool,
) -> Iterator[dict[str, Any]]:
    mode, chosen = project.judge(asked.judge).mode, list(samples)
    # JSON pointers, in which only ~ and / are special.
    pointer = "/" + (asked.field or "").replace("~", "~0").replace("/", "~1")
    return project.store.stream(
        sql.query("side_traces"),
        sample_ids=[one.sample_id for one in chosen],
        run_ids=[one.run_id for one in chosen],
        value=value,
        flat=pointer,
        nested=pointer.replace(".", "/"),
        most=MOST_READ if chosen[0].start else 2**62,
        mode=mode,
        definition_hash=definition_hash(project, mode),
        seed=str(project.seed),
        system_is_judged=project.system_is_judged,
        with_fields=with_fields,
        with_content=needs_messages(project, asked),
    )
