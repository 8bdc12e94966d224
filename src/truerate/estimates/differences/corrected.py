"""Sides whose flags are corrected: by their own error rates, or by ones that both borrow."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import quantiles

from truerate.errors import Refused
from truerate.estimates.correction import MOST_NO_VERDICTS, Corrected, Flags, with_sealed_part
from truerate.estimates.descriptions import audit_step, describe_move, source_of
from truerate.estimates.differences.own_labels import Measured
from truerate.estimates.differences.question import JudgedSample, Sides
from truerate.estimates.differences.side_traces import (
    NEARLY_ALL,
    SideTrace,
    flags_of,
    meets,
    traffic_of,
    unjudged_part,
)
from truerate.estimates.differences.tables import SideBasis
from truerate.estimates.error_rates import ErrorRates, Traffic, error_rates_by_part
from truerate.estimates.records import current_error_rates, final_test_for_estimate
from truerate.estimates.repeated_traces import COMMON, with_flags_changed
from truerate.judges import stored_version
from truerate.labels import TEST_LABELS_A_CLASS
from truerate.project_folder import ProjectFolder
from truerate.stats import UNKNOWN, Difference, SideRate, shift
from truerate.steps import step
from truerate.traces import Trace
from truerate.validation import FinalTest, SampleRun, says_when, validation_of
from truerate.values import PassFail
from truerate.wording import percent

MOST_SEALED = 0.02
SUGGESTED_LABELS = 200
_WHICH = ("before", "after")
# A side whose own labels show that no error rates fit it. It must not borrow any.
REFUTED = Measured(UNKNOWN, SideBasis.NONE, 0)


def are_in_order(sides: Sides, traces: Sequence[Sequence[SideTrace]]) -> bool:
    """Whether they are one system before and after, and not two that run side by side."""
    asked = sides.question
    if asked.field is None:
        return True
    if asked.pair_on or not says_when(asked.field):
        return False
    times = [[one.time.timestamp() for one in side if one.time] for side in traces]
    if min(map(len, times)) < 2:
        return True
    earlier, later = sorted(map(quantiles, times))
    return earlier[-1] < later[0]


def rate_from_own_errors(
    project: ProjectFolder, sides: Sides, at: int, traces: Sequence[SideTrace], in_order: bool
) -> Measured | None:
    """With the judge's errors on this side's traces in the final test, or in recent audits."""
    asked, samples, flags = sides.question, sides.samples[at], flags_of(traces)
    fingerprint = samples[-1].fingerprint
    if not (flags and fingerprint):
        return None
    test = validation_of(project, asked.judge, stored_version(project, fingerprint)).current_test
    condition = asked.condition(project, asked.values[at])
    since, until = samples[0].start, samples[-1].end

    def part_of(trace: Trace) -> bool | None:
        timely = asked.field or (trace.time and since and until and since <= trace.time < until)
        return (bool(timely) and (not condition or meets(project, trace, condition))) or None

    mode, traffic = project.judge(asked.judge).mode, Traffic(_runs(samples), flags)
    rates = error_rates_by_part(project, mode, fingerprint, test, {True: traffic}, part_of)[True]
    if rates.too_few_labels:
        return REFUTED if test and rates.test and _errs_otherwise(test, rates.test) else None
    is_whole_test = (
        test and not rates.audits and rates.labels >= NEARLY_ALL * (test.failures + test.good)
    )
    if in_order and is_whole_test:
        # The other side would borrow these same labels, and their error then cancels.
        return None
    basis = SideBasis.OWN_RECENT_AUDITS if rates.audits else SideBasis.OWN_TEST
    return corrected_side(rates, traces, basis)


def _errs_otherwise(whole: FinalTest, part: FinalTest) -> bool:
    numbers = ((whole.catches, part.catches), (whole.agrees, part.agrees))
    enough = min(part.failures, part.good) >= TEST_LABELS_A_CLASS
    return enough or any(own.total and shift(usual, own) for usual, own in numbers)


def corrected_side(rates: ErrorRates, traces: Sequence[SideTrace], basis: SideBasis) -> Measured:
    flags = flags_of(traces)
    if flags is None or _has_too_few_verdicts(flags):
        return REFUTED
    found, *others = (rates.correct(way) for way, _ in _ways(traces, ()))
    if found.contradiction:
        return REFUTED
    low, high = min(one.low for one in (found, *others)), max(one.high for one in (found, *others))
    # In the units of `flags`, which weighs each trace by its window's traffic.
    scale = flags.sampled / traffic_of(one for one in traces if one.judged)
    part = unjudged_part(traces, scale)
    found = with_sealed_part(Corrected(found.rate, low, high, None), flags.sampled, part)
    return Measured(SideRate(found.rate, found.low, found.high), basis, rates.labels)


def borrowed_errors(
    project: ProjectFolder, sides: Sides, traces: Sequence[Sequence[SideTrace]], of: Sequence[int]
) -> ErrorRates:
    """Those that an estimate would use for the sides at these places, or its refusal."""
    judge, fingerprint = sides.question.judge, sides.samples[of[-1]][-1].fingerprint
    assert fingerprint is not None, "a side that has too few labels was judged"
    settle = sides.asked_again(SUGGESTED_LABELS)
    _refuse_many_sealed([one for at in of for one in traces[at]])
    test = final_test_for_estimate(project, judge, stored_version(project, fingerprint))
    parts = {f"the --{_WHICH[at]} side": [at] for at in of}
    # Each side is one value by design, so it is the two together that must fit.
    for what, places in ({"these traces": list(of)} if sides.question.field else parts).items():
        flags = flags_of([one for at in places for one in traces[at]])
        assert flags is not None, "few of them are sealed"
        runs = _runs([one for at in places for one in sides.samples[at]])
        traffic = Traffic(runs, flags)
        rates = current_error_rates(project, judge, test.mode, fingerprint, test, traffic)
        if rates.moved:
            # A refusal reaches logs, so it holds no trace's text.
            moved = replace(rates.moved, value=None)
            raise Refused(
                "mix_moved",
                f"The mix of traffic in {what} has moved: "
                f"{describe_move(moved, source_of(rates.basis))}. The judge may err "
                "differently on them, so a difference in flags could be its own.",
                settle,
                audit_step(judge).to("measure the judge on today's traffic"),
            )
    for at in of:
        flags = flags_of(traces[at])
        if flags is None or _has_too_few_verdicts(flags):
            lost = flags.no_verdict / flags.sampled if flags else 1
            raise Refused(
                "too_many_no_verdicts",
                f"The judge gave no verdict on {percent(lost)} of the --{_WHICH[at]} side. Over "
                "10%, a difference would rest on guesses. The `verdicts` view has the reasons.",
                settle,
            )
        if rates.correct(flags).contradiction:
            raise Refused(
                "contradicts_test",
                f"The judge flagged {percent(flags.flagged / flags.sampled)} of the "
                f"--{_WHICH[at]} side, which no failure rate explains given "
                f"{source_of(rates.basis)}. It errs differently on those traces.",
                settle,
            )
    return rates


def difference_if_alike(rates: ErrorRates, traces: Sequence[Sequence[SideTrace]]) -> Difference:
    found = [rates.difference(first, second) for first, second in _ways(*traces) if second]
    return replace(found[0], low=min(one.low for one in found), high=max(one.high for one in found))


def _ways(
    first: Sequence[SideTrace], second: Sequence[SideTrace]
) -> Iterator[tuple[Flags, Flags | None]]:
    """Both sides' flags as they are, and then with repeated traces given the other verdict.

    A repeated trace has one verdict on both sides. In each direction, the one that moves the
    difference furthest is doubted, together with all common ones.
    """
    flags, other = flags_of(first), flags_of(second)
    assert flags is not None, "a corrected side was judged"
    yield flags, other
    copies: dict[tuple[str, PassFail], list[tuple[int, float]]] = defaultdict(list)
    for at, side in enumerate((first, second)):
        judged = traffic_of(one for one in side if one.judged)
        for one in side:
            fails = float(one.verdict == PassFail.FAIL)
            if one.verdict and one.label != (fails, fails, fails):
                copies[one.copy, one.verdict].append((at, one.weight / judged))
    moves = []
    for (_, verdict), own in copies.items():
        # The first copy counts like any other trace.
        if sign := (1 if verdict == PassFail.PASS else -1) * (1 - 1 / len(own)):
            moves.append([sign * sum(share for at, share in own if at == side) for side in (0, 1)])
    for up in (False, True):
        own_way = sorted((m for m in moves if (m[1] > m[0]) == up), key=lambda m: -abs(m[1] - m[0]))
        if doubted := own_way[:1] + [m for m in own_way[1:] if max(map(abs, m)) >= COMMON]:
            before, after = map(sum, zip(*doubted, strict=True))
            yield (
                with_flags_changed(flags, before * flags.sampled),
                other and with_flags_changed(other, after * other.sampled),
            )


def _runs(samples: Sequence[JudgedSample]) -> list[SampleRun]:
    return list(
        dict.fromkeys(SampleRun(one.sample_id, one.run_id) for one in samples if one.run_id)
    )


def _has_too_few_verdicts(flags: Flags) -> bool:
    return flags.no_verdict / flags.sampled > MOST_NO_VERDICTS + 1e-9


def _refuse_many_sealed(traces: Sequence[SideTrace]) -> None:
    sealed = sum(not (one.judged or one.forgotten) for one in traces) / len(traces)
    if sealed > MOST_SEALED or not any(one.judged for one in traces):
        raise Refused(
            "sample_sealed",
            f"{percent(sealed)} of these samples are copies of traces sealed for a test, which no "
            "judge may see, so a difference in flags would leave them out. Each sample's own rate "
            "counts them by their labels.",
            step("sql", query="FROM estimates").to("see those"),
        )
