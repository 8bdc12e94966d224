"""An audit as --json gives it."""

from typing import Any

from truerate.audits import AuditResult
from truerate.reports import drift_check
from truerate.validation import FinalTest


def audit_json(result: AuditResult, test: FinalTest | None) -> dict[str, Any]:
    return {
        **{name: getattr(result.rate, name, None) for name in ("rate", "low", "high")},
        "catches": result.catches,
        "agrees": result.agrees,
        "drift": drift_check(result, test),
        "labelled": result.labelled,
        "skipped": result.skipped,
        "to_label": result.to_label,
        "not_blind": result.not_blind,
        "contested": {"count": result.contested_right, "total": result.contested},
        "strata": [
            {"verdict": said, **stratum._asdict()}
            for said, stratum in zip(result.audit.stratum_verdicts, result.strata, strict=True)
        ],
        **result.audit.model_dump(exclude={"stratum_verdicts", "stratum_sizes"}),
    }
