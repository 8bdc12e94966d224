"""The one way in to a project."""

from truerate.app.api.audits import AuditMethods
from truerate.app.api.comparisons import ComparisonMethods
from truerate.app.api.differences import DifferenceMethods
from truerate.app.api.disagreements import DisagreementMethods
from truerate.app.api.gating import GateMethods
from truerate.app.api.importing import ImportMethods
from truerate.app.api.judge_view import ViewMethods
from truerate.app.api.labels import LabelMethods
from truerate.app.api.monitors import MonitorMethods
from truerate.app.api.prompts import PromptMethods
from truerate.app.api.queries import QueryMethods
from truerate.app.api.rates import RateMethods
from truerate.app.api.reports import ReportMethods
from truerate.app.api.splits import SplitMethods
from truerate.app.api.suspects import SuspectMethods
from truerate.app.api.team import TeamMethods
from truerate.app.api.traces import TraceMethods
from truerate.app.api.validation import ValidationMethods


class Project(
    ImportMethods,
    TraceMethods,
    LabelMethods,
    TeamMethods,
    SuspectMethods,
    SplitMethods,
    PromptMethods,
    ValidationMethods,
    ComparisonMethods,
    DisagreementMethods,
    DifferenceMethods,
    GateMethods,
    RateMethods,
    AuditMethods,
    MonitorMethods,
    ReportMethods,
    ViewMethods,
    QueryMethods,
):
    """A project's folder. Each command of the command line is a method, with the same options."""
