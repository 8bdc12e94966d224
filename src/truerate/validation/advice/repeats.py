"""How often a judge changes its verdict when it is asked the same thing again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from truerate.judges import RUNS, Purpose, Run, run_verdicts, stored_version
from truerate.labels import load_members
from truerate.models import CallOptions
from truerate.project_folder import ProjectFolder
from truerate.stats import Share, design_effect_of, share
from truerate.validation.rounds import judge_tuning
from truerate.validation.tables import Round
from truerate.wording import counted, describe_share


@dataclass(frozen=True)
class Flips:
    repeats: int
    # Of all the repeated verdicts, those that differ from the round's. A no verdict is one too.
    verdicts: Share
    traces: int
    unsteady_traces: int


def repeat_round(project: ProjectFolder, tuned: Round, options: CallOptions) -> Run:
    """Ask about every tuning trace again, past the cache.

    The salt moves on only when a repeat is complete, so an interrupted one is not paid for twice.
    """
    done = project.store.find(RUNS, fingerprint=tuned.fingerprint, purpose=Purpose.REPEAT)
    return judge_tuning(
        project,
        tuned.judge,
        stored_version(project, tuned.fingerprint),
        load_members(project, tuned.mode),
        replace(options, cache_salt=f"repeat {len(done) + 1}"),
    )


def count_flips(project: ProjectFolder, tuned: Round, repeats: Sequence[Run]) -> Flips:
    first = run_verdicts(project, tuned.run_id)
    again = [run_verdicts(project, run.run_id) for run in repeats]
    group_of = load_members(project, tuned.mode).group_of
    asked = set(first).intersection(*again)
    flips = [
        (trace_id, verdicts[trace_id].verdict != first[trace_id].verdict)
        for trace_id in asked
        for verdicts in again
    ]
    effect = design_effect_of((group_of.get(one, one), flipped) for one, flipped in flips)
    unsteady = [trace_id for trace_id, flipped in flips if flipped]
    return Flips(
        len(again), share(len(unsteady), len(flips), effect), len(asked), len(set(unsteady))
    )


def describe_flips(flips: Flips) -> Iterator[str]:
    yield f"Asked again {counted(flips.repeats, 'time')}, past the cache"
    yield f"  Verdicts that flipped: {describe_share(flips.verdicts)}"
    yield f"  Traces that flipped at least once: {flips.unsteady_traces:,} of {flips.traces:,}"
    if flips.unsteady_traces:
        yield "  A gain or loss of that size between rounds may be chance alone."
