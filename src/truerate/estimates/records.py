"""The true failure rate of a sample, corrected for the judge's errors."""

from dataclasses import astuple
from typing import Any

from truerate.audits import AuditResult, record_readings
from truerate.errors import BadInput, Refused
from truerate.estimates.correction import (
    Flags,
    too_many_no_verdicts,
    why_unusable,
    with_sealed_part,
    with_unreadable_rows,
)
from truerate.estimates.error_rates import ErrorRates, Traffic, error_rates_for
from truerate.estimates.repeated_traces import corrected_with_repeats, notes_on, repeats_in
from truerate.estimates.tables import BORROWED, ESTIMATES, Estimate
from truerate.judges import JudgeVersion, Run, stored_version
from truerate.project_folder import ProjectFolder
from truerate.samples import (
    Counts,
    Sample,
    sample_design_effect,
    sample_groups,
    sealed_part,
    whole_counts,
)
from truerate.steps import Advice, advise, step
from truerate.validation import FinalTest, SampleRun, current_final_test
from truerate.values import digest, now
from truerate.watching import watcher
from truerate.wording import listed


def final_test_for_estimate(project: ProjectFolder, judge: str, version: JudgeVersion) -> FinalTest:
    """The test whose numbers may correct this version's rate. It refuses before any call."""
    test = current_final_test(project, judge, version)
    improve = advise(
        "Improve the judge.",
        step("disagreements", judge=judge, test=True).to("see what it got wrong"),
    )
    why = why_unusable(test)
    if why == "no_verdicts":
        raise _no_verdicts("its final test", test.no_verdict, test.failures + test.good, improve)
    if why == "chance":
        raise Refused(
            "no_better_than_chance",
            f"In its final test, {judge} flagged {test.caught} of {test.failures} failures and "
            f"{test.false_alarms} of {test.good} good traces. That cannot be told from chance, "
            f"so its flags say nothing of the true rate. {improve.text}",
            *improve.steps,
        )
    current_error_rates(project, judge, test.mode, test.fingerprint, test)
    return test


def current_error_rates(
    project: ProjectFolder,
    judge: str,
    mode: str,
    fingerprint: str,
    test: FinalTest | None,
    traffic: Traffic | None = None,
) -> ErrorRates:
    """As `error_rates_for`, but it refuses where there are none."""
    if rates := error_rates_for(project, mode, fingerprint, test, traffic):
        return rates
    audit = step("audit", judge=judge, traces="FILE")
    if test is None:
        raise Refused("no_final_test", f"Nothing has measured the errors of {judge}.", audit)
    raise Refused(
        "drifted",
        f"An audit showed that {judge} no longer errs as it did in its final test, and no audit "
        f"here is recent enough to correct a rate with. Audit it again.",
        audit,
    )


def refuse_empty_sample(sample: Sample, judge: str) -> None:
    if sample.size:
        return
    if sample.left_out:
        raise Refused(
            "sample_sealed",
            "Every one of these traces is sealed for a test, so no judge may see it.",
            step("estimate", judge=judge, traces="OTHER_FILE"),
        )
    if sample.source is not None:
        raise BadInput(f"{sample.source} holds no traces, so there is no rate to estimate.")
    raise Refused(
        "no_traces",
        "The project has no unlabelled traces to estimate from. Give a random sample of "
        "production traces.",
        step("estimate", judge=judge, traces="FILE"),
    )


def record_estimate(
    project: ProjectFolder, judge: str, test: FinalTest | None, sample: Sample, run: Run
) -> Estimate:
    """The same sample, version, final test and audits give the same estimate, stored once."""
    if test is not None:
        if run.fingerprint != test.fingerprint:
            raise ValueError("a number never mixes judge versions")
        _refuse_other_model(judge, test, run)
    if too_many_no_verdicts(run.no_verdict, run.traces):
        version, advice = stored_version(project, run.fingerprint), no_verdict_advice(run.run_id)
        if version.is_recorded:
            advice = advise(f"Check that each trace has a value in {version.name}.", *advice.steps)
        raise _no_verdicts("the sample", run.no_verdict, run.traces, advice)
    if not run.traces:
        raise Refused(
            "no_traces",
            "Every trace of this sample has been forgotten or sealed for a test, so no judge may "
            "see it.",
            step("estimate", judge=judge, traces="OTHER_FILE"),
        )
    effect = sample_design_effect(sample_groups(project, sample, run))
    flags = Flags(run.flagged, run.no_verdict, run.traces, effect)
    traffic = Traffic(
        [SampleRun(sample.sample_id, run.run_id)], flags, sample.population, sample.condition
    )
    rates = current_error_rates(project, judge, run.mode, run.fingerprint, test, traffic)
    sealed = sealed_part(project, run.mode, sample.sample_id, run.run_id, run.traces)
    repeats = repeats_in(project, sample, run)
    # A common trace is set apart by its count in the sample, which must then be the one corrected.
    whole = (
        None
        if any(one.is_common(run.traces) for one in repeats)
        else whole_counts(project, sample, run)
    )
    counts = whole or run
    scale = counts.traces / run.traces
    flags = flags.with_shares_of(Counts(counts.traces, counts.flagged, counts.no_verdict))
    for note in notes_on(repeats, run.traces):
        watcher().note(advise(note, step("audit", judge=judge).to("narrow it")))
    found = corrected_with_repeats(rates.correct, flags, repeats)
    found = with_sealed_part(found, run.traces, sealed)
    found = with_unreadable_rows(found, sample.population_size, sample.unreadable)
    if sample.source is not None:
        sample = sample.model_copy(update={"left_out": sealed.size})
    if whole:
        sample = sample.model_copy(update={"left_out": 0, "population_size": whole.traces})
    test_id = test.final_test_id if test else None
    # The result is part of the id, so one that an earlier release stored cannot stand in for it.
    result = [round(part, 9) if isinstance(part, float) else part for part in astuple(found)]
    estimate = Estimate(
        estimate_id=digest(run.run_id, test_id, list(sealed), *map(_state, rates.audits), result),
        judge=judge,
        mode=run.mode,
        fingerprint=run.fingerprint,
        **vars(found),
        basis=rates.basis,
        audit_ids=tuple(one.audit.audit_id for one in rates.audits),
        audit_dates=tuple(one.audit.drawn_at for one in rates.audits),
        audit_labels=sum(one.labelled for one in rates.audits),
        **_mix(rates),
        raw_rate=counts.flagged / counts.traces,
        flagged=counts.flagged,
        sampled=counts.traces,
        no_verdict=counts.no_verdict,
        undecided=int(sealed.skipped),
        design_effect=effect * scale,
        final_test_id=test_id,
        outcome=test.outcome if test else None,
        drifted=rates.drifted,
        below_minimum_allowed=bool(test and test.below_minimum_allowed),
        model_confirmed=bool(run.reported_models and (test is None or test.reported_models)),
        caveats=(*stored_version(project, run.fingerprint).caveats, *[BORROWED] * rates.borrowed),
        run_id=run.run_id,
        cost=run.cost,
        estimated_at=now(),
        **sample.model_dump(exclude={"size", "drawn_at"}),
    )
    with project.store.lock():
        if not project.store.find(ESTIMATES, estimate_id=estimate.estimate_id):
            project.store.append(ESTIMATES, [estimate])
    return _headlines(project, "estimate_id = $id", id=estimate.estimate_id)[0]


def estimates_of(project: ProjectFolder, judge: str) -> list[Estimate]:
    """Oldest first. An audited sample has its audited rate, from today's labels."""
    current = (
        "judge = $judge AND run_id NOT IN (SELECT run_id FROM {_replaced} WHERE run_id NOTNULL)"
    )
    return _headlines(project, current, judge=judge)


def _headlines(project: ProjectFolder, where: str, **parameters: str) -> list[Estimate]:
    """Read from the view that dashboards read, so that the two cannot differ."""
    record_readings(project)
    order = "coalesce(window_end, estimated_at), estimated_at"
    query = f"SELECT * FROM {{_headlines}} WHERE {where} ORDER BY {order}"
    return project.store.rows(Estimate, query, **parameters)


def _mix(rates: ErrorRates) -> dict[str, Any]:
    columns = ("moved_kind", "moved_field", "moved_from", "moved_to", "moved_value")
    moved = dict(zip(columns, astuple(rates.moved), strict=True)) if rates.moved else {}
    return {"mix_compared": rates.mix_compared, **moved}


def _state(result: AuditResult) -> object:
    return result.audit.audit_id, [list(stratum) for stratum in result.strata]


def no_verdict_advice(run_id: str | None) -> Advice:
    query = f"SELECT no_verdict, raw FROM verdicts WHERE run_id = $${run_id}$$ AND verdict IS NULL"
    return advise("", step("sql", query=query).to("see why"))


def _no_verdicts(where: str, no_verdict: int, traces: int, advice: Advice) -> Refused:
    return Refused(
        "too_many_no_verdicts",
        f"The judge gave no verdict on {no_verdict:,} of the {traces:,} traces in {where}. "
        f"Over 10%, a rate would rest on guesses. {advice.text}".rstrip(),
        *advice.steps,
    )


def _refuse_other_model(judge: str, test: FinalTest, run: Run) -> None:
    others = [model for model in run.reported_models if model not in test.reported_models]
    if test.reported_models and others:
        raise Refused(
            "model_changed",
            f"The provider now answers with {listed(others)}, but the final test measured "
            f"{listed(test.reported_models)}. Pin that model again in truerate.toml, or name the "
            f"new one there and tune again.",
            step("tune", judge=judge),
        )
