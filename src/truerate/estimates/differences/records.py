"""Storing comparisons, and reading them back with no call to a model."""

from contextlib import suppress

from truerate.errors import BadInput, Refused
from truerate.estimates.differences.comparing import RateDifference, compare_sides
from truerate.estimates.differences.question import Question, Sides
from truerate.estimates.differences.tables import DIFFERENCE_AUDITS, DIFFERENCES, DifferenceReading
from truerate.project_folder import ProjectFolder
from truerate.values import now

_LATEST = """SELECT body FROM {stored.differences} WHERE judge = $judge
             QUALIFY read_at = max(read_at) OVER (PARTITION BY difference_id)
             ORDER BY compared_at DESC"""
_OF_A_SIDE = ("name", "rate", "low", "high", "basis", "labels")


def record_difference(project: ProjectFolder, sides: Sides) -> RateDifference:
    found = compare_sides(project, sides)
    _store(project, found)
    return found


def differences_of(project: ProjectFolder, judge: str, most: int = 10) -> list[RateDifference]:
    """The newest first. One that has an audit follows its labels, and any other is as it was."""
    return [_with_todays_labels(project, one) for one in _stored(project, judge)[:most]]


def update_differences(project: ProjectFolder) -> None:
    """Call it before reading the `differences` view, so that audited ones have today's labels."""
    if project.store.files(DIFFERENCE_AUDITS):
        for judge in project.settings.judges:
            differences_of(project, judge)


def last_compared(project: ProjectFolder, asked: Question) -> Sides | None:
    """The samples of the file that this question was last asked of, if that was a file."""
    for one in _stored(project, asked.judge):
        if one.sides.question.subject == asked.subject:
            return one.sides if one.sides.source and not one.sides.are_windows else None
    return None


def audited_earlier(project: ProjectFolder, sides: Sides) -> RateDifference | None:
    """The same question's audit, where its windows have moved on since, as those of `7d..` do."""
    if sides.are_windows:
        for one in _stored(project, sides.question.judge):
            if one.drawn and one.sides.question == sides.question:
                shared = {s.start for s in one.sides.after} & {s.start for s in sides.after}
                return one if shared and one.difference_id != sides.difference_id else None
    return None


def audited_in_other_pairs(project: ProjectFolder, found: RateDifference) -> RateDifference | None:
    """The audit of these two sides under another `--pair-on`, or none. Its draws fit only that."""

    def compared(sides: Sides) -> tuple[object, ...]:
        asked = sides.question
        return sides.source, asked.field, {*asked.values}, asked.where

    if found.drawn or found.sides.are_windows:
        return None
    return next(
        (
            one
            for one in _stored(project, found.judge)
            if one.drawn
            and one.sides.question.pair_on != found.sides.question.pair_on
            and compared(one.sides) == compared(found.sides)
        ),
        None,
    )


def _stored(project: ProjectFolder, judge: str) -> list[RateDifference]:
    bodies = project.store.tuples(_LATEST, judge=judge)
    return [RateDifference.model_validate_json(body) for (body,) in bodies]


def _with_todays_labels(project: ProjectFolder, stored: RateDifference) -> RateDifference:
    if stored.drawn:
        # Its traces may have been forgotten since.
        with suppress(BadInput, Refused):
            found = compare_sides(project, stored.sides)
            found = found.model_copy(update={"compared_at": stored.compared_at})
            if found != stored:
                _store(project, found)
            return found
    return stored


def _store(project: ProjectFolder, found: RateDifference) -> None:
    asked, sides = found.sides.question, {"before": found.before, "after": found.after}
    reading = DifferenceReading(
        **found.model_dump(include=set(DifferenceReading.model_fields)),
        **{
            f"{at}_{name}": getattr(side, name) for at, side in sides.items() for name in _OF_A_SIDE
        },
        mode=project.judge(found.judge).mode,
        source=found.sides.source,
        field=asked.field,
        pair_on=asked.pair_on,
        condition=asked.where,
        read_at=now(),
        body=found.model_dump_json(),
    )
    project.store.append(DIFFERENCES, [reading])
