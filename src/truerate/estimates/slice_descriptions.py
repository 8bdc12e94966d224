"""A table of slices in words, the same in every command and page."""

from collections.abc import Iterator, Sequence

from truerate.audits import audit_results
from truerate.estimates.descriptions import naming_window
from truerate.estimates.slices import Slice, SliceTable
from truerate.project_folder import ProjectFolder
from truerate.stats import LABELS_FOR_A_SLICE, Share, labels_for_slices
from truerate.steps import Advice, Line, advise, indented, step
from truerate.wording import counted, days, listed, percent, span

LONGEST_NAME = 32
_BASES = {
    "own_audit": "its audit",
    "weekly_labels": "weekly labels",
    "recent_audits": "recent audits",
    "final_test": "final test",
    "tuning": "tuning",
    "labelled_rows": "its rows",
}
_NO_RATE = {
    "too_few_labels": "too few labels",
    "no_verdicts": "too many no verdicts",
    "too_few": "fewer flags than its labels allow",
    "too_many": "more flags than its labels allow",
    "mix_moved": "its mix has moved",
    "chance": "no better than chance",
}
_FINDINGS = {
    "differs": {"higher": "Fails more often", "lower": "Fails less often"},
    "catches_differs": {"higher": "The judge catches more", "lower": "The judge catches less"},
    "agrees_differs": {"higher": "The judge agrees more", "lower": "The judge agrees less"},
}


def rests_on(one: Slice) -> str:
    """Where its rate comes from, or why it has none."""
    if one.why_no_rate:
        return _NO_RATE[one.why_no_rate]
    return f"{_BASES[one.basis]}, {counted(one.labels, 'label')}" if one.basis else ""


def short_name(one: Slice) -> str:
    name = " ".join(one.name.split())
    if len(name) > LONGEST_NAME:
        name = f"{name[: LONGEST_NAME - 9]}…{name[-8:]}"
    return f"{name} ({counted(one.folded, 'value')})" if one.folded else name


def describe_slices(slices: Sequence[Slice]) -> Iterator[str]:
    """The table, and which slices differ."""
    if not slices:
        return
    rows = [(" / ".join(slices[0].slice), "traffic", "flagged", "catches", "agrees")]
    rows += [
        (
            short_name(one),
            f"{one.traffic:,} ({one.share:.0%})",
            percent(one.flagged / one.sampled) if one.sampled else "-",
            _number(one.catches),
            _number(one.agrees),
        )
        for one in slices
    ]
    cells = [list(row) for row in rows]
    if any(one.rate is not None or one.why_no_rate for one in slices):
        cells[0] += ["true rate (95% range)", "rests on"]
        for row, one in zip(cells[1:], slices, strict=True):
            row += [_rate(one), rests_on(one)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    yield from slice_findings(slices)


def slice_findings(slices: Sequence[Slice]) -> Iterator[str]:
    said = [
        f"{words} than in the other slices, beyond chance: {listed(names)}."
        for column, ways in _FINDINGS.items()
        for way, words in ways.items()
        if (names := [short_name(one) for one in slices if getattr(one, column) == way])
    ]
    yield from said
    compared = sum(bool(one.rate is not None or one.catches or one.agrees) for one in slices)
    if said:
        yield f"That allows for having looked at {compared} slices."
    elif compared > 1:
        yield f"Of the {compared} slices with labels, none differs from the others beyond chance."
    if any(one.rate is None and one.why_no_rate for one in slices):
        yield "A flagged share is not a failure rate: the judge may err differently in each slice."


def describe_table(project: ProjectFolder, table: SliceTable) -> Iterator[Line]:
    yield slice_title(table)
    yield from indented(describe_slices(table.slices))
    yield from indented(slice_notes(project, table))


def slice_title(table: SliceTable) -> str:
    title = f"Slices of {table.judge} by {listed(table.by)}"
    if table.source:
        title += f", in {table.source}"
    if table.since and table.until:
        title += f", {days(table.since, table.until)}"
    return f"{title}, where {table.condition}" if table.condition else title


def slice_notes(project: ProjectFolder, table: SliceTable) -> Iterator[Line]:
    if table.unplaced:
        lost = counted(table.unplaced, "trace")
        yield f"In no slice, being unreadable or forgotten: {lost}. Each range covers them."
    if advice := way_to_rates(project, table):
        yield advice


def way_to_rates(project: ProjectFolder, table: SliceTable) -> Advice | None:
    """The audit that gives a rate to each slice that has none."""
    if not (missing := sum(bool(one.why_no_rate and one.sampled) for one in table.slices)):
        return None
    mode = project.judge(table.judge).mode
    said = f"{counted(missing, 'slice has', 'slices have')} no rate."
    audits = audit_results(project, mode, run_id=table.run_id) if table.run_id else []
    labels = max(labels_for_slices(one.sampled for one in table.slices), LABELS_FOR_A_SLICE)
    for one in audits:
        if one.audit.sliced_by == table.by:
            if one.to_label and one.audit.drawn >= labels // 2:
                label = step("label", mode=mode, queue="audit")
                return advise(f"{said} Its audit is not finished.", label)
            labels = max(labels, one.audit.drawn + LABELS_FOR_A_SLICE * len(table.slices))
    period = naming_window(table.source, table.since, table.until)
    if table.condition and not period:
        period = {"where": table.condition}
    draw = step("audit", judge=table.judge, by=",".join(table.by), labels=labels, **period)
    return advise(said, draw.to("get one"))


def _number(share: Share | None) -> str:
    return f"{share.rate:.0%} ({share.low * 100:.0f} to {share.high:.0%})" if share else "-"


def _rate(one: Slice) -> str:
    if one.rate is None or one.low is None or one.high is None:
        return "unknown"
    return f"{percent(one.rate)} ({span(one.low, one.high)})"
