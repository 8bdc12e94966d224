"""One judge in detail: what pages show and edit, beyond what the commands give."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from truerate.app.api.base import ProjectBase
from truerate.errors import BadInput, Refused
from truerate.estimates import (
    ESTIMATES,
    Estimate,
    Flagged,
    estimates_of,
    final_test_for_estimate,
    show_flagged,
)
from truerate.judges import JudgeForm, ShownFields, current_version, fields_to_show
from truerate.labels import (
    LabelProgress,
    label_progress,
    labels_that_count,
    load_members,
    state_of_test_set,
)
from truerate.monitors import Alert, alerts_of
from truerate.project_folder import ProjectFolder
from truerate.reports import JudgeStatus, Trend, judge_status, trends_of
from truerate.settings import Settings
from truerate.steps import Advice
from truerate.validation import (
    Cause,
    Comparison,
    Disagreement,
    FinalOffer,
    FinalTest,
    NextMove,
    Round,
    causes_of,
    chosen_round,
    compare_rounds,
    final_offer,
    find_disagreements,
    finished_test,
    next_move,
    refuse_unless_offered,
    remedy,
    round_of_version,
    rounds_of,
    validation_of,
)


@dataclass(frozen=True)
class Review:
    """Where the judge and the reviewers differ, in one round or in the final test."""

    # None before the first round.
    measured: Round | FinalTest | None
    found: list[Disagreement]
    # By trace id, where somebody has given one.
    causes: dict[str, Cause]


@dataclass(frozen=True)
class FlaggedTraces:
    estimate: Estimate
    shown: list[Flagged]
    total: int


class JudgeView:
    """It keeps the settings as they were when it was made, so take a new one after an edit."""

    def __init__(self, project: ProjectFolder, name: str | None) -> None:
        self._project, self.name = project, project.judge_name(name)
        self.mode = project.judge(self.name).mode

    def form(self) -> JudgeForm:
        """The prompt and settings, to edit and `save`. It opens even for a broken judge."""
        return JudgeForm.of(self._project, self.name)

    def save(self, form: JudgeForm) -> None:
        form.save(self._project, self.name)

    def status(self) -> JudgeStatus:
        return judge_status(self._project, self.name)

    def is_pasted(self) -> bool:
        """Whether its verdicts come by copy and paste."""
        return current_version(self._project, self.name).needs_a_person

    def label_progress(self) -> LabelProgress:
        return label_progress(self._project, self.mode)

    def fields(self) -> ShownFields:
        """The named fields to show beside a trace."""
        return fields_to_show(self._project, self.mode)

    def reviewers_of(self, trace: str) -> list[str]:
        return [one.reviewer for one in labels_that_count(self._project, self.mode, trace)]

    def rounds(self) -> list[Round]:
        return rounds_of(self._project, self.name)

    def round_of_this_version(self) -> Round | None:
        version = current_version(self._project, self.name)
        return round_of_version(self._project, self.mode, version.fingerprint)

    def next_move(self, tuned: Round) -> NextMove:
        return next_move(self._project, tuned)

    def compare_rounds(self, first: int, second: int) -> Comparison:
        before, after = (chosen_round(self._project, self.name, one) for one in (first, second))
        return compare_rounds(self._project, before, after)

    def review(self, round: int | None = None, test: bool = False) -> Review:
        """Of the latest round, unless another or the final test is named."""
        project, judge = self._project, self.name
        if not (test or self.rounds()):
            return Review(None, [], {})
        measured = finished_test(project, judge) if test else chosen_round(project, judge, round)
        return Review(measured, find_disagreements(project, measured), causes_of(project, judge))

    def remedy(self, cause: Cause) -> Advice:
        return remedy(self._project, self.name, cause)

    def final_test(self) -> FinalTest | None:
        version = current_version(self._project, self.name)
        return validation_of(self._project, self.name, version).final_test

    def has_unfinished_test(self) -> bool:
        members = load_members(self._project, self.mode)
        return bool(state_of_test_set(self._project, self.mode, members.test_set).open_claim)

    def final_offer(self, below_minimum: bool = False) -> FinalOffer:
        """What a final test would spend now, or what stands in its way."""
        return final_offer(self._project, self.name, below_minimum)

    def refuse_unless_offered(self, key: str) -> None:
        """Call it just before `final`, when the confirmation was given to an earlier offer."""
        refuse_unless_offered(self._project, self.name, key)

    def obstacle_to_estimate(self) -> Refused | None:
        try:
            version = current_version(self._project, self.name)
            final_test_for_estimate(self._project, self.name, version)
        except Refused as refusal:
            return refusal
        return None

    def estimates(self) -> list[Estimate]:
        """Oldest first."""
        return estimates_of(self._project, self.name)

    def trends(self) -> list[Trend]:
        return trends_of(self._project, self.name)

    def alerts(self) -> list[Alert]:
        """Newest first."""
        return alerts_of(self._project, self.name)

    def flagged(self, estimate_id: str, limit: int, offset: int = 0) -> FlaggedTraces:
        """Whoever reads these has seen their verdicts, so their first labels are not blind."""
        found = self._project.store.find(ESTIMATES, estimate_id=estimate_id, judge=self.name)
        if not found:
            raise BadInput(f"{self.name} has no such estimate.")
        return FlaggedTraces(found[0], *show_flagged(self._project, found[0], limit, offset))


class ViewMethods(ProjectBase):
    @property
    def settings(self) -> Settings:
        """What truerate.toml says now."""
        return self._open().settings

    def view(self, judge: str | None = None) -> JudgeView:
        return JudgeView(self._open(), judge)

    def count_traces(self) -> int:
        return int(self._open().store.value("SELECT count(*) FROM {stored.traces}"))

    def scratch(self) -> AbstractContextManager[Path]:
        """A folder for a copy of traces, inside the data folder. It goes when the block ends."""
        return self._open().store.scratch()
