"""Sampled copies of sealed test traces. No judge may see them, so they count by their labels.

Dropping them would bias the rate: one sealed trace can have thousands of copies in production.
"""

from collections.abc import Sequence
from dataclasses import replace

from truerate import sql
from truerate.labels import definition_hash
from truerate.project_folder import ProjectFolder
from truerate.samples.tables import SAMPLES
from truerate.stats import AuditedRate, Stratum, audited_rate, total_size
from truerate.values import PassFail


def sealed_part(
    project: ProjectFolder, mode: str, sample_id: str, run_id: str, judged: int
) -> Stratum:
    """Those of its traces that have no agreed label count as skipped."""
    samples = project.store.find(SAMPLES)
    if any(one.sample_id == sample_id and one.size + one.left_out == judged for one in samples):
        return Stratum(0, 0, 0)
    labels = sealed_labels(project, mode, sample_id, run_id).values()
    return sealed_stratum([(label, 1) for label in labels])


def sealed_labels(
    project: ProjectFolder, mode: str, sample_id: str, run_id: str
) -> dict[str, PassFail | None]:
    rows = project.store.tuples(
        sql.query("unjudged_labels"),
        mode=mode,
        sample_id=sample_id,
        run_id=run_id,
        definition_hash=definition_hash(project, mode),
    )
    return dict(rows)


def sealed_stratum(labels: Sequence[tuple[PassFail | None, float]]) -> Stratum:
    """Each label comes with how many traces it counts as."""
    failures, good, skipped = (
        sum(worth for label, worth in labels if label == kind)
        for kind in (PassFail.FAIL, PassFail.PASS, None)
    )
    labelled = failures + good
    size = labelled + skipped
    return Stratum(size, labelled, failures, skipped=size - labelled)


def likely_failures(part: Stratum) -> float:
    """A trace with no agreed label is as likely a failure as not."""
    return part.failures + part.skipped / 2


def audited_in_full(
    strata: Sequence[Stratum], undecided: Sequence[float], sealed: Stratum, design_effect: float
) -> AuditedRate:
    """An audit's rate over its strata and the sealed part together.

    `undecided` is how many of each stratum's skipped traces have labels that do not agree. The
    stratum's other labels, often all passes, do not speak for those.
    """
    parts = [*strata, sealed] if sealed.size else list(strata)
    covered = audited_rate(parts, design_effect=design_effect)
    doubts = (*undecided, sealed.skipped)
    seen = [part._replace(skipped=count) for part, count in zip(parts, doubts, strict=False)]
    seen = [part for part in seen if part.labelled + part.skipped]
    failures = sum(p.size * likely_failures(p) / (p.labelled + p.skipped) for p in seen)
    rate = failures / total_size(seen)
    return replace(covered, rate=rate, low=min(covered.low, rate), high=max(covered.high, rate))
