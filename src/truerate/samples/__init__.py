"""Random samples of traces: drawing, storing and judging them."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.samples.candidates import candidate_samples
    from truerate.samples.census import count_source, count_unlabelled, size_to_keep
    from truerate.samples.census_counts import Counts, whole_counts, whole_counts_by_slice
    from truerate.samples.drawing import (
        check_source,
        judge_sample,
        read_options,
        sample_windows,
        store_production_sample,
    )
    from truerate.samples.groups import (
        sample_design_effect,
        sample_group_names,
        sample_groups,
        typical_group_size,
    )
    from truerate.samples.parts import (
        as_stored,
        condition_in,
        samples_meeting,
        traces_meeting,
        unlabelled_pool,
    )
    from truerate.samples.rows import (
        JudgedRow,
        JudgedRows,
        JudgedSamples,
        groups_among,
        judged_rows,
    )
    from truerate.samples.sealed_traces import (
        audited_in_full,
        likely_failures,
        sealed_part,
        sealed_stratum,
    )
    from truerate.samples.slicing import (
        PartOf,
        Slicing,
        fields_of_samples,
        meeting,
        require_fields,
        require_fields_in,
        unheld_fields,
    )
    from truerate.samples.tables import (
        DEFAULT_SAMPLE_SIZE,
        SAMPLED_TRACES,
        SAMPLES,
        Population,
        Sample,
    )
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
