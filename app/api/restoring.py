"""The difference from a judge's tested version, and going back to it."""

from collections.abc import Iterator

from truerate.app.api.result import Advised
from truerate.project_folder import ProjectFolder
from truerate.projects import settle_labels
from truerate.reports import judge_status
from truerate.steps import Line, advise, indented, prefixed, step
from truerate.validation import ChangedLabel, ChangesSinceTest, changes_to_restore, restore_tested
from truerate.wording import listed


class Restored(Advised):
    judge: str
    # False on a dry run, and where nothing could be put back.
    restored: bool
    # Each part of the judge that differed -> its lines, with - as tested and + as edited since.
    changes: dict[str, tuple[str, ...]]
    labels: tuple[ChangedLabel, ...]
    also_changes: tuple[str, ...]


def restore_judge(project: ProjectFolder, judge: str, *, dry_run: bool) -> Restored:
    next_step: Line
    if dry_run:
        found = changes_to_restore(project, judge)
        go_back = step("tune", judge=judge, restore=True).to("restore it")
        next_step = (
            found.obstacle.advice if found.obstacle else advise("Nothing is changed yet.", go_back)
        )
    else:
        found, project = restore_tested(project, judge), project.reloaded()
        settle_labels(project, found.test.mode)
    if not (dry_run and (found.can_restore or found.obstacle)):
        next_step = judge_status(project, judge).next_step
    restored = found.can_restore and not dry_run
    return Restored.read_from(
        found,
        judge=judge,
        restored=restored,
        changes={one.name: tuple(map(str, one.lines)) for one in found.parts or ()},
        next_step=next_step,
    ).described([*_describe(judge, found, restored), prefixed("Next: ", next_step)])


def _describe(judge: str, found: ChangesSinceTest, restored: bool) -> Iterator[Line]:
    day = f"{found.test.finished_at:%Y-%m-%d}"
    yield f"{judge} against its final test of {day} (- as tested, + as changed since)"
    if found.parts is None:
        yield "  Today's files make no working judge"
    for part in found.parts or ():
        yield f"  {part.name[0].upper()}{part.name[1:]}"
        yield from indented(indented(map(str, part.lines)))
    for one in found.labels:
        undo = "" if one.can_undo else ". That is no relabel, so restoring leaves it"
        yield f"  The label of {one.trace_id}: - {one.tested}, + {one.now or 'none agreed'}{undo}"
    if found.also_changes:
        yield f"Restoring also changes {listed(found.also_changes)}, which share what changed."
    if restored:
        yield "Restored." + " The `versions` view keeps what was replaced." * bool(found.parts)
