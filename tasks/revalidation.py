"""The stage that says how an edit changed a judge."""

from dataclasses import replace

from truerate.project import Project
from truerate.protocol.descriptions import against_the_bars, two_numbers
from truerate.protocol.rounds import chosen_round
from truerate.store.tables.measurements import Round
from truerate.tasks.stage import stage
from truerate.tuning.comparing import compare_rounds, describe_comparison
from truerate.watching import watcher


@stage
def compare_with_last_round(project: Project, tuned: Round) -> None:
    lines = list(two_numbers(tuned))
    last = chosen_round(project, tuned.judge, max(tuned.number - 1, 1))
    if last != tuned and last.mode == tuned.mode:
        # This goes to Prefect's logs, and a prompt can quote an example trace.
        compared = replace(compare_rounds(project, last, tuned), prompt_diff=())
        lines = list(describe_comparison(compared))
    heading = f"{tuned.judge}, round {tuned.number}. {against_the_bars(tuned)}"
    watcher().note("\n  ".join([heading, *lines]))
