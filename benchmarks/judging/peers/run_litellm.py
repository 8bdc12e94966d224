"""The least that can be done with LiteLLM: no retries, no cache, nothing stored."""

import asyncio
import json

import job
import litellm


async def main() -> None:
    rows, fails = iter(job.ROWS), []

    async def work() -> None:
        for row in rows:
            messages = [{"role": "user", "content": job.PROMPT.format(**row)}]
            reply = await litellm.acompletion(f"openai/{job.MODEL}", messages, api_base=job.URL)
            fails.append(json.loads(reply.choices[0].message.content)["result"] == "Fail")

    await asyncio.gather(*(work() for _ in range(job.CONCURRENCY)))
    job.report(fails)


asyncio.run(main())
