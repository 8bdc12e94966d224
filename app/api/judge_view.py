"""One judge in detail: what pages show and edit, beyond what the commands give."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from truerate.app.api.base import ProjectBase
from truerate.app.api.production_view import ProductionView
from truerate.app.api.splits import named_mode
from truerate.errors import BadInput
from truerate.judges import JudgeForm, ShownFields, current_version, fields_to_show, missing_field
from truerate.labels import (
    Label,
    LabelProgress,
    label_progress,
    labels_that_count,
    load_members,
    relabels_of,
    state_of_test_set,
)
from truerate.reports import (
    AnyFailureRow,
    JudgeRow,
    JudgeStatus,
    JudgeTable,
    any_failure_row,
    judge_status,
    judge_table,
    rows_of,
)
from truerate.settings import Settings
from truerate.steps import Advice
from truerate.validation import (
    Cause,
    ChangesSinceTest,
    Comparison,
    Disagreement,
    FinalOffer,
    FinalTest,
    NextMove,
    Round,
    as_of_today,
    causes_of,
    changes_since_test,
    chosen_round,
    compare_rounds,
    final_offer,
    find_disagreements,
    finished_test,
    judged_traces,
    next_move,
    refuse_unless_offered,
    remedy,
    round_of_version,
    rounds_as_of_today,
    rounds_of,
    validation_of,
)


@dataclass(frozen=True)
class Review:
    """Where the judge and the reviewers differ, in one round or in the final test."""

    # None before the first round.
    measured: Round | FinalTest | None
    # Then the relabelled traces, whether or not they still differ, so that each can be reopened.
    found: list[Disagreement]
    # By trace id, where somebody has given one.
    causes: dict[str, Cause]
    relabels: dict[str, list[Label]]


class JudgeView(ProductionView):
    """It keeps the settings as they were when it was made, so take a new one after an edit."""

    def form(self) -> JudgeForm:
        """The prompt and settings, to edit and `save`. It opens even for a broken judge."""
        return JudgeForm.of(self._project, self.name)

    def save(self, form: JudgeForm) -> None:
        form.save(self._project, self.name)

    def missing_verdicts(self) -> str | None:
        """Says so if the judge reads its verdicts from a field that no trace has."""
        field = self._project.judge(self.name).verdict_field
        return missing_field(self._project, [field] if field else [])

    def status(self) -> JudgeStatus:
        return judge_status(self._project, self.name)

    def is_broken(self) -> bool:
        """Whether its prompt and settings make no judge."""
        try:
            current_version(self._project, self.name)
        except BadInput:
            return True
        return False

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
        """As recorded."""
        return rounds_of(self._project, self.name)

    def rounds_today(self) -> list[Round]:
        """With the newest ones' verdicts against today's labels."""
        return rounds_as_of_today(self._project, self.rounds())

    def round_of_this_version(self) -> Round | None:
        """Against today's labels."""
        version = current_version(self._project, self.name)
        tuned = round_of_version(self._project, self.mode, version.fingerprint)
        return tuned and as_of_today(self._project, tuned)

    def next_move(self, tuned: Round) -> NextMove:
        return next_move(self._project, tuned)

    def compare_rounds(self, first: int, second: int) -> Comparison:
        before, after = (chosen_round(self._project, self.name, one) for one in (first, second))
        return compare_rounds(self._project, before, after)

    def review(self, round: int | None = None, test: bool = False) -> Review:
        """Of the latest round, unless another or the final test is named."""
        project, judge = self._project, self.name
        if not (test or self.rounds()):
            return Review(None, [], {}, {})
        measured = finished_test(project, judge) if test else chosen_round(project, judge, round)
        relabels = relabels_of(project, self.mode)
        found = find_disagreements(project, measured)
        relabelled = judged_traces(project, measured, relabels)
        found = [one for one in found if one.trace.id not in relabels]
        return Review(measured, [*found, *relabelled], causes_of(project, judge), relabels)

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

    def move_cut_off(self, value: str) -> None:
        self.save(self.form().model_copy(update={"cut_off": value}))

    def changes_since_test(self) -> ChangesSinceTest | None:
        return changes_since_test(self._project, self.name)


class ViewMethods(ProjectBase):
    @property
    def settings(self) -> Settings:
        """What truerate.toml says now."""
        return self._open().settings

    def view(self, judge: str | None = None) -> JudgeView:
        return JudgeView(self._open(), judge)

    def overview(self) -> list[JudgeRow]:
        """A row for each judge, working or not, with the most urgent first."""
        project = self._open()
        return rows_of(project, project.settings.judges)

    def any_failure(self) -> AnyFailureRow | None:
        """The audited share of traces with any failure mode, or the way to it."""
        return any_failure_row(self._open())

    def judge_table(self, mode: str) -> JudgeTable:
        """As `compare` with `all`, from the rounds that there are. It runs nothing."""
        project = self._open()
        return judge_table(project, named_mode(project, mode))

    def count_traces(self) -> int:
        return int(self._open().store.value("SELECT count(*) FROM {stored.traces}"))

    def scratch(self) -> AbstractContextManager[Path]:
        """A folder for a copy of traces, inside the data folder. It goes when the block ends."""
        return self._open().store.scratch()
