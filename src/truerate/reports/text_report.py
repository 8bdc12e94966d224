"""A judge's history, ending with the summary that people paste to their team."""

from collections.abc import Iterator

from truerate.labels import ClassCounts, Members, Split
from truerate.reports.audit_descriptions import describe_audit
from truerate.reports.status import JudgeStatus
from truerate.steps import Line, indented, prefixed
from truerate.validation import (
    State,
    describe_change,
    describe_drift,
    describe_final_test,
    describe_round,
    describe_source,
)
from truerate.wording import counted


def describe_labels(members: Members) -> Iterator[str]:
    for split in (*Split, None):
        counts = ClassCounts.of(members.dealt_to(split))
        if counts.total:
            yield f"{split or 'waiting':<9}{counts}"
    tied = [member for member in members.all if member.tied]
    # A tie that came once the verdict could be known leaves the first label in its split's count.
    above = ClassCounts.of(tied).total
    twice = f" ({above:,} counted above, as first labelled)" if above else ""
    held_out = {
        "picked or labelled with a verdict known, scored separately": sum(
            member.usable and not member.blind for member in members.all
        ),
        f"on which reviewers are tied, covered both ways{twice}": len(tied),
        "to re-check, held out": sum(member.recheck for member in members.all),
    }
    yield from (f"{counted(count, 'trace')} {why}" for why, count in held_out.items() if count)
    if not members.all:
        yield "none yet"


def describe_results(status: JudgeStatus) -> Iterator[Line]:
    """The last round, the final test, the rate and open alerts."""
    if tuned := status.last_round:
        current = tuned.fingerprint == status.version.fingerprint
        which = "" if current else ", of an earlier version"
        labels = "" if tuned == status.rounds[-1] else ", against today's labels"
        yield f"Last tuning round ({tuned.number}{which}{labels})"
        yield from indented(describe_round(tuned))
    else:
        yield "No tuning round yet"
    validation = status.validation
    if validation.final_test is None:
        yield "No final test yet"
    elif validation.state == State.OUT_OF_DATE:
        yield validation.why_out_of_date
    else:
        yield "Final test"
        yield from indented(describe_final_test(validation.final_test))
        if validation.drift:
            yield f"  Drifted since. {describe_drift(validation.drift)}"
    if status.headline:
        yield status.headline.title
        yield from indented(status.headline.lines)
    elif not status.audit:
        yield "No current estimate"
    if status.audit:
        yield f"Audit of {status.audit.audit.drawn_at:%Y-%m-%d}"
        yield from indented(describe_audit(status.audit, validation.final_test))
    for alert in status.alerts:
        yield prefixed(f"Alert, open since {alert.raised_at:%Y-%m-%d}: ", alert.line)


def summary(status: JudgeStatus) -> Iterator[Line]:
    version = status.version
    yield f"Judge: {status.judge} (version {version.fingerprint[:8]})"
    yield f"Failure mode: {status.members.mode}. {version.definition}"
    yield describe_source(version)
    yield from describe_results(status)
    if status.rounds:
        yield "What changed in each round"
    for tuned in status.rounds:
        yield (
            f"  Round {tuned.number}: {describe_change(tuned)}. Catches {tuned.caught} of "
            f"{tuned.failures}, agrees on {tuned.agreed} of {tuned.good}."
        )
    yield prefixed("Next step: ", status.next_step)


def report(status: JudgeStatus) -> Iterator[Line]:
    yield f"Labels of {status.members.mode}"
    yield from indented(describe_labels(status.members))
    for tuned in status.rounds:
        yield ""
        yield (
            f"Round {tuned.number}, {tuned.finished_at:%Y-%m-%d %H:%M} UTC, version "
            f"{tuned.fingerprint[:8]}: {describe_change(tuned)}"
        )
        yield from indented(describe_round(tuned))
    yield from ("", "Summary", "-------")
    yield from summary(status)
