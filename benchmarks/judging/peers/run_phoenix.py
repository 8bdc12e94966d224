"""Phoenix evals' classifier, with its rate limiter raised out of the way."""

import asyncio

import job
import pandas as pd
from phoenix.evals import LLM, async_evaluate_dataframe, create_classifier

llm = LLM(provider="openai", model=job.MODEL, base_url=job.URL, initial_per_second_request_rate=1e5)
judge = create_classifier("judge", job.PROMPT, llm, choices=["pass", "fail"])
frame = pd.DataFrame(job.ROWS)[["input", "output"]]
scored = asyncio.run(
    async_evaluate_dataframe(frame, [judge], concurrency=job.CONCURRENCY, hide_tqdm_bar=True)
)
job.report([score["label"] == "fail" for score in scored["judge_score"] if score])
