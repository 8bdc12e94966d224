"""Noticing that a file gives known traces other recorded verdicts than the project holds."""

from collections import Counter

from truerate.errors import BadInput
from truerate.judges import parse_version, recorded_versions, values_of_other_versions
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace, word_of
from truerate.wording import counted


class ChangedVerdicts:
    """A value may fill a gap. Once a version is measured, only a new version may change one."""

    def __init__(self, project: ProjectFolder, source: str) -> None:
        self._source, self._versions = source, recorded_versions(project)
        bodies = project.store.tuples("SELECT body FROM {stored.versions}")
        stored = (parse_version(body) for (body,) in bodies)
        self._measured = {(one.name, one.model_version) for one in stored if one.is_recorded}
        self._of_others = {
            judge: values_of_other_versions(project, judge, version)
            for judge, version in self._versions.items()
        }
        self._changed: Counter[str] = Counter()

    def compare(self, old: Trace, new: Trace) -> None:
        changed = set()
        for judge, version in self._versions.items():
            (was, by), (value, now_by) = version.recorded_in(old), version.recorded_in(new)
            if was is None or word_of(was) == word_of(value):
                continue
            is_its_own = by == now_by and old.id not in self._of_others[judge]
            if is_its_own and (version.name, version.model_version) in self._measured:
                raise BadInput(
                    f"{self._source}: the id {old.id!r} has another {version.name!r} in the "
                    f"project, so nothing was stored. {judge} was measured on the values that are "
                    f"there. If the judge has changed, give model_version a new value under "
                    f"[judges.{judge}] in truerate.toml, and import again. To take only the "
                    "file's labels, add --labels-only."
                )
            changed.add(version.name)
        self._changed.update(changed)

    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"The recorded value of {name} changed in {counted(count, 'trace')}."
            for name, count in self._changed.items()
        )
