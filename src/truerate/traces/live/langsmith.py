"""LangSmith's runs, each with its feedback."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from langsmith import Client, Langsmith
from langsmith.utils import LangSmithNotFoundError, LangSmithRetry

from truerate.traces.live.address import Address, Period
from truerate.traces.live.failures import (
    RATE_LIMIT_WAITS,
    RETRIES,
    failures_worded,
    no_such_project,
)
from truerate.traces.live.rows import Fetched, FetchedStep, batches, of_traces_begun_in, widened

# Unasked, a query gives only ids, and only the last day's.
_SELECTS: Any = [
    *("ID", "TRACE_ID", "PARENT_RUN_IDS", "THREAD_ID", "NAME", "RUN_TYPE", "STATUS", "ERROR"),
    *("START_TIME", "INPUTS", "OUTPUTS", "METADATA", "TAGS"),
]
# No run is kept for longer, and a query may not span more than 401 days.
_KEPT_FOR = timedelta(days=400)
_RETRY = LangSmithRetry(
    total=RATE_LIMIT_WAITS,
    connect=RETRIES,
    status_forcelist=[429, 500, 502, 503, 504],
    backoff_factor=0.25,
    raise_on_status=False,
)


def rows(address: Address, scratch: Path) -> Iterator[Fetched]:
    with failures_worded(address, "LANGSMITH_ENDPOINT"):
        # Batch tracing would start a thread that talks to the server by itself.
        client = Client(auto_batch_tracing=False, retry_config=_RETRY, tracing_mode="langsmith")
    with failures_worded(address, client.api_url), closing(client):
        try:
            project = client.read_project(project_name=address.project)
        except LangSmithNotFoundError as error:
            if error.__context__:  # The server has no list of projects at all.
                raise
            raise no_such_project(address, client.api_url) from None
        steps = _runs(client, str(project.id), widened(address.period))
        for batch in batches(of_traces_begun_in(address.period, steps, scratch), 100):
            feedback = defaultdict(list)
            for one in client.list_feedback(run_ids=[run["id"] for _, run in batch]):
                feedback[str(one.run_id)].append(one.model_dump(mode="json"))
            for trace_id, run in batch:
                yield Fetched(trace_id, run | {"feedback": feedback[run["id"]]})


def _runs(client: Client, project_id: str, period: Period) -> Iterator[FetchedStep]:
    end = min(period.end, datetime.now(UTC))
    # `client.runs` is async, and a notebook's thread has a running loop already.
    with Langsmith(
        base_url=re.sub(r"/api(/v1)?$", "", client.api_url),
        api_key=client.api_key,
        tenant_id=client.workspace_id,
        max_retries=RATE_LIMIT_WAITS,
    ) as api:
        query: dict[str, Any] = {
            "project_ids": [project_id],
            "min_start_time": max(period.start, end - _KEPT_FOR),
            "max_start_time": end,
        }
        while True:
            page = api.runs.query(**query, selects=_SELECTS, page_size=1000)
            for run in page.items:
                row = {"inputs": None} | run.to_dict(mode="json")
                yield FetchedStep(run.trace_id, not run.parent_run_ids, run.start_time, row)
            # The client's own iterator stops at an empty page, even one with a cursor.
            if not page.next_cursor:
                return
            query["cursor"] = page.next_cursor
