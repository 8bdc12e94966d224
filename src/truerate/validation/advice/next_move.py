"""What to do after a tuning round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from truerate.judges import JudgeVersion, stored_version
from truerate.project_folder import ProjectFolder
from truerate.validation.advice.bunching import Bunch, find_bunch
from truerate.validation.advice.cut_offs import CutOffs, cut_offs_of
from truerate.validation.agreement import MINIMUM, TARGET, both_above
from truerate.validation.rounds import rescored, rounds_of
from truerate.validation.tables import Round

_REWORDING = {"the prompt", "the examples", "the definition", "the labels"}


class Move(StrEnum):
    FINAL_TEST = "final_test"
    ACCEPT_OR_GO_ON = "accept_or_go_on"
    MEND_REPLIES = "mend_replies"
    SPELL_OUT_FAILURES = "spell_out_failures"
    SAY_WHAT_DOES_NOT_COUNT = "say_what_does_not_count"
    STRONGER_MODEL_OR_SPLIT = "stronger_model_or_split"
    STOP_REWORDING = "stop_rewording"
    MOVE_CUT_OFF = "move_cut_off"
    FILL_IN_VERDICTS = "fill_in_verdicts"
    IMPROVE_ELSEWHERE = "improve_elsewhere"


# These speak of tuning alone. Whether a final test can follow is for the next step to say.
ADVICE = {
    Move.FINAL_TEST: "Stop tuning.",
    Move.ACCEPT_OR_GO_ON: "Accept this judge, or go on towards 90%.",
    Move.MEND_REPLIES: (
        "Most of its errors are replies with no verdict. Mend the form of the reply first."
    ),
    Move.SPELL_OUT_FAILURES: "Only catching is low. Spell out more of the cases that fail.",
    Move.SAY_WHAT_DOES_NOT_COUNT: "Only agreeing is low. Say what does not count as a failure.",
    Move.STRONGER_MODEL_OR_SPLIT: (
        "Both numbers are low. Try a stronger model, or split the failure mode into narrower ones."
    ),
    Move.STOP_REWORDING: (
        "Two rounds of rewording brought no gain, so stop rewording. Check the labels, give the "
        "judge more inputs, try a stronger model, or split the failure mode."
    ),
    Move.MOVE_CUT_OFF: "Another cut-off would do better.",
    Move.FILL_IN_VERDICTS: (
        "Most of its errors are traces with no recorded verdict. Have the judge score them, and "
        "import them again."
    ),
    Move.IMPROVE_ELSEWHERE: (
        "Read the disagreements, and improve the judge where it runs. Then give model_version a "
        "new value, and import its new verdicts."
    ),
}


@dataclass(frozen=True)
class NextMove:
    move: Move
    bunch: Bunch | None
    advice: str
    # None for a judge that gives no score.
    cut_offs: CutOffs | None = None
    caveats: tuple[str, ...] = ()

    def lines(self) -> Iterator[str]:
        yield self.advice
        if bunch := self.bunch:
            yield (
                f"Errors bunch where {bunch.field} is {bunch.value!r}: {bunch.errors} of "
                f"{bunch.traces} traces, against {bunch.other_errors} of {bunch.other_traces} "
                "elsewhere. That is beyond chance, so read those first."
            )
        yield from self.caveats


def next_move(project: ProjectFolder, tuned: Round) -> NextMove:
    version = stored_version(project, tuned.fingerprint)
    cut_offs = cut_offs_of(project, tuned, version.cut_off) if version.cut_off else None
    move = _move(project, tuned, version, cut_offs)
    return NextMove(move, find_bunch(project, tuned), ADVICE[move], cut_offs, version.caveats)


def _move(
    project: ProjectFolder, tuned: Round, version: JudgeVersion, cut_offs: CutOffs | None
) -> Move:
    if both_above(tuned, TARGET):
        return Move.FINAL_TEST
    if cut_offs and (cut_offs.is_reversed or cut_offs.clears_more(map(float, (MINIMUM, TARGET)))):
        return Move.MOVE_CUT_OFF
    earlier = [one for one in rounds_of(project, tuned.judge) if one.number < tuned.number]
    if _stalled(project, [*earlier, tuned]):
        return Move.STOP_REWORDING
    if both_above(tuned, MINIMUM):
        return Move.ACCEPT_OR_GO_ON
    if tuned.no_verdict > tuned.missed + tuned.false_alarms:
        return Move.FILL_IN_VERDICTS if version.is_recorded else Move.MEND_REPLIES
    if version.is_recorded:
        return Move.IMPROVE_ELSEWHERE
    if tuned.agreed > MINIMUM * tuned.good:
        return Move.SPELL_OUT_FAILURES
    if tuned.caught > MINIMUM * tuned.failures:
        return Move.SAY_WHAT_DOES_NOT_COUNT
    return Move.STRONGER_MODEL_OR_SPLIT


def _stalled(project: ProjectFolder, rounds: Sequence[Round]) -> bool:
    """Whether the last two rewordings did no better than the version before them."""
    versions = [one for one in rounds if set(one.changed) != {"the labels"}][-3:]
    if len(versions) < 3 or any(set(one.changed) - _REWORDING for one in versions[1:]):
        return False
    # Labels may have changed between the rounds, which would pass for a gain or a loss.
    today = (rescored(project, one) for one in versions)
    before, *since = (one.catches_rate + one.agrees_rate for one in today)
    return max(since) <= before + 1e-9
