"""Phoenix's spans, each with its annotations."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from sys import maxsize

import httpx
from phoenix.client import Client
from phoenix.client.utils.config import get_base_url, get_env_client_headers

from truerate.traces.live.address import Address
from truerate.traces.live.failures import PatientClient, failures_worded, no_such_project
from truerate.traces.live.rows import Fetched, batches
from truerate.traces.readers.field_names import Record

# Ids travel in the request's address, whose length servers limit.
_TRACES_A_REQUEST = 100


def rows(address: Address, scratch: Path) -> Iterator[Fetched]:
    with failures_worded(address, "PHOENIX_ENDPOINT"):
        server = str(get_base_url())
    with (
        failures_worded(address, server),
        PatientClient(base_url=server, headers=get_env_client_headers()) as http,
    ):
        client = Client(http_client=http)
        # A name with a slash cannot go in a request's path, and an id can.
        projects = {one["name"]: one["id"] for one in client.projects.list()}
        if (project := projects.get(address.project)) is None:
            raise no_such_project(address, server, projects)
        # The client stops at `limit` without a word, and by default that is 100.
        traces = client.traces.get_traces(
            project_identifier=project,
            start_time=address.period.start,
            end_time=address.period.end,
            limit=maxsize,
            timeout=120,
        )
        for ids in batches(dict.fromkeys(one["trace_id"] for one in traces), _TRACES_A_REQUEST):
            yield from _annotated_spans(client, http, project, ids)


def _annotated_spans(
    client: Client, http: httpx.Client, project: str, trace_ids: list[str]
) -> Iterator[Fetched]:
    spans = client.spans.get_spans(
        project_identifier=project, trace_ids=trace_ids, limit=maxsize, timeout=120
    )
    on_span, on_trace = defaultdict(list), defaultdict(list)
    for one in client.spans.get_span_annotations(
        spans=spans, project_identifier=project, timeout=120
    ):
        on_span[one["span_id"]].append(one)
    for one in _trace_annotations(http, project, trace_ids):
        on_trace[one["trace_id"]].append(one)
    for span in sorted(spans, key=lambda span: bool(span.get("parent_id"))):
        trace_id, span_id = span["context"]["trace_id"], span["context"]["span_id"]
        annotations = on_span[span_id] + on_trace.pop(trace_id, [])
        yield Fetched(trace_id, {**span, "annotations": annotations})


def _trace_annotations(http: httpx.Client, project: str, trace_ids: list[str]) -> Iterator[Record]:
    """The client can write these, and has no method that reads them."""
    query = {"trace_ids": trace_ids, "exclude_annotation_names": ["note"], "limit": "1000"}
    while True:
        page = http.get(f"v1/projects/{project}/trace_annotations", params=query).json()
        yield from page["data"]
        if not page["next_cursor"]:
            return
        query["cursor"] = page["next_cursor"]
