"""Keeping the traces of a release that a gate tried apart from production."""

from truerate.project_folder import ProjectFolder
from truerate.samples.tables import CANDIDATES, Candidate


def candidate_samples(project: ProjectFolder) -> set[str]:
    return {row[0] for row in project.store.tuples("FROM {_candidates}")}


def note_drawing(project: ProjectFolder, sample_id: str, *, is_new: bool, for_gate: bool) -> None:
    """A sample is production once anything but a gate has drawn it, before the gate or after."""
    if is_new if for_gate else sample_id in candidate_samples(project):
        project.store.append(CANDIDATES, [Candidate(sample_id=sample_id, released=not for_gate)])
