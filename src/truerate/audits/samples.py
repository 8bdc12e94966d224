"""The judged sample that an audit draws from."""

from truerate.errors import Refused
from truerate.judging.run import CallOptions
from truerate.judging.version import JudgeVersion
from truerate.project import Project
from truerate.protocol.runs import find_run
from truerate.protocol.samples import judge_sample
from truerate.protocol.validation import validation_of
from truerate.store.tables.traces import SAMPLES, Sample
from truerate.store.tables.verdicts import Run
from truerate.wording import command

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


def latest_judged_sample(project: Project, judge: str, version: JudgeVersion) -> tuple[Sample, Run]:
    found = project.store.tuples(_LATEST, judge=judge, fingerprint=version.fingerprint)
    run = find_run(project, found[0][0]) if found else None
    if run is None:
        raise Refused(
            "no_sample",
            f"This version of {judge} has judged no sample to draw from. Give it production "
            f"traces: {command('audit', judge, '--traces', 'FILE')}",
        )
    return project.store.find(SAMPLES, sample_id=found[0][1])[0], run


def judge_any_version(
    project: Project, judge: str, version: JudgeVersion, sample: Sample, options: CallOptions
) -> Run:
    """With or without a final test. With one, the run is the one that an estimate would make."""
    test = validation_of(project, judge, version).final_test
    tested = test.reported_models if test and test.fingerprint == version.fingerprint else ()
    return judge_sample(project, judge, version, sample, options, tested)
