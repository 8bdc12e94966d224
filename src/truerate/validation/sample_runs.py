"""Judging a sample for an audit, which needs no final test."""

from truerate.judges import JudgeVersion, Run
from truerate.models import CallOptions
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample, judge_sample
from truerate.validation.state import validation_of


def judge_any_version(
    project: ProjectFolder, judge: str, version: JudgeVersion, sample: Sample, options: CallOptions
) -> Run:
    """With or without a final test. With one, the run is the one that an estimate would make."""
    test = validation_of(project, judge, version).final_test
    tested = test.reported_models if test and test.fingerprint == version.fingerprint else ()
    return judge_sample(project, judge, version, sample, options, tested)
