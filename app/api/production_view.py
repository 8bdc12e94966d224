"""One judge's rates, alerts, audits and flagged traces, as pages show them."""

from datetime import datetime

from truerate.app.api.slices import Slices, fields_in, slices_of_run
from truerate.audits import Audit, AuditResult, latest_audit
from truerate.errors import BadInput, Refused
from truerate.estimates import (
    Estimate,
    Flagged,
    FlaggedList,
    TrafficRate,
    audit_errors,
    estimate_with_id,
    estimates_of,
    fields_of_sample,
    final_test_for_estimate,
    of_newest_traffic,
    period_of,
    slice_notes,
    traffic_rates,
)
from truerate.judges import current_version, stored_version
from truerate.monitors import Alert, alerts_of
from truerate.project_folder import ProjectFolder
from truerate.reports import Concern, Trend, WeeklyQueue, alert_concern, trends_of, weekly_queues
from truerate.steps import Line


class ProductionView:
    def __init__(self, project: ProjectFolder, name: str | None) -> None:
        self._project, self.name = project, project.judge_name(name)
        self.mode = project.judge(self.name).mode

    def obstacle_to_estimate(self) -> Refused | None:
        try:
            version = current_version(self._project, self.name)
            final_test_for_estimate(self._project, self.name, version)
        except Refused as refusal:
            return refusal
        return None

    def rates(self) -> list[TrafficRate]:
        """One for each file or window, oldest first."""
        return traffic_rates(self._project, self.name)

    def estimate(self, estimate_id: str) -> Estimate:
        return estimate_with_id(self._project, self.name, estimate_id)

    def audit_of(self, estimate: Estimate) -> AuditResult | None:
        return latest_audit(self._project, self.name, run_id=estimate.run_id)

    def definition_behind(self, made: Estimate | Audit) -> str:
        return stored_version(self._project, made.fingerprint).definition

    def period_of(self, made: Estimate | Audit) -> tuple[datetime, datetime] | None:
        """When its traffic happened. None where the traces have no times."""
        return period_of(self._project, made.sample_id)

    def trends(self) -> list[Trend]:
        return trends_of(self._project, self.name)

    def alerts(self) -> list[Alert]:
        """Newest first."""
        return alerts_of(self._project, self.name)

    def concern(self, alert: Alert) -> Concern:
        """The alert, with the way to its traces."""
        return alert_concern(self._project, alert)

    def weekly_queues(self) -> list[WeeklyQueue]:
        return weekly_queues(self._project, self.name)

    def sample_fields(self) -> list[str]:
        """Fields of the newest judged sample by which it could be split."""
        newest = self._newest_sample()
        return fields_of_sample(self._project, newest.sample_id) if newest else []

    def slice_newest_sample(self, by: str) -> Slices:
        """It calls no model."""
        if (newest := self._newest_sample()) is None:
            raise BadInput(f"{self.name} has judged no sample yet. Choose a file of traces.")
        return slices_of_run(self._project, self.name, newest, fields_in(by))

    def slice_notes(self, table: Slices) -> list[Line]:
        return list(slice_notes(self._project, table))

    def _newest_sample(self) -> Estimate | Audit | None:
        estimate = of_newest_traffic(self._project, estimates_of(self._project, self.name))
        audited = None if estimate else latest_audit(self._project, self.name)
        return audited.audit if audited else estimate

    def flagged(self, estimate_id: str, where: str | None = None) -> FlaggedList:
        return FlaggedList(self._project, self.estimate(estimate_id), where)

    def audit_errors(self, limit: int) -> list[Flagged]:
        return audit_errors(self._project, self.name, limit)
