"""A source's columns and what they hold, for a person to choose from before an import."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import orjson

from truerate.exchange.import_report import Column, ImportOptions, Value
from truerate.exchange.pmstack_model import find_pmstack
from truerate.exchange.returned_sheets import sheets_in
from truerate.judges import verdict_fields
from truerate.project_folder import ProjectFolder
from truerate.store import parquet_files
from truerate.traces import (
    SCORES,
    Faults,
    LabelWords,
    ReadOptions,
    Redactor,
    Staged,
    UnclearLabel,
    as_text,
    field_at,
    flat_fields,
    id_text,
    number_in,
    open_trace_files,
    parsed_cell,
    plain_name,
    word_of,
)
from truerate.values import PassFail

_HEAD_ROWS = 200
_SAMPLED_ROWS = 1000
_MOST_COLUMNS = 200
# A column with more values than this, or a longer one, holds ratings or no labels.
_MOST_VALUES, _LONGEST_VALUE = 12, 40
_LABEL_NAME = re.compile(r"(human|gold|manual)?(labels?|pass(or)?fail|annotation)|human(verdict)?")
_BESIDE_LABELS = re.compile(r"why|reasons?|notes?|comments?|critique|reviewer|annotator")


class _Tally:
    def __init__(self) -> None:
        self.example, self.is_short = "", True
        # By each value's first spelling. Numbers past the most that are listed count under "".
        self._numbers: Counter[str] = Counter()
        self._words: Counter[str] = Counter()
        self._spelled: dict[str, str] = {}

    def add(self, value: Any) -> None:
        value = parsed_cell(value) if self.is_short else value
        for item in value if isinstance(value, list) else [value]:
            self.example = self.example or as_text(item).strip()
            text = id_text(item) or ""
            self.is_short &= not isinstance(item, dict | list) and len(text) <= _LONGEST_VALUE
            if text and self.is_short:
                counts = self._words if number_in(item) is None else self._numbers
                is_full = len(counts) > _MOST_VALUES
                counts["" if is_full else self._spelled.setdefault(word_of(item), text)] += 1
                self.is_short = len(self._words) <= _MOST_VALUES

    def column(
        self, name: str, modes: Collection[str], label_words: Collection[str], redactor: Redactor
    ) -> Column:
        # A few cells of N/A do not make ratings anything else.
        is_numbers = self.is_short and self._numbers.total() > self._words.total()
        all_numbers = len(self._numbers) <= _MOST_VALUES
        counts = self._words + self._numbers if all_numbers else self._words
        values = tuple(
            Value(text=text, rows=rows, means=_meaning(text), is_number=text in self._numbers)
            for text, rows in sorted(counts.items())
            if self.is_short and (all_numbers or is_numbers)
        )
        words = re.sub(r"\W", "", plain_name(name.rpartition(".")[2]))
        is_named = bool(_LABEL_NAME.fullmatch(words)) or plain_name(name) in map(plain_name, modes)
        is_named &= bool(values) or is_numbers
        said = sum(one.rows for one in values if one.means or word_of(one.text) in label_words)
        return Column(
            name=name,
            example=redactor.text(self.example[:2000])[:120],
            values=values,
            is_numbers=is_numbers,
            named_as_labels=is_named,
            looks_like_labels=is_named or 2 * said > (self._words + self._numbers).total(),
        )


def columns_of(project: ProjectFolder, source: str) -> tuple[Column, ...]:
    """Empty for a reviewer's sheet and a pmstack project, which say themselves what is where."""
    with project.store.scratch() as scratch:
        if find_pmstack(source) or sheets_in(source, ImportOptions(skip_bad=True), scratch):
            return ()
        options = ReadOptions(saved=project.settings.fields)
        files = open_trace_files(source, options, scratch, Faults(skip_bad=True))
        return _columns_in(project, ((row for _, row in file.rows()) for file in files))


def kept_columns(project: ProjectFolder, staged: Staged) -> tuple[Column, ...]:
    """The fields that stay with the traces. A second reviewer may have filled any of the rows."""
    rows = project.store.tuples(
        f"SELECT fields FROM {parquet_files([staged.path])} "
        f"ORDER BY hash(trace_id) LIMIT {_SAMPLED_ROWS}"
    )
    each_as_head = (iter([orjson.loads(fields)]) for (fields,) in rows)
    return _columns_in(project, each_as_head, staged.label_words)


def _columns_in(
    project: ProjectFolder,
    files: Iterable[Iterator[Mapping[str, Any]]],
    label_words: Collection[str] = (),
) -> tuple[Column, ...]:
    """Each file's first rows name the columns. A recorded judge's are left out."""
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    scored: dict[str, None] = {}

    def add_scores(row: Mapping[str, Any]) -> None:
        for score in row.get(SCORES) or ():
            scored[str(score.name)] = None
            tallies[str(score.name)].add(score.value)

    for rows in files:
        for row in islice(rows, _HEAD_ROWS):
            add_scores(row)
            own = {name: value for name, value in row.items() if not name.startswith("\0")}
            inner = [pair for pair in flat_fields(own) if pair[0] not in own]
            for name, value in (*own.items(), *inner):
                if name in tallies or len(tallies) < _MOST_COLUMNS:
                    tallies[name].add(value)
        # A rare value, such as one `unsure`, can be anywhere.
        for row in rows:
            add_scores(row)
            for name, tally in tallies.items():
                if tally.is_short and name not in scored:
                    tally.add(row[name] if name in row else field_at(row, name))
    hidden = set(map(plain_name, verdict_fields(project)))
    # Names such as `label` are hidden beside any verdict, and may well be people's.
    hidden -= {name for name in hidden if _LABEL_NAME.fullmatch(name) or is_beside_labels(name)}
    redactor, modes = Redactor(project.settings.project.redact), project.settings.modes
    columns = (
        tally.column(name, modes, label_words, redactor)
        for name, tally in tallies.items()
        if plain_name(name) not in hidden
    )
    return tuple(
        one.model_copy(
            update={"looks_like_labels": one.looks_like_labels or one.name in scored}
            | ({"example": ""} if _holds_one_of(one.name, hidden) else {})
        )
        for one in columns
    )


def is_beside_labels(name: str) -> bool:
    """A reviewer's reason or name, which gives the label away as surely as the label does."""
    return bool(_BESIDE_LABELS.fullmatch(plain_name(name)))


def _holds_one_of(name: str, inner: Collection[str]) -> bool:
    return any(one.startswith(f"{plain_name(name)}.") for one in inner)


def _meaning(text: str) -> PassFail | None:
    with suppress(UnclearLabel):
        return LabelWords().read(text)
    return None
