"""The task that says how an edit changed a judge."""

from dataclasses import replace

from truerate.project_folder import ProjectFolder
from truerate.tasks.options import task
from truerate.validation import (
    Round,
    against_the_bars,
    chosen_round,
    compare_rounds,
    describe_comparison,
    two_numbers,
)
from truerate.watching import watcher


@task
def compare_with_last_round(project: ProjectFolder, tuned: Round) -> None:
    lines = list(two_numbers(tuned))
    last = chosen_round(project, tuned.judge, max(tuned.number - 1, 1))
    if last != tuned and last.mode == tuned.mode:
        # This goes to Prefect's logs, and a prompt can quote an example trace.
        compared = replace(compare_rounds(project, last, tuned), prompt_diff=())
        lines = list(describe_comparison(compared))
    heading = f"{tuned.judge}, round {tuned.number}. {against_the_bars(tuned)}"
    watcher().note("\n  ".join([heading, *lines]))
