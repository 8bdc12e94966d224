"""The stage that says how an edit changed a judge."""

from truerate.project import Project
from truerate.protocol.descriptions import against_the_bars, two_numbers
from truerate.protocol.rounds import chosen_round
from truerate.store.tables.measurements import Round
from truerate.tasks.stage import stage
from truerate.watching import watcher


@stage
def compare_with_last_round(project: Project, tuned: Round) -> None:
    lines = [f"{tuned.judge}, round {tuned.number}", *two_numbers(tuned), against_the_bars(tuned)]
    if tuned.number > 1:
        last = chosen_round(project, tuned.judge, tuned.number - 1)
        lines += [f"Round {last.number}", *two_numbers(last)]
    watcher().note("\n  ".join(lines))
