"""A failure mode's labelled traces as they stand now: label, split and group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Self

from truerate import sql
from truerate.labels.groups import name_groups
from truerate.labels.tables import Split
from truerate.project_folder import ProjectFolder
from truerate.values import Frozen, PassFail, digest
from truerate.wording import counted, listed

if TYPE_CHECKING:
    from truerate.traces import Recorded


class Member(Frozen):
    trace_id: str
    content_hash: str
    group_id: str | None
    turns: str | None
    copy_key: str | None
    # The majority's. None on a tie, while it waits for a re-check, or once all are withdrawn.
    label: PassFail | None
    # The same among labels given with no verdict known. The two numbers count this one.
    blind_label: PassFail | None
    conflict: bool
    contested: bool
    relabelled: bool
    recheck: bool
    reason: str | None
    close_call: bool
    # False if a verdict chose it for labelling, or was known for all its labels.
    blind: bool
    for_tuning: bool
    forgotten: bool
    split: Split | None
    test_set: int | None

    @property
    def usable(self) -> bool:
        return self.label is not None and not self.forgotten

    @property
    def labelled(self) -> bool:
        """A tie is dealt and judged like any other trace: that is where judges miss."""
        return (self.label is not None or self.conflict) and not self.forgotten

    @property
    def counts(self) -> bool:
        """Whether it has a label that may count towards the two numbers."""
        return self.usable and self.blind

    @property
    def tied(self) -> bool:
        """Among all its labels, or among the blind ones."""
        return self.labelled and (self.conflict or (self.relabelled and self.blind_label is None))


@dataclass(frozen=True)
class ClassCounts:
    failures: int
    good: int

    @classmethod
    def of(cls, members: Iterable[Member]) -> Self:
        labels = Counter(one.blind_label for one in members if one.labelled and one.blind)
        return cls(labels[PassFail.FAIL], labels[PassFail.PASS])

    @property
    def total(self) -> int:
        return self.failures + self.good

    def missing(self, needed: int) -> "ClassCounts":
        return ClassCounts(max(needed - self.failures, 0), max(needed - self.good, 0))

    @property
    def more(self) -> str:
        """As a number still needed: "3 more fail labels"."""
        kinds = ((self.failures, "fail"), (self.good, "pass"))
        return listed([counted(count, f"more {kind} label") for count, kind in kinds if count])

    def __str__(self) -> str:
        return f"{self.failures:,} fail and {self.good:,} pass"


@dataclass(frozen=True)
class Members:
    mode: str
    all: tuple[Member, ...]
    # Trace id -> the name of its group.
    group_of: Mapping[str, str]
    # Groups that were used in another data folder -> where they go here. Only dealing looks it up.
    used_elsewhere: Mapping[str, Split] = field(default_factory=dict)

    @cached_property
    def by_id(self) -> dict[str, Member]:
        return {member.trace_id: member for member in self.all}

    @cached_property
    def test_set(self) -> int:
        return max((member.test_set or 1 for member in self.all), default=1)

    @cached_property
    def groups(self) -> dict[str, list[Member]]:
        groups = defaultdict(list)
        for member in self.all:
            groups[self.group_of[member.trace_id]].append(member)
        return dict(groups)

    def within(self, split: Split | None) -> list[Member]:
        """The usable members of a split. None gives those that wait for one."""
        return [member for member in self.all if member.split == split and member.usable]

    def dealt_to(self, split: Split | None) -> list[Member]:
        """As `within`, with the ties."""
        return [member for member in self.all if member.split == split and member.labelled]

    def testable(self, split: Split) -> list[Member]:
        """The members of the test or the reserve that a final test may use.

        A later duplicate or a changed group can tie one to a trace that tuning has seen.
        """
        seen = self.used_elsewhere.keys() | {
            self.group_of[member.trace_id]
            for member in self.all
            if member.split in (Split.EXAMPLES, Split.TUNING)
        }
        return [
            member
            for member in self.dealt_to(split)
            if member.blind and self.group_of[member.trace_id] not in seen
        ]


def definition_hash(project: ProjectFolder, mode: str) -> str:
    return digest(project.definition(mode))


def load_members(project: ProjectFolder, mode: str) -> Members:
    rows = project.store.rows(
        Member,
        sql.query("members"),
        mode=mode,
        definition_hash=definition_hash(project, mode),
        system_is_judged=project.system_is_judged,
    )
    return Members(mode, tuple(rows), group_names(rows))


def sealed_content(project: ProjectFolder, modes: Iterable[str]) -> set[str]:
    """The content hashes that these modes' judges must not see outside a final test."""
    query = "SELECT content_hash FROM {_sealed} WHERE list_contains($modes, mode)"
    return {row[0] for row in project.store.tuples(query, modes=list(modes))}


def group_names(traces: Sequence["Member | Recorded"]) -> dict[str, str]:
    """Trace id -> the name of its group."""
    names = _named(tuple((t.content_hash, t.group_id, t.turns, t.copy_key) for t in traces))
    return {trace.trace_id: names[trace.content_hash] for trace in traces}


# One page or command loads the same members many times.
_named = lru_cache(maxsize=4)(name_groups)
