"""Judged production traces for people to read: those flagged, and those that audits found wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import orjson

from truerate import sql
from truerate.estimates.tables import Estimate
from truerate.judges import verdict_fields, without_fields
from truerate.labels import record_shown, shown_content
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace, flat_fields
from truerate.values import PassFail

FEW_VALUES = 8
MOST_VALUES = 30
LONGEST_VALUE = 80
_TEXT = """SELECT trace.*, critique FROM {stored.sampled_traces} AS trace
           JOIN {verdicts} USING (trace_id)
           WHERE sample_id = $sample_id AND run_id = $run_id
             AND trace_id IN (SELECT unnest($ids::VARCHAR[]))"""


@dataclass(frozen=True)
class Flagged:
    trace: Trace
    critique: str | None
    verdict: PassFail | None = PassFail.FAIL
    # The reviewers', where an audit gave one.
    label: PassFail | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Unopened:
    """A flagged trace before its text is read. Knowing this much ends no blindness."""

    trace_id: str
    content_hash: str
    # Each as FIELD=VALUE.
    values: frozenset[str]


class FlaggedList:
    """Those of an estimate's flagged traces that may be shown, perhaps only `where` FIELD=VALUE."""

    def __init__(
        self, project: ProjectFolder, estimate: Estimate, where: str | None = None
    ) -> None:
        self._project, self.estimate = project, estimate
        self._ids = estimate.model_dump(include={"run_id", "sample_id"})
        rows = project.store.tuples(
            sql.query("flagged_traces"), seed=str(project.seed), mode=estimate.mode, **self._ids
        )
        hidden = verdict_fields(project)
        self.every = [Unopened(one, content, _values(held, hidden)) for one, content, held in rows]
        self.matching = [one for one in self.every if not where or where in one.values]

    def filters(self) -> dict[str, list[tuple[str, int]]]:
        """Field -> its commonest values with their counts, where values repeat."""
        return _repeated_values(one.values for one in self.every)

    def unseen(self, limit: int, offset: int = 0) -> int:
        """How many of these `show` would be the first to show."""
        shown = shown_content(self._project, self.estimate.mode)
        return sum(one.content_hash not in shown for one in self.matching[offset : offset + limit])

    def show(self, limit: int, offset: int = 0) -> list[Flagged]:
        """Whoever reads these has seen their verdicts, so their first labels are not blind."""
        wanted = self.matching[offset : offset + limit]
        record_shown(self._project, self.estimate.mode, (one.content_hash for one in wanted))
        ids = [one.trace_id for one in wanted]
        rows = {
            row["trace_id"]: row for row in self._project.store.stream(_TEXT, ids=ids, **self._ids)
        }
        return [
            Flagged(Trace.from_row(rows[one]), rows[one]["critique"]) for one in ids if one in rows
        ]


def audit_errors(project: ProjectFolder, judge: str, limit: int) -> list[Flagged]:
    """They are labelled already, so reading them takes nothing from an audit."""
    return [
        Flagged(Trace.from_row(row), row["critique"], row["verdict"], row["label"], row["reason"])
        for row in project.store.stream(sql.query("audit_errors"), judge=judge, limit=limit)
    ]


def fields_of_sample(project: ProjectFolder, sample_id: str) -> list[str]:
    """Those whose values repeat, going by its first traces."""
    query = "SELECT fields FROM {stored.sampled_traces} WHERE sample_id = $sample_id LIMIT 300"
    rows, hidden = project.store.tuples(query, sample_id=sample_id), verdict_fields(project)
    return list(_repeated_values(_values(held, hidden) for (held,) in rows))


def _repeated_values(traces: Iterable[frozenset[str]]) -> dict[str, list[tuple[str, int]]]:
    by_field = defaultdict(list)
    for pair, count in Counter(chain.from_iterable(traces)).items():
        name, _, value = pair.partition("=")
        by_field[name].append((value, count))
    return {
        name: sorted(values, key=lambda one: (-one[1], one[0]))[:MOST_VALUES]
        for name, values in sorted(by_field.items())
        if len(values) <= FEW_VALUES or sum(count for _, count in values) >= 2 * len(values)
    }


def _values(fields: str | None, hidden: Sequence[str]) -> frozenset[str]:
    found = flat_fields(without_fields(orjson.loads(fields or "{}"), hidden))
    return frozenset(f"{name}={value}" for name, value in found if len(str(value)) <= LONGEST_VALUE)
