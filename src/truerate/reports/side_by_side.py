"""A failure mode's judges side by side, from the rounds that they have had. It calls no model."""

from dataclasses import dataclass

from truerate.errors import TruerateError
from truerate.project_folder import ProjectFolder
from truerate.validation import Ranking, rank, round_entrant, rounds_of


@dataclass(frozen=True)
class JudgeTable:
    mode: str
    # None until two judges have a round on some of the same traces.
    ranking: Ranking | None
    # Each row's judge, by the row's name.
    judges: dict[str, str]
    no_round: tuple[str, ...]
    obstacle: TruerateError | None = None


def judge_table(project: ProjectFolder, mode: str) -> JudgeTable:
    names = [name for name, judge in project.settings.judges.items() if judge.mode == mode]
    rounds = {name: rounds_of(project, name) for name in names}
    no_round = tuple(name for name in names if not rounds[name])
    try:
        entrants = [round_entrant(project, own[-1]) for own in rounds.values() if own]
        ranking = rank(project, entrants) if len(entrants) > 1 else None
    except TruerateError as obstacle:
        return JudgeTable(mode, None, {}, no_round, obstacle)
    return JudgeTable(mode, ranking, {one.name: one.run.judge for one in entrants}, no_round)
