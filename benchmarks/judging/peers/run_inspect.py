"""Inspect AI's model grader, on answers that are already recorded."""

import job
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import Generate, Solver, TaskState, solver


@solver
def recorded() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.output = ModelOutput.from_content("recorded", state.metadata["recorded"])
        return state

    return solve


template = job.PROMPT.format(input="{question}", output="{answer}") + "{instructions}"
samples = [
    Sample(row["input"], id=row["id"], metadata={"recorded": row["output"]}) for row in job.ROWS
]
(log,) = eval(
    Task(dataset=samples, solver=recorded(), scorer=model_graded_qa(template)),
    model=f"openai-api/openai/{job.MODEL}",
    model_base_url=job.URL,
    max_connections=job.CONCURRENCY,
    display="none",
    log_realtime=False,
)
job.report([sample.scores["model_graded_qa"].value == "I" for sample in log.samples])
