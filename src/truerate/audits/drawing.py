"""Choosing a judged sample, and drawing an audit from it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from truerate import sql
from truerate.audits.tables import (
    AUDIT_SOURCE,
    AUDITS,
    DEFAULT_LABELS,
    DRAWS,
    Audit,
    Draw,
    Said,
    Signal,
)
from truerate.errors import BadInput, Refused
from truerate.judges import JudgeVersion, Run, find_run
from truerate.project_folder import ProjectFolder
from truerate.samples import (
    SAMPLES,
    Sample,
    Slicing,
    as_stored,
    judged_rows,
    sample_design_effect,
    sample_group_names,
    sample_groups,
    typical_group_size,
)
from truerate.stats import (
    Design,
    Signals,
    VerdictClass,
    design_audit,
    design_by_slice,
    labels_for_slices,
)
from truerate.steps import step
from truerate.traces import TRACES
from truerate.values import PassFail, digest, now
from truerate.watching import watcher

FEWEST_LABELS = 10
SIDES = {
    PassFail.PASS: VerdictClass.PASSED,
    None: VerdictClass.NO_VERDICT,
    PassFail.FAIL: VerdictClass.FLAGGED,
}


def latest_judged_sample(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    where: str | None = None,
    by: Sequence[str] = (),
) -> tuple[Sample, Run]:
    found = project.store.tuples(
        sql.query("latest_sample"),
        judge=judge,
        fingerprint=version.fingerprint,
        condition=as_stored(where),
        sliced_by=list(by),
    )
    run = find_run(project, found[0][0]) if found else None
    if run is None:
        part = f" where {where}" if where else ""
        raise Refused(
            "no_sample",
            f"This version of {judge} has judged no sample{part} to draw from. Give it "
            f"production traces.",
            step("audit", judge=judge, traces="FILE", where=where, by=",".join(by) or None),
        )
    return project.store.find(SAMPLES, sample_id=found[0][1])[0], run


def check_budget(labels: int | None) -> None:
    if labels is not None and labels < FEWEST_LABELS:
        raise BadInput(f"An audit takes {FEWEST_LABELS} labels or more, not {labels}.")


def draw_audit(
    project: ProjectFolder,
    judge: str,
    sample: Sample,
    run: Run,
    labels: int | None,
    by: tuple[str, ...] = (),
) -> Audit:
    """The same run, number of labels and slices give the same audit, stored once."""
    check_budget(labels)
    slice_of = _slice_numbers(project, sample, run, by) if by else {}
    labels = labels or max(DEFAULT_LABELS, labels_for_slices(Counter(slice_of.values()).values()))
    store, audit_id = project.store, digest("audit", run.run_id, min(labels, run.traces), *by)
    with store.lock():
        if stored := store.find(AUDITS, audit_id=audit_id):
            watcher().note(
                f"Nothing new was drawn: this sample has had an audit of {stored[0].drawn:,} "
                f"traces since {stored[0].drawn_at:%Y-%m-%d}, and the same number always gives "
                "the same traces. Ask for more labels, or audit other traffic."
            )
            return stored[0]
        rows = store.tuples(
            sql.query("audit_frame"),
            seed=str(project.seed),
            sample_id=sample.sample_id,
            **run.model_dump(include={"mode", "run_id", "fingerprint"}),
        )
        frame = [row for row in rows if row[-1] is None]
        if not frame:
            raise Refused(
                "no_traces",
                "Every trace of this sample has been forgotten or sealed for a test, so none can "
                "be labelled.",
                step("audit", judge=judge, traces="FILE"),
            )
        signals, design = _design(frame, rows[len(frame) :], labels, slice_of)
        # The frame is in random order, so the first traces of a stratum are a random draw of it.
        draws = {
            frame[place][0]: (stratum, count / design.sizes[stratum])
            for stratum, count in enumerate(design.labels)
            for place in np.flatnonzero(design.stratum_of == stratum)[:count]
        }
        audit = new_audit(
            project,
            judge,
            sample,
            run,
            audit_id=audit_id,
            drawn=len(draws),
            signals=signals,
            sliced_by=by,
            stratum_verdicts=tuple(Said[side.name] for side in design.sides),
            stratum_sizes=design.sizes,
        )
        store_audit(project, audit, draws)
    return audit


def new_audit(project: ProjectFolder, judge: str, sample: Sample, run: Run, **own: Any) -> Audit:
    groups = sample_groups(project, sample, run)
    return Audit(
        judge=judge,
        design_effect=sample_design_effect(groups),
        group_size=typical_group_size(groups),
        drawn_at=now(),
        **run.model_dump(include={"mode", "fingerprint", "reported_models", "run_id"}),
        **sample.model_dump(
            include={"sample_id", "population", "source", "condition", "window_end"}
        ),
        **own,
    )


def _slice_numbers(
    project: ProjectFolder, sample: Sample, run: Run, by: tuple[str, ...]
) -> dict[str, int]:
    """For each trace, the place of its slice in the table that will show them."""
    traces = [row.trace for row in judged_rows(project, [(sample, run)], by).rows]
    slicing = Slicing.of(project, by, traces)
    places = {key: place for place, key in enumerate(slicing.keys)}
    return {trace.id: places[slicing(trace)] for trace in traces}


def _design(
    frame: Sequence[tuple[Any, ...]],
    known: Sequence[tuple[Any, ...]],
    labels: int,
    slice_of: Mapping[str, int],
) -> tuple[tuple[Signal, ...], Design]:
    trace_ids, verdicts, confidence, votes, given = zip(*frame, *known, strict=True)
    sides, size = np.array([SIDES[verdict] for verdict in verdicts]), len(frame)
    failed = np.array([label == PassFail.FAIL for label in given[size:]], dtype=bool)
    if slice_of:
        numbers = np.array([slice_of[one] for one in trace_ids[:size]])
        return (), design_by_slice(numbers, sides[:size], sides[size:], failed, labels)
    graded = {
        signal: values
        for signal, values in (
            (Signal.CONFIDENCE, np.array(confidence, dtype=float)),
            (Signal.VOTES, np.array(votes, dtype=float)),
        )
        if not np.isnan(values[:size]).all()
    }
    # A confidence lies in 0 to 1, so beside votes it only orders traces with the same votes.
    suspicion = np.sum(list(graded.values()), axis=0) if graded else np.full(len(sides), np.nan)
    design = design_audit(
        Signals(sides[:size], suspicion[:size]),
        Signals(sides[size:], suspicion[size:]),
        failed,
        labels,
    )
    return tuple(graded) if len(design.sides) > len(set(design.sides)) else (), design


def store_audit(
    project: ProjectFolder,
    audit: Audit,
    draws: dict[str, tuple[int, float]],
    positions: Mapping[str, int] | None = None,
) -> None:
    """`draws` holds the stratum and the chance of each drawn trace, by its id in the sample.

    `positions` gives the order of labelling, where that is not to be a shuffle of these alone.
    """
    if draws:
        _store_draws(project, audit, draws, positions or {})
    project.store.append(AUDITS, [audit])


def _store_draws(
    project: ProjectFolder,
    audit: Audit,
    draws: dict[str, tuple[int, float]],
    positions: Mapping[str, int],
) -> None:
    store, traces = project.store, sql.query("audit_traces")
    turns = {one: digest(project.seed, "audit order", audit.sample_id, one) for one in draws}
    drawn = {"sample_id": audit.sample_id, "ids": list(draws)}
    found = store.tuples(
        f"""SELECT sample_trace_id, trace_id, content_hash,
                   trace_id IN (SELECT trace_id FROM {{current_labels}} WHERE mode = $mode)
            FROM ({traces})""",
        mode=audit.mode,
        **drawn,
    )
    found.sort(key=lambda row: turns[row[0]])
    # Labels belong to the project's traces, so the drawn ones join them.
    store.append_query(
        TRACES,
        f"""SELECT *, $source AS source, $at AS imported_at, false AS forgotten, NULL AS id_field
            FROM ({traces}) WHERE trace_id NOT IN (SELECT trace_id FROM {{stored.traces}})""",
        source=f"{AUDIT_SOURCE}{audit.source or ''}",
        at=audit.drawn_at,
        **drawn,
    )
    groups = sample_group_names(project, [audit.sample_id])
    rows = (
        Draw(
            audit_id=audit.audit_id,
            position=positions.get(in_sample, position),
            trace_id=trace_id,
            sample_trace_id=in_sample,
            stratum=draws[in_sample][0],
            chance=draws[in_sample][1],
            labelled_before=labelled,
            group_name=groups.get(content, content),
            turn=turns[in_sample],
        )
        for position, (in_sample, trace_id, content, labelled) in enumerate(found, 1)
    )
    store.append(DRAWS, rows)
