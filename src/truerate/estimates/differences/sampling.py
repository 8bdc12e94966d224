"""A sample of each of two values of a field, so that no call is spent on any other value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

import orjson

from truerate.errors import BadInput
from truerate.estimates.differences.question import JudgedSample, Question, Sides
from truerate.estimates.differences.side_traces import (
    NEARLY_ALL,
    as_trace,
    meets,
    needs_messages,
    pair_key,
    refuse_sides,
)
from truerate.judges import current_version
from truerate.project_folder import ProjectFolder
from truerate.samples import (
    DEFAULT_SAMPLE_SIZE,
    read_options,
    size_to_keep,
    store_production_sample,
)
from truerate.store import parquet_files
from truerate.traces import DrawnSample, Trace, draw_sample, is_read_once
from truerate.values import digest

_LABELLED = "content_hash IN (SELECT content_hash FROM {current_labels} WHERE mode = $mode)"


class _Row(NamedTuple):
    trace_id: str
    labelled: bool
    pair: str | None


class _Surplus(NamedTuple):
    """What pairing leaves out, under the names that `Sides` has."""

    unpaired: tuple[int, int] = (0, 0)
    repeats: int = 0


def sample_sides(project: ProjectFolder, asked: Question, source: str | None) -> Sides:
    """Of the source, or else of the project's traces. A labelled side is kept whole."""
    version = current_version(project, asked.judge)
    size = size_to_keep([version], source, asked.sample or DEFAULT_SAMPLE_SIZE)
    mode, surplus = project.judge(asked.judge).mode, _Surplus()
    with project.store.scratch() as scratch:
        if source is None:
            drawn, surplus = _chosen(project, asked, ["{_imported_traces}"] * 2, size, scratch)
        else:
            drawn = _drawn(project, asked, source, None if asked.pair_on else size, scratch)
            if asked.pair_on:
                tables = [parquet_files([one.path]) for one in drawn]
                notes = tuple(dict.fromkeys(note for one in drawn for note in one.notes))
                drawn, surplus = _chosen(project, asked, tables, size, scratch, notes)
        name = source and Path(source).name
        before, after = (
            store_production_sample(
                project, [mode], side, name, None, _condition(project, asked, value)
            )
            for side, value in zip(drawn, asked.values, strict=True)
        )
    return Sides(
        question=asked,
        before=(JudgedSample(sample_id=before.sample_id),),
        after=(JudgedSample(sample_id=after.sample_id),),
        source=name,
        **surplus._asdict(),
    )


def _condition(project: ProjectFolder, asked: Question, value: str | None) -> str:
    condition = asked.condition(project, value)
    assert condition is not None, "a side of a file is a value of a field"
    return condition.text


def _drawn(
    project: ProjectFolder, asked: Question, source: str, size: int | None, scratch: Path
) -> list[DrawnSample]:
    """Half of `size` from each side. What a small side leaves over goes to the other."""

    def draw(where: str | None, most: int | None) -> DrawnSample:
        folder = scratch / digest(where, most)
        folder.mkdir(exist_ok=True)
        options = read_options(project, where)
        return draw_sample(source, options, size=most, seed=str(project.seed), scratch=folder)

    def refuse(fault: BadInput) -> NoReturn:
        """With the values that there are, unless the sides can be read only apart."""
        try:
            some = parquet_files([draw(asked.where, DEFAULT_SAMPLE_SIZE).path])
        except BadInput:
            raise fault from None
        noun = f"trace sampled from {Path(source).name}"
        refuse_sides(project, asked, _traces(project, asked, some), noun)
        raise fault

    def side(at: int, most: int | None) -> DrawnSample:
        where = _condition(project, asked, asked.values[at])
        try:
            found = draw(where, most)
        except BadInput as fault:
            refuse(fault)
        share = f"SELECT avg(({_LABELLED})::INT) FROM {parquet_files([found.path])}"
        labelled = project.store.value(share, mode=project.judge(asked.judge).mode)
        return draw(where, None) if found.size < found.population and labelled == 1 else found

    if not asked.names_two_values:
        refuse(BadInput(f"Name two values of {asked.field} with --before and --after."))
    if is_read_once(source):
        both = parquet_files([draw(asked.where, None).path])
        # Pairs are chosen later, from every trace.
        unpaired = asked.model_copy(update={"pair_on": None})
        return _chosen(project, unpaired, [both] * 2, size or 10**15, scratch / "split")[0]
    if size is None:
        return [side(0, None), side(1, None)]
    half = max(1, size // 2)
    first = side(0, half)
    second = side(1, max(1, size - min(half, first.size)))
    if first.size < min(first.population, size - second.size):
        first = side(0, size - second.size)
    return [first, second]


def _traces(project: ProjectFolder, asked: Question, table: str) -> Iterator[Trace]:
    return map(as_trace, project.store.stream(f"SELECT {_columns(project, asked)} FROM {table}"))


def _columns(project: ProjectFolder, asked: Question) -> str:
    content = "content" if needs_messages(project, asked) else "NULL"
    return f"trace_id, fields, group_id, time, source_file, {content} AS content"


def _chosen(
    project: ProjectFolder,
    asked: Question,
    tables: Sequence[str],
    size: int,
    scratch: Path,
    notes: tuple[str, ...] = (),
) -> tuple[list[DrawnSample], _Surplus]:
    """From tables that hold every trace of each side."""
    sides = [_members(project, asked, *side) for side in zip(tables, asked.values, strict=True)]
    if not all(sides) or not asked.names_two_values:
        refuse_sides(project, asked, _traces(project, asked, tables[0]), "trace")
        raise BadInput(f"No trace of one of the sides meets --where {asked.where!r}.")
    surplus = _Surplus()
    if asked.pair_on:
        kept, populations, surplus = _in_pairs(asked, sides, size)
    else:
        populations = [len(side) for side in sides]
        kept = [
            side if _is_labelled(side) else side[: max(1, size // 2, size - len(other))]
            for side, other in zip(sides, sides[::-1], strict=True)
        ]
    scratch.mkdir(exist_ok=True)
    drawn = []
    for at, (table, rows) in enumerate(zip(tables, kept, strict=True)):
        count = project.store.copy_to(
            scratch / f"side{at}",
            f"FROM {table} WHERE trace_id IN (SELECT unnest($ids::JSON::VARCHAR[]))",
            ids=orjson.dumps([one.trace_id for one in rows]).decode(),
        )
        drawn.append(DrawnSample(scratch / f"side{at}", count, populations[at], notes * (not at)))
    return drawn, surplus


def _members(project: ProjectFolder, asked: Question, table: str, value: str | None) -> list[_Row]:
    """In random order."""
    condition, found = asked.condition(project, value), []
    for row in project.store.stream(
        f"""SELECT {_columns(project, asked)}, {_LABELLED} AS labelled
            FROM {table} ORDER BY md5($seed || trace_id)""",
        mode=project.judge(asked.judge).mode,
        seed=f"sample {project.seed} ",
    ):
        trace = as_trace(row)
        if condition is None or meets(project, trace, condition):
            pair = asked.pair_on and pair_key(trace, asked.pair_on, project.settings.fields)
            found.append(_Row(trace.id, row["labelled"], pair))
    return found


def _is_labelled(rows: Sequence[_Row]) -> bool:
    return sum(one.labelled for one in rows) >= NEARLY_ALL * len(rows)


def _in_pairs(
    asked: Question, sides: Sequence[Sequence[_Row]], size: int
) -> tuple[list[list[_Row]], list[int], _Surplus]:
    """Random inputs that both sides have, with one random trace of each from each side."""
    by_input: list[dict[str | None, list[_Row]]] = [defaultdict(list), defaultdict(list)]
    for inputs, side in zip(by_input, sides, strict=True):
        for one in side:
            inputs[one.pair].append(one)
    blank = [len(inputs.pop(None, ())) for inputs in by_input]
    if not any(by_input):
        raise BadInput(
            f"No trace of either side has a field {asked.pair_on!r}, which --pair-on names. Check "
            "its name, or pair on `input`."
        )
    # The keys are digests, so their order is a random one.
    shared = sorted(filter(None, by_input[0].keys() & by_input[1].keys()))
    if not shared:
        raise BadInput(
            f"No value of {asked.pair_on!r} is on both sides, so there are no pairs. Name the "
            "field that says which input a trace answers, or leave out --pair-on."
        )
    first, second = (
        len(inputs) - len(shared) + n for inputs, n in zip(by_input, blank, strict=True)
    )
    every = [[one for key in shared for one in inputs[key]] for inputs in by_input]
    surplus = _Surplus((first, second), sum(map(len, every)) - 2 * len(shared))
    if all(map(_is_labelled, every)):
        return every, [len(side) for side in every], surplus
    kept = [[inputs[key][0] for key in shared[: max(1, size // 2)]] for inputs in by_input]
    return kept, [len(shared)] * 2, surplus
