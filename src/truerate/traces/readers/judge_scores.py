"""Scores that judges left in a platform's export. They become fields, and people's stay labels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from truerate.traces.platforms.base import Score
from truerate.traces.platforms.steps import STEP_IDS
from truerate.traces.readers.field_names import Record, id_text
from truerate.traces.readers.layout import SCORES
from truerate.traces.readers.times import AmbiguousDate, read_time

SCORE_FIELD = "scores"


class JudgeScores:
    """Holds the scores that an export keeps in rows of their own, until their traces are read."""

    def __init__(self) -> None:
        # A trace's id, or the id of one of its steps -> its scores.
        self._loose: defaultdict[str, list[Score]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._loose)

    def gather(self, row: Record) -> None:
        if target := id_text(row.get("trace_id")):
            for score in row[SCORES]:
                if score.by_judge:
                    self._loose[target].append(score)

    def with_fields(self, row: Record) -> Record | None:
        """The row with its judges' scores under `scores`. None if it was only such a score."""
        people = [score for score in row[SCORES] if not score.by_judge]
        if row.keys() == {"trace_id", SCORES}:
            return row | {SCORES: people} if people else None
        own = [score for score in row[SCORES] if score.by_judge]
        return row | self.fields_for(id_text(row.get("id")), row, own) | {SCORES: people}

    def fields_for(
        self, trace_id: str | None, fields: Mapping[str, Any], own: Iterable[Score] = ()
    ) -> Record:
        """Of several scores with one name, the latest stands."""
        targets = (*(fields.get(STEP_IDS) or ()), trace_id or "")
        loose = (score for target in targets for score in self._loose.get(target, ()))
        latest = {score.name: score for score in sorted((*own, *loose), key=_when)}
        named = {
            f"{name}{suffix}": value
            for name, score in latest.items()
            for suffix, value in (
                ("", score.label if score.value is None else score.value),
                ("_label", None if score.value is None else score.label),
                ("_explanation", score.reason),
            )
            if value not in (None, "")
        }
        return {SCORE_FIELD: named} if named else {}


def _when(score: Score) -> datetime:
    with suppress(AmbiguousDate):
        return read_time(score.time) or datetime.min
    return datetime.min
