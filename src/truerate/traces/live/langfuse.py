"""Langfuse's observations, with each trace's scores."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from langfuse.api import LangfuseAPI

from truerate.errors import BadInput
from truerate.traces.live.address import Address, Period
from truerate.traces.live.failures import PatientClient, failures_worded, no_such_project
from truerate.traces.live.rows import Fetched, FetchedStep, batches, of_traces_begun_in, widened
from truerate.traces.readers.field_names import Record

# The server cuts a value of metadata at this length, unless its key is asked for by name.
_CUT_AT = 200


def rows(address: Address, scratch: Path) -> Iterator[Fetched]:
    public, secret = os.getenv("LANGFUSE_PUBLIC_KEY"), os.getenv("LANGFUSE_SECRET_KEY")
    if not (public and secret):
        raise BadInput("Set LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY to the project's keys.")
    server = (
        os.getenv("LANGFUSE_BASE_URL") or os.getenv("LANGFUSE_HOST") or "https://cloud.langfuse.com"
    )
    with failures_worded(address, server), PatientClient() as http:
        # `Langfuse()` would also start an exporter of this process's own spans.
        api = LangfuseAPI(
            base_url=server.rstrip("/"), username=public, password=secret, httpx_client=http
        )
        # The keys choose the project. The name guards against another project's keys.
        projects = api.projects.get().data
        if not any(address.project in (one.name, one.id) for one in projects):
            raise no_such_project(address, server, (one.name for one in projects))
        steps = _observations(api, widened(address.period))
        yield from _scored(api, of_traces_begun_in(address.period, steps, scratch))


def _observations(api: LangfuseAPI, period: Period) -> Iterator[FetchedStep]:
    cursor = None
    expanded: set[str] = set()
    while True:
        page = api.observations.get_many(
            fields="core,basic,io,metadata,model,trace_context",
            expand_metadata=",".join(sorted(expanded)) or None,
            from_start_time=period.start,
            to_start_time=period.end,
            limit=1000,
            cursor=cursor,
        )
        metadata = (pair for one in page.data for pair in (one.metadata or {}).items())
        if cut := {key for key, value in metadata if _may_be_cut(value)} - expanded:
            expanded |= cut
            continue
        for one in page.data:
            is_root = one.is_root_observation or not one.parent_observation_id
            row = {"parentObservationId": None} | json.loads(one.json())
            yield FetchedStep(one.trace_id or one.id, is_root, one.start_time, row)
        # A page may be short, or empty, with more to come.
        if not (cursor := page.meta.cursor):
            return


def _may_be_cut(value: object) -> bool:
    return len(str(value).encode(errors="replace")) >= _CUT_AT


def _scored(api: LangfuseAPI, steps: Iterator[Fetched]) -> Iterator[Fetched]:
    """Scores are asked for by trace, since a person may give one long after the period."""
    asked: set[str] = set()
    for batch in batches(steps, 1000):
        new = sorted({step.trace_id for step in batch} - asked)
        asked.update(new)
        scores = defaultdict(list)
        for trace_ids in batches(new, 100):
            for score in _scores(api, trace_ids):
                subject = score["subject"]
                scores[subject.get("traceId") or subject["id"]].append(score)
        for trace_id, row in batch:
            yield Fetched(trace_id, row | {"scores": scores.pop(trace_id, [])})


def _scores(api: LangfuseAPI, trace_ids: list[str]) -> Iterator[Record]:
    cursor = None
    while True:
        page = api.scores.get_many(
            trace_id=",".join(trace_ids),
            fields="details,subject,annotation",
            limit=100,
            cursor=cursor,
        )
        yield from (json.loads(one.json()) for one in page.data)
        if not (cursor := page.meta.cursor):
            return
