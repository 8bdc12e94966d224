"""Audits of any failure mode. Each is made of an ordinary audit for each mode."""

from datetime import datetime

from truerate.audits.tables import Said
from truerate.store import Table
from truerate.values import Frozen


class AnyAudit(Frozen):
    audit_id: str
    sample_id: str
    # For each failure mode: its name, the judge that sorted the sample, and its own audit.
    modes: tuple[str, ...]
    judges: tuple[str, ...]
    audit_ids: tuple[str, ...]
    # A stratum counts as flagged if any judge flagged its traces.
    stratum_verdicts: tuple[Said, ...]
    stratum_sizes: tuple[int, ...]
    # The drawn traces, by their ids in the sample and in the order of labelling, and their strata.
    sample_trace_ids: tuple[str, ...]
    strata: tuple[int, ...]
    drawn_at: datetime


ANY_AUDITS = Table("any_audits", AnyAudit, key=("audit_id",))
