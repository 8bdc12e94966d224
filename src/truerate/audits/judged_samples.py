"""The judged sample that an audit draws from."""

from truerate.errors import Refused
from truerate.judges import JudgeVersion, Run, find_run
from truerate.project_folder import ProjectFolder
from truerate.samples import SAMPLES, Sample
from truerate.steps import step

# Production comes first: the unlabelled traces stand in only when there is nothing else.
_LATEST = """
    SELECT run_id, sample_id FROM (
        SELECT run_id, sample_id, population, window_end, estimated_at AS made
        FROM {stored.estimates} WHERE judge = $judge AND fingerprint = $fingerprint
        UNION ALL
        SELECT run_id, sample_id, population, window_end, drawn_at
        FROM {stored.audits} WHERE judge = $judge AND fingerprint = $fingerprint
    )
    GROUP BY run_id, sample_id, population, window_end
    ORDER BY population = 'production' DESC, coalesce(window_end, min(made)) DESC LIMIT 1"""


def latest_judged_sample(
    project: ProjectFolder, judge: str, version: JudgeVersion
) -> tuple[Sample, Run]:
    found = project.store.tuples(_LATEST, judge=judge, fingerprint=version.fingerprint)
    run = find_run(project, found[0][0]) if found else None
    if run is None:
        raise Refused(
            "no_sample",
            f"This version of {judge} has judged no sample to draw from. Give it production "
            f"traces.",
            step("audit", judge=judge, traces="FILE"),
        )
    return project.store.find(SAMPLES, sample_id=found[0][1])[0], run
