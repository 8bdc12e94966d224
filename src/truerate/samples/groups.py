"""What the groups in a judged sample do to its range."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from truerate import sql
from truerate.judges import Run
from truerate.labels import name_groups
from truerate.project_folder import ProjectFolder
from truerate.samples.tables import Sample
from truerate.stats import design_effect


class GroupCounts(NamedTuple):
    size: int
    flagged: int
    no_verdict: int
    # Counting exact duplicates once.
    distinct: int


def sample_group_names(project: ProjectFolder, sample_ids: Sequence[str]) -> dict[str, str]:
    """Content hash -> the name of its group. Content that is left out names its own."""
    keys = project.store.tuples(
        sql.query("sample_group_keys"),
        sample_ids=list(sample_ids),
        system_is_judged=project.system_is_judged,
    )
    return {content: name for content, name in name_groups(keys).items() if content != name}


def sample_groups(project: ProjectFolder, sample: Sample, run: Run) -> list[GroupCounts]:
    names, groups = sample_group_names(project, [sample.sample_id]), defaultdict(list)
    for content, *counts in project.store.tuples(sql.query("flags_by_content"), run_id=run.run_id):
        groups[names.get(content, content)].append((*counts, 1))
    return [GroupCounts(*map(sum, zip(*held, strict=True))) for held in groups.values()]


def sample_design_effect(groups: Sequence[GroupCounts]) -> float:
    return design_effect((one.size, one.flagged) for one in groups)


def typical_group_size(groups: Sequence[GroupCounts]) -> float:
    """The design effect of labels that are the same throughout each group.

    Duplicates count once: an audit labels them at random like any others, and trusts no verdict.
    """
    sizes = [one.distinct for one in groups]
    return sum(size**2 for size in sizes) / sum(sizes)
