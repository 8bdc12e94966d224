"""The slices of a judged sample, of a monitor's last four weeks, and of a tuning round."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime

from truerate.audits import AuditResult, weekly_by_part, weekly_labels
from truerate.errors import BadInput
from truerate.estimates.correction import why_unusable
from truerate.estimates.part_rates import PartRate, counts_of, rates_of_parts, two_numbers_of
from truerate.estimates.slices import Slice, SliceTable, as_slices
from truerate.judges import Run, stored_version
from truerate.project_folder import ProjectFolder
from truerate.samples import (
    SAMPLES,
    Counts,
    JudgedRows,
    JudgedSamples,
    Slicing,
    judged_rows,
    meeting,
    require_fields_in,
    whole_counts_by_slice,
)
from truerate.stats import FOUR_WEEKS, WEEK
from truerate.traces import FEWEST_LABELLED, OTHER
from truerate.validation import (
    FinalTest,
    Round,
    measure_agreement,
    tuned_traces,
    validation_of,
)
from truerate.values import PassFail

_WINDOWS = """
    SELECT sample_id, run_id, window_start, window_end FROM {_current_windows}
    WHERE monitor = $monitor AND judge = $judge AND run_id NOTNULL
    QUALIFY fingerprint = arg_max(fingerprint, window_end) OVER ()
    ORDER BY window_end DESC, window_start"""


def slices_of_sample(
    project: ProjectFolder, judge: str, sample_id: str, run_id: str, by: tuple[str, ...]
) -> SliceTable:
    judged = _with_runs(project, [(sample_id, run_id)])
    return _table(project, judge, judged, by, None)


def slices_of_monitor(
    project: ProjectFolder, judge: str, monitor: str, by: tuple[str, ...]
) -> SliceTable | None:
    """Over the weeks of the monitor's headline, as far as its newest version judged them."""
    windows = project.store.tuples(_WINDOWS, monitor=monitor, judge=judge)
    if not windows:
        return None
    weekly, until = weekly_labels(project, monitor, judge), windows[0][3]
    # Labels come a few days after their traffic, so the period may end where they do.
    if weekly and weekly.period.labelled and until - weekly.period.span.until < WEEK:
        until = max(weekly.period.span.until, windows[-1][3])
    kept, reached = [], until
    for sample_id, run_id, start, end in windows:
        # Windows can overlap, and no trace may count twice.
        if until - FOUR_WEEKS < end <= reached:
            kept.append((sample_id, run_id))
            reached = start
    return _table(project, judge, _with_runs(project, kept[::-1]), by, monitor)


def measured_in_round(project: ProjectFolder, tuned: Round, where: str) -> Round:
    """The round with the numbers of only those traces that meet the condition."""
    meets = meeting(project, where, lambda _: True)
    found = [judged for trace, judged in tuned_traces(project, tuned) if meets(trace)]
    if not {one.label for one in found} >= set(PassFail):
        raise BadInput(
            f"Of this round's traces, {len(found):,} meet --where {where!r}. The two numbers need "
            "both fail and pass labels among them. Check its fields and values: capitals count."
        )
    apart = {name: 0 for name in Round.model_fields if name.startswith("apart_")}
    return tuned.model_copy(update=vars(measure_agreement(found)) | apart)


def slices_of_round(
    project: ProjectFolder, tuned: Round, by: tuple[str, ...], where: str | None = None
) -> tuple[Slice, ...]:
    """Tuning traces alone. They are no random sample of anything, so they give no rate."""
    meets = meeting(project, where, lambda _: True)
    measured = [pair for pair in tuned_traces(project, tuned) if meets(pair[0])]
    traces = [trace for trace, _ in measured]
    require_fields_in(project, traces, by, "--by", "tuning")
    slicing, parts = Slicing.of(project, by, traces, FEWEST_LABELLED), defaultdict(list)
    for trace, judged in measured:
        parts[slicing(trace)].append(judged)
    found: dict[Hashable, PartRate] = {
        key: PartRate(
            len(own),
            counts_of(one.verdict for one in own),
            None,
            basis="tuning",
            labels=len(own),
            **two_numbers_of(measure_agreement(own)),
        )
        for key, own in parts.items()
    }
    return as_slices(by, slicing.keys, slicing.folded, found)


def _with_runs(project: ProjectFolder, ids: Sequence[tuple[str, str]]) -> JudgedSamples:
    samples = {one.sample_id: one for one in project.store.find(SAMPLES)}
    query = "FROM {stored.runs} WHERE run_id IN (SELECT unnest($ids::VARCHAR[]))"
    runs = {one.run_id: one for one in project.store.rows(Run, query, ids=[run for _, run in ids])}
    return [(samples[sample_id], runs[run_id]) for sample_id, run_id in ids]


def _table(
    project: ProjectFolder,
    judge: str,
    samples: JudgedSamples,
    by: tuple[str, ...],
    monitor: str | None,
) -> SliceTable:
    judged, (sample, run) = judged_rows(project, samples, by), samples[-1]
    slicing = Slicing.of(project, by, (row.trace for row in judged.rows))
    labelled: dict[Hashable, tuple[AuditResult, float]] = {}
    if monitor and (weekly := weekly_labels(project, monitor, judge)):
        labelled = weekly_by_part(project, weekly, judged, slicing)
    parts = rates_of_parts(
        project,
        judge,
        _test_behind(project, judge, run),
        judged,
        slicing,
        whole=_whole_counts(project, judged, slicing),
        weekly=labelled,
    )
    since: datetime | None = samples[0][0].window_start
    return SliceTable(
        judge=judge,
        by=by,
        slices=as_slices(by, [*slicing.named, OTHER], max(slicing.folded, 1), parts),
        fingerprint=run.fingerprint,
        sample_id=None if monitor else sample.sample_id,
        run_id=None if monitor else run.run_id,
        monitor=monitor,
        source=sample.source,
        condition=sample.condition,
        since=since,
        until=sample.window_end,
        unplaced=round(judged.unplaced),
    )


def _test_behind(project: ProjectFolder, judge: str, run: Run) -> FinalTest | None:
    test = validation_of(project, judge, stored_version(project, run.fingerprint)).current_test
    if test is None or why_unusable(test):
        return None
    same_model = not test.reported_models or {*run.reported_models} <= {*test.reported_models}
    return test if same_model else None


def _whole_counts(
    project: ProjectFolder, judged: JudgedRows, slicing: Slicing
) -> dict[Hashable, Counts] | None:
    """Where a recorded judge's verdicts were counted on more rows than were stored."""
    if not stored_version(project, judged.samples[-1][1].fingerprint).is_recorded:
        return None
    if all(one.size + one.left_out == one.population_size for one, _ in judged.samples):
        return None
    said = Counter(
        (row.sample_id, slicing(row.trace), row.verdict) for row in judged.rows if not row.sealed
    )
    found = defaultdict(list)
    for sample, run in judged.samples:
        own = {}
        for key in slicing.keys:
            passed, flagged, blank = (
                said[sample.sample_id, key, one] for one in (PassFail.PASS, PassFail.FAIL, None)
            )
            own[key] = Counts(passed + flagged + blank, flagged, blank)
        whole: dict[Hashable, Counts] | None = {**own}  # type: ignore[dict-item]
        if sample.size + sample.left_out < sample.population_size:
            sizes = {key: counts.traces for key, counts in own.items() if key != OTHER}
            whole = whole_counts_by_slice(project, sample, run, slicing.fields, sizes)
        if whole is None:
            return None
        for part, counts in whole.items():
            found[part].append(counts)
    return {part: Counts(*map(sum, zip(*held, strict=True))) for part, held in found.items()}
