"""The true failure rate of a sample, corrected with the final test's numbers (rule 11)."""

from fractions import Fraction

from truerate import sql
from truerate.errors import BadInput, Refused
from truerate.judging.version import JudgeVersion
from truerate.project import Project
from truerate.protocol.validation import current_final_test
from truerate.stats.corrected import better_than_chance, contradicts_test, corrected_rate
from truerate.stats.shares import design_effect
from truerate.store.tables.estimates import ESTIMATES, Estimate
from truerate.store.tables.measurements import Agreement, FinalTest
from truerate.store.tables.traces import Population, Sample
from truerate.store.tables.verdicts import Run
from truerate.values import digest, now
from truerate.wording import command, listed

MOST_NO_VERDICTS = Fraction(10, 100)


def final_test_for_estimate(project: Project, judge: str, version: JudgeVersion) -> FinalTest:
    """The test whose numbers may correct this version's rate. It refuses before any call."""
    test = current_final_test(project, judge, version)
    improve = f"Improve the judge, starting from: {command('disagreements', judge, '--test')}"
    _refuse_many_no_verdicts("its final test", test.no_verdict, test.failures + test.good, improve)
    if not better_than_chance(**effective_counts(test)):
        raise Refused(
            "no_better_than_chance",
            f"In its final test, {judge} flagged {test.caught} of {test.failures} failures and "
            f"{test.false_alarms} of {test.good} good traces. That cannot be told from chance, "
            f"so its flags say nothing of the true rate. {improve}",
        )
    return test


def refuse_empty_sample(sample: Sample, judge: str) -> None:
    if sample.size:
        return
    if sample.left_out:
        raise Refused(
            "sample_sealed",
            "Every one of these traces is sealed for a test, so no judge may see it. Run: "
            + command("estimate", judge, "--traces", "OTHER_FILE"),
        )
    if sample.population == Population.PRODUCTION:
        raise BadInput(f"{sample.source} holds no traces, so there is no rate to estimate.")
    raise Refused(
        "no_traces",
        "The project has no unlabelled traces to estimate from. Give a random sample of "
        f"production traces: {command('estimate', judge, '--traces', 'FILE')}",
    )


def record_estimate(
    project: Project, judge: str, test: FinalTest, sample: Sample, run: Run
) -> Estimate:
    """The same sample, version and final test give the same estimate, stored once."""
    if run.fingerprint != test.fingerprint:
        raise ValueError("a number never mixes judge versions")
    _refuse_other_model(judge, test, run)
    reasons = f"SELECT no_verdict, raw FROM verdicts WHERE run_id = $${run.run_id}$$"
    _refuse_many_no_verdicts(
        "the sample",
        run.no_verdict,
        run.traces,
        f"To see why, run: {command('sql', f'{reasons} AND verdict IS NULL')}",
    )
    groups = project.store.tuples(
        sql.query("flags_by_group"), run_id=run.run_id, sample_id=sample.sample_id
    )
    effect = design_effect((size, flagged) for size, flagged in groups)
    counts = effective_counts(test) | _sample_counts(run.flagged, run.traces, effect)
    found = corrected_rate(**counts)
    # Nobody knows what a no verdict would have been, so the range covers it either way.
    as_flagged = corrected_rate(
        **effective_counts(test, no_verdict_flagged=True),
        **_sample_counts(run.flagged + run.no_verdict, run.traces, effect),
    )
    estimate = Estimate(
        estimate_id=digest(run.run_id, test.final_test_id),
        judge=judge,
        mode=test.mode,
        fingerprint=test.fingerprint,
        rate=found.rate,
        low=min(found.low, as_flagged.low),
        high=max(found.high, as_flagged.high),
        raw_rate=run.flagged / run.traces,
        flagged=run.flagged,
        sampled=run.traces,
        no_verdict=run.no_verdict,
        design_effect=effect,
        contradiction=contradicts_test(**counts),
        final_test_id=test.final_test_id,
        outcome=test.outcome,
        model_confirmed=bool(test.reported_models and run.reported_models),
        run_id=run.run_id,
        cost=run.cost,
        estimated_at=now(),
        **sample.model_dump(exclude={"size", "drawn_at"}),
    )
    with project.store.lock():
        if stored := project.store.find(ESTIMATES, estimate_id=estimate.estimate_id):
            return stored[0]
        project.store.append(ESTIMATES, [estimate])
    return estimate


def estimates_of(project: Project, judge: str) -> list[Estimate]:
    """Oldest first."""
    query = """SELECT * FROM {estimates} WHERE judge = $judge
               ORDER BY coalesce(window_end, estimated_at)"""
    return project.store.rows(Estimate, query, judge=judge)


def effective_counts(test: Agreement, *, no_verdict_flagged: bool = False) -> dict[str, float]:
    """A test's counts as `corrected_rate` takes them, divided by the groups' design effect.

    Flagged means a Fail verdict here as in the sample, so unlike in the two numbers, a no
    verdict on a good trace is no false alarm.
    """
    caught = test.failures - test.missed if no_verdict_flagged else test.caught
    not_flagged = test.agreed if no_verdict_flagged else test.good - test.false_alarms
    return {
        "caught": caught / test.failures_design_effect,
        "failures": test.failures / test.failures_design_effect,
        "agreed": not_flagged / test.good_design_effect,
        "good": test.good / test.good_design_effect,
    }


def _sample_counts(flagged: int, sampled: int, effect: float) -> dict[str, float]:
    return {"flagged": flagged / effect, "sampled": sampled / effect}


def _refuse_many_no_verdicts(where: str, no_verdict: int, traces: int, advice: str) -> None:
    if no_verdict > MOST_NO_VERDICTS * traces:
        raise Refused(
            "too_many_no_verdicts",
            f"The judge gave no verdict on {no_verdict:,} of the {traces:,} traces in {where}. "
            f"Over 10%, a rate would rest on guesses. {advice}",
        )


def _refuse_other_model(judge: str, test: FinalTest, run: Run) -> None:
    others = [model for model in run.reported_models if model not in test.reported_models]
    if test.reported_models and others:
        raise Refused(
            "model_changed",
            f"The provider now answers with {listed(others)}, but the final test measured "
            f"{listed(test.reported_models)}. Pin that model again in truerate.toml, or name the "
            f"new one there and run: {command('tune', judge)}",
        )
