"""Whose values a recorded judge's field holds, so that a number never mixes its versions."""

from pathlib import Path

from truerate import sql
from truerate.errors import Refused
from truerate.judges.tables import RECORDED_VALUES, RecordedValue
from truerate.judges.version import JudgeVersion, Traces
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.values import now
from truerate.wording import listed

# A platform scores the odd trace twice, which is no change of judge.
_ALWAYS_FEW = 2
_MOST_RESCORED = 0.05


def claim_values(
    project: ProjectFolder, judge: str, version: JudgeVersion, imported: Traces
) -> None:
    """Note that these traces' values are this version's, once there is another to tell it from."""
    first = _first_version(project, judge, version)
    claimed = "SELECT count(*) FROM {stored.recorded_values} WHERE judge = $judge"
    if not (first and version.model_version):
        return
    if first == version.model_version and not project.store.value(claimed, judge=judge):
        return
    at = now()
    rows = (
        RecordedValue(
            judge=judge,
            field=version.name,
            trace_id=trace.id,
            model_version=version.model_version,
            imported_at=at,
        )
        for trace in imported()
        if version.recorded_in(trace)[0] is not None
    )
    project.store.append(RECORDED_VALUES, rows)


def values_of_other_versions(
    project: ProjectFolder, judge: str, version: JudgeVersion
) -> dict[str, str]:
    """Trace id -> the other model_version under which the project got its value."""
    if not (first := _first_version(project, judge, version)):
        return {}
    query = sql.query("values_of_other_versions")
    named = {"field": version.name, "model_version": version.model_version}
    return dict(project.store.tuples(query, judge=judge, first=first, **named))


def refuse_values_of_other_versions(
    project: ProjectFolder, judge: str, version: JudgeVersion, traces: Traces
) -> None:
    """For traces that the project holds. One that names its own version speaks for itself."""
    if not (others := values_of_other_versions(project, judge, version)):
        return
    held = [(one.id, *version.recorded_in(one)) for one in traces()]
    if old := [one for one, value, named in held if value and not named and one in others]:
        raise Refused(
            "model_changed",
            f"In {len(old):,} of these {len(held):,} traces, such as {min(old)!r}, {version.name} "
            f"was imported under model_version {listed(sorted({others[one] for one in old}))}, "
            f"and {judge} is now {version.model_version}. A number never mixes versions. Leave "
            "the field blank for a trace that this version has not judged.",
            step("import_traces", source="FILE").to("bring in this version's verdicts"),
        )


def refuse_rescored(
    project: ProjectFolder, judge: str, version: JudgeVersion, verdicts: Path
) -> None:
    """A judge cannot be asked again, but a source may hold the traces that it was measured on."""
    if not version.is_recorded:
        return
    ((changed, shared),) = project.store.tuples(
        sql.query("recorded_changes"), path=str(verdicts), fingerprint=version.fingerprint
    )
    if changed > max(_ALWAYS_FEW, _MOST_RESCORED * shared):
        raise Refused(
            "model_changed",
            f"{version.name} now gives the opposite verdict on {changed:,} of the {shared:,} "
            f"traces here that {judge} was measured on, so its numbers do not carry over. Give "
            f"model_version a new value under [judges.{judge}] in truerate.toml.",
            step("import_traces", source="FILE").to("bring in the new verdicts"),
        )


def _first_version(project: ProjectFolder, judge: str, version: JudgeVersion) -> str | None:
    if not version.is_recorded:
        return None
    first: str | None = project.store.value(
        "SELECT arg_min(model_version, finished_at) FROM {stored.runs} JOIN {stored.versions} "
        "USING (fingerprint) WHERE judge = $judge AND model = $field",
        judge=judge,
        field=version.name,
    )
    return first
