"""DeepEval's G-Eval as pass or fail, with its steps given so that a trace takes one call."""

import job
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import GEval
from deepeval.models import OpenAIModel
from deepeval.test_case import LLMTestCase, SingleTurnParams

judge = GEval(
    "judge",
    [SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT],
    evaluation_steps=[job.PROMPT.partition("Customer:")[0]],
    model=OpenAIModel(job.MODEL, base_url=job.URL),
    strict_mode=True,
)
result = evaluate(
    [LLMTestCase(input=row["input"], actual_output=row["output"]) for row in job.ROWS],
    [judge],
    async_config=AsyncConfig(max_concurrent=job.CONCURRENCY),
    display_config=DisplayConfig(
        show_indicator=False, print_results=False, inspect_after_run=False
    ),
    # Its cache rewrites one file after every trace, which would slow it unfairly.
    cache_config=CacheConfig(write_cache=False),
)
job.report([not case.success for case in result.test_results])
