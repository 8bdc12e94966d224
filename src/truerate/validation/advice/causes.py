"""The one cause that a person gives for each disagreement, and its remedy."""

from truerate.errors import BadInput
from truerate.project_folder import ProjectFolder
from truerate.steps import Advice, advise, step
from truerate.validation.advice.disagreements import Disagreement, find_disagreements
from truerate.validation.advice.tables import CAUSES, Cause, RecordedCause
from truerate.validation.tables import FinalTest, Round
from truerate.values import now

CAUSE_MEANINGS = {
    Cause.MISREAD_RULE: "The judge misread the rule",
    Cause.WRONG_LABEL: "The label looks wrong",
    Cause.MISSING_INPUT: "The judge could not see the deciding detail",
    Cause.TWO_PROBLEMS: "The failure mode covers two problems",
    Cause.UNREADABLE: "The reply was unreadable",
}
_WITHOUT_A_PROMPT = {
    Cause.MISREAD_RULE: "Mend the rule in the judge's own code or prompt, or move its cut-off.",
    Cause.MISSING_INPUT: "Give the judge that detail: by `inputs`, or where a recorded one runs.",
    Cause.UNREADABLE: "Have the judge give every trace a score, or one of its verdict words.",
}


def remedy(project: ProjectFolder, judge: str, cause: Cause) -> Advice:
    settings = project.judge(judge)
    if settings.prompt is None and cause in _WITHOUT_A_PROMPT:
        return advise(_WITHOUT_A_PROMPT[cause])
    return {
        Cause.MISREAD_RULE: advise(
            f"Reword the rule in {settings.prompt}, in general words.",
            step("suggest", judge=judge).to("have a model draft it"),
        ),
        Cause.WRONG_LABEL: advise(
            "The reviewer looks again.", step("label", mode=settings.mode, queue="recheck")
        ),
        Cause.MISSING_INPUT: advise(
            f"Add the field that holds it to `inputs` under [judges.{judge}] in truerate.toml."
        ),
        Cause.TWO_PROBLEMS: advise(
            f"Split it. Narrow the definition of {settings.mode}.",
            step("init", mode="ID", definition="TEXT", model=settings.model or "MODEL").to(
                "add the other problem"
            ),
        ),
        Cause.UNREADABLE: advise(
            f"End {settings.prompt} with the exact form of the reply. If replies were cut off, "
            "raise max_tokens in the judge's params."
        ),
    }[cause]


def record_cause(
    project: ProjectFolder,
    judge: str,
    measured: Round | FinalTest,
    trace_id: str,
    cause: Cause,
    reviewer: str,
) -> Disagreement:
    """It replaces any earlier cause for this judge and trace, and changes no label."""
    found = find_disagreements(project, measured, trace_id)
    if not found:
        raise BadInput(
            f"The judge and the reviewer do not disagree on a trace with the id {trace_id!r}.",
            step("disagreements", judge=judge).to("list the disagreements"),
        )
    row = RecordedCause(
        judge=judge,
        mode=measured.mode,
        trace_id=trace_id,
        cause=cause,
        reviewer=reviewer,
        after_label_id=project.store.value("SELECT max(label_id) FROM {stored.labels}"),
        recorded_at=now(),
    )
    project.store.append(CAUSES, [row])
    return found[0]


def causes_of(project: ProjectFolder, judge: str) -> dict[str, Cause]:
    """Trace id -> its latest cause. A cause lasts from round to round."""
    rows = project.store.tuples("SELECT trace_id, cause FROM {causes} WHERE judge = $j", j=judge)
    return {trace_id: Cause(cause) for trace_id, cause in rows}
