"""What people said of traces, what they had seen, and the split that each trace is in."""

from datetime import datetime
from enum import StrEnum

from truerate.store import Table
from truerate.values import Frozen, PassFail

# The reviewer of an imported label whose file and command name none.
UNNAMED_REVIEWER = "unnamed"


class Picked(StrEnum):
    """How a trace came to be labelled. Audits and suspects are picked because of a verdict."""

    IMPORTED = "imported"
    RANDOM = "random"
    BY_HAND = "by_hand"
    RECHECK = "recheck"
    CONFLICT = "conflict"
    AUDIT = "audit"
    SUSPECT = "suspect"


class NewLabel(Frozen):
    mode: str
    trace_id: str
    label: PassFail
    reviewer: str
    picked: Picked
    reason: str | None = None
    close_call: bool = False
    # A pass that follows from "good overall".
    implied: bool = False
    # It settles a conflict or a re-check: earlier labels of the trace stop counting.
    resolves: bool = False
    verdict_seen: bool = False
    # It goes to tuning, where it would otherwise wait in the reserve.
    for_tuning: bool = False
    # It came from a file, so the same file again must add nothing.
    from_file: bool = False
    # The file's field that held it, so that one column is never two reviewers.
    from_field: str | None = None
    # The import that brought it, by which it can be withdrawn.
    import_id: int | None = None
    audit_id: str | None = None
    labelled_at: datetime | None = None


class Label(NewLabel):
    # Counts up, so the order of labels does not rest on any clock.
    label_id: int
    content_hash: str
    definition_hash: str


class LabelImport(Frozen):
    import_id: int
    # The file's name, without its folder.
    source: str
    imported_at: datetime


class Withdrawal(Frozen):
    label_id: int
    withdrawn_at: datetime


class ShownVerdict(Frozen):
    """A person was shown a verdict on this content."""

    mode: str
    content_hash: str
    seen_at: datetime


class Split(StrEnum):
    EXAMPLES = "examples"
    TUNING = "tuning"
    TEST = "test"
    RESERVE = "reserve"


class Assignment(Frozen):
    mode: str
    trace_id: str
    split: Split
    # The mode's test set when this was written: 1, then one more for each `fresh`.
    test_set: int
    # It was dealt to the examples, and serves in tuning until a judge of the mode shows examples.
    lent: bool = False
    assigned_at: datetime


LABELS = Table("labels", Label, key=("label_id",))
IMPORTS = Table("imports", LabelImport, key=("import_id",))
WITHDRAWALS = Table("withdrawals", Withdrawal, key=("label_id",))
SHOWN_VERDICTS = Table("sightings", ShownVerdict, key=("mode", "content_hash"))
ASSIGNMENTS = Table("assignments", Assignment, key=("mode", "trace_id", "test_set", "lent"))


class Claim(Frozen):
    """A test set, frozen and reserved for one version before the first call."""

    claim_id: str
    mode: str
    test_set: int
    # Null, with the fingerprint, for a test that was spent in another tool.
    judge: str | None
    fingerprint: str | None
    trace_ids: tuple[str, ...] = ()
    labels: tuple[PassFail, ...] = ()
    below_minimum_allowed: bool = False
    claimed_at: datetime


class Release(Frozen):
    claim_id: str
    released_at: datetime


CLAIMS = Table("claims", Claim, key=("claim_id",))
RELEASES = Table("releases", Release, key=("claim_id",))


class SheetRow(Frozen):
    """What the sheet itself must not show, or could not carry through a spreadsheet unharmed."""

    ref: str
    mode: str
    trace_id: str
    reviewer: str
    picked: Picked
    audit_id: str | None
    for_tuning: bool
    definition_hash: str
    written_at: datetime


SHEET_ROWS = Table("sheet_rows", SheetRow, key=("ref",))
