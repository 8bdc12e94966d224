"""A recorded judge's own words, as the project's labelled traces hold them."""

from collections import deque
from collections.abc import Collection

from truerate.errors import BadInput
from truerate.judges.kinds.recorded import RecordedVersion
from truerate.judges.runs import call_options
from truerate.judges.stored_versions import current_version
from truerate.judges.version import JudgeVersion
from truerate.labels import load_members
from truerate.project_folder import ProjectFolder
from truerate.settings import edit_settings
from truerate.traces import load_traces
from truerate.watching import watcher


def with_pass_word_saved(project: ProjectFolder, judge: str) -> ProjectFolder:
    """It is written down, since a later sample's one other word may be an error message."""
    if not (word := _unnamed_pass_word(project, judge, current_version(project, judge))):
        return project
    edit_settings(project.settings_path, {("judges", judge): {"pass_words": [word]}})
    watcher().note(
        f"The verdicts of {judge} have one word besides fail_words, so that word means pass. It "
        "is saved as pass_words in truerate.toml."
    )
    return project.reloaded()


def why_unreadable(
    project: ProjectFolder, judge: str, version: JudgeVersion, trace_ids: Collection[str]
) -> str | None:
    """What would stop a round on these traces. Reading recorded verdicts costs nothing."""
    if not version.is_recorded or _unnamed_pass_word(project, judge, version):
        return None
    traces = load_traces(project, trace_ids).values
    try:
        version.recorded_digest(traces)
        deque(version.verdicts(traces, call_options(project, judge), judge), maxlen=0)
    except BadInput as fault:
        return fault.message
    return None


def _unnamed_pass_word(project: ProjectFolder, judge: str, version: JudgeVersion) -> str | None:
    if not isinstance(version, RecordedVersion) or version.pass_words or not version.fail_words:
        return None
    labelled = load_members(project, project.judge(judge).mode).by_id
    return version.one_other_word(load_traces(project, labelled).values())
