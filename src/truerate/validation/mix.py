"""What kinds of trace a final test or a judged sample holds."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from truerate import sql
from truerate.judges import verdict_fields, without_fields
from truerate.labels import CLAIMS, Split, load_members
from truerate.project_folder import ProjectFolder
from truerate.samples import PartOf, sample_group_names
from truerate.stats import Mix, Traits, Value, mix_of
from truerate.traces import Trace, flat_fields, load_traces
from truerate.validation.agreement import Judged
from truerate.validation.tables import FinalTest
from truerate.values import PassFail, as_score

# More traces than this would add time, and no power that a test's few labels could use.
MOST_COMPARED = 2000
LONGEST_VALUE = 60
# These say when a trace was made, not what kind it is, and every later sample differs in them.
_WHEN_NAME = re.compile(
    r"(?<![a-z])(release|version|build|commit|sha|revision|deploy(ment)?"
    r"|date|timestamp|(week)?day|week|month|year|created|updated)(?![a-z])"
)
_WRAPPERS = re.compile(r"^((meta|metadata|attributes|properties|extra|fields|info)\.)+")
_WHEN_VALUE = re.compile(r"v\d+(\.\d+)*$|v?\d+\.\d+\.\d|\d{4}-\d\d")


class JudgedRun(Protocol):
    @property
    def sample_id(self) -> str: ...
    @property
    def run_id(self) -> str: ...


class SampleRun(NamedTuple):
    sample_id: str
    run_id: str


def traits_of(trace: Trace, group: str, verdicts: Sequence[str] = ()) -> Traits:
    """`verdicts` names the fields that hold judges' own verdicts, which move with the rate."""
    fields = defaultdict(list)
    for name, held in flat_fields(without_fields(trace.fields, verdicts)):
        if not says_when(name) and (value := _plain(held)) is not None:
            fields[_plain_name(name)].append(value)
    # A list of numbers, such as an embedding, names no kind.
    kept = {
        name: values
        for name, values in fields.items()
        if len(values) == 1 or any(isinstance(value, str) for value in values)
    }
    # The system prompt is left out: a release changes it in every trace alike.
    said = [message for message in trace.messages if message.role != "system"]
    texts = [message.text for message in said]
    texts += [call.arguments for message in said for call in message.tool_calls]
    return Traits(kept, sum(map(len, (*texts, *trace.context))), group)


def mix_of_test(project: ProjectFolder, test: FinalTest) -> Mix | None:
    """None when the project no longer has most of the test's traces."""
    claims = project.store.find(CLAIMS, claim_id=test.final_test_id)
    if not claims:
        return None
    members, labels = load_members(project, test.mode), claims[0].labels
    tested = dict(zip(claims[0].trace_ids, labels, strict=True))
    peers = [m.trace_id for m in members.all if m.split in (Split.EXAMPLES, Split.TUNING)]
    traits: dict[PassFail | None, list[Traits]] = defaultdict(list)
    verdicts = verdict_fields(project)
    for trace in load_traces(project, {*tested, *peers[:MOST_COMPARED]}).values():
        group = members.group_of.get(trace.id, trace.id)
        traits[tested.get(trace.id)].append(traits_of(trace, group, verdicts))
    if any(2 * len(traits[label]) <= labels.count(label) for label in PassFail):
        return None
    return mix_of(traits[PassFail.FAIL], traits[PassFail.PASS], traits[None])


def mix_of_traces(project: ProjectFolder, tested: Sequence[tuple[Trace, Judged]]) -> Mix:
    verdicts = verdict_fields(project)
    failures, good = (
        [traits_of(trace, one.group, verdicts) for trace, one in tested if one.label == label]
        for label in (PassFail.FAIL, PassFail.PASS)
    )
    return mix_of(failures, good)


def judged_traits(
    project: ProjectFolder, runs: Sequence[JudgedRun]
) -> tuple[list[Traits], list[Traits]]:
    """Those of the flagged traces and those of the rest, in a random part of these samples."""
    return judged_traits_by_part(project, runs, lambda _: True)[True]


def judged_traits_by_part(
    project: ProjectFolder, runs: Sequence[JudgedRun], part_of: PartOf
) -> dict[Hashable, tuple[list[Traits], list[Traits]]]:
    parts: dict[Hashable, tuple[list[Traits], list[Traits]]] = defaultdict(lambda: ([], []))
    sample_ids = [run.sample_id for run in runs]
    groups, verdicts = sample_group_names(project, sample_ids), verdict_fields(project)
    for row in project.store.stream(
        sql.query("judged_traces"),
        sample_ids=sample_ids,
        run_ids=[run.run_id for run in runs],
        most=MOST_COMPARED,
    ):
        trace = Trace.from_row(row)
        traits = traits_of(trace, groups.get(row["content_hash"], row["content_hash"]), verdicts)
        flagged, rest = parts[part_of(trace)]
        (flagged if row["verdict"] == PassFail.FAIL else rest).append(traits)
    return parts


@lru_cache(maxsize=1024)
def says_when(name: str) -> bool:
    return bool(_WHEN_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))


@lru_cache(maxsize=1024)
def _plain_name(name: str) -> str:
    """One name for `lang`, `Lang` and `metadata.lang`: two files seldom nest a field alike."""
    return re.sub(r"[\s-]+", "_", _WRAPPERS.sub("", name.strip().casefold()))


def _plain(value: Any) -> Value | None:
    """The same value, whether it came from JSON or from a spreadsheet."""
    text = str(value).strip().casefold()
    if (number := as_score(text)) is not None:
        return number
    return text[:LONGEST_VALUE] if text and not _WHEN_VALUE.match(text) else None
