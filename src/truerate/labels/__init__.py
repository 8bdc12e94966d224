"""What people said of traces: the majority, groups, splits and the queues to label from."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.labels.blindness import record_shown, shown_content
    from truerate.labels.groups import name_groups
    from truerate.labels.leases import leases_of
    from truerate.labels.members import (
        ClassCounts,
        Member,
        Members,
        definition_hash,
        group_names,
        load_members,
        sealed_content,
    )
    from truerate.labels.progress import (
        LABELS_TO_AIM_FOR,
        LABELS_TO_TUNE,
        LabelProgress,
        few_labels_warning,
        label_counts,
        label_progress,
        refuse_empty_tuning_class,
        refuse_unless_ready,
    )
    from truerate.labels.queues import Queue, Queued, queued_traces, way_to_more_labels
    from truerate.labels.recording import (
        good_overall,
        labels_that_count,
        not_yet_imported,
        record_labels,
        withdraw_labels,
    )
    from truerate.labels.relabels import relabels_of, undo_relabels
    from truerate.labels.reserve import (
        FRESH_TRACES,
        TEST_LABELS_A_CLASS,
        fresh_shortfall,
        start_fresh_test,
        way_to_fresh_test,
    )
    from truerate.labels.session import BLIND_QUEUES, LabellingSession, NotAnswerable, Question
    from truerate.labels.splits import (
        adopt_splits,
        assign_splits,
        settle_splits,
        with_splits_assigned,
    )
    from truerate.labels.tables import (
        CLAIMS,
        IMPORTS,
        LABELS,
        RELEASES,
        SHEET_ROWS,
        SHOWN_VERDICTS,
        UNNAMED_REVIEWER,
        Claim,
        Label,
        LabelImport,
        NewLabel,
        Picked,
        Release,
        SheetRow,
        Split,
    )
    from truerate.labels.team import (
        change_team,
        cookie_for,
        invite,
        known_spelling,
        load_team,
        new_token,
        overlap_of,
        reviewer_name,
        revoke,
    )
    from truerate.labels.test_sets import TestSetState, mark_spent_elsewhere, state_of_test_set
    from truerate.labels.used_traces import marks_of_test, tests_run_elsewhere
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
