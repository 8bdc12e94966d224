"""Generated traces with a judge's scores and some labels, and how each real server takes them."""

import random
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from support.platform_servers import wait_until

# Each trace's tool runs this long after its root starts, so some traces straddle a window's edge.
TOOL_DELAY = timedelta(seconds=30)
TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
FIRST_DAY = TODAY - timedelta(days=5)


class Generated(NamedTuple):
    id: str
    time: datetime
    question: str
    answer: str
    fails: bool
    score: float
    # Generated too, and marked as a person's.
    label: str | None

    @property
    def flagged(self):
        return self.score < 0.5


def generate(seed, count, labelled, failing=0.3):
    """Five days of traffic. The last trace of each day has its tool call in the next."""
    chance, traces = random.Random(seed), []
    with_label = set(chance.sample(range(count), labelled))
    for number in range(count):
        fails = chance.random() < failing
        flagged = chance.random() < (0.94 if fails else 0.06)
        traces.append(
            Generated(
                f"{chance.getrandbits(128):032x}",
                FIRST_DAY + timedelta(days=5) * (number + 1) / count - TOOL_DELAY / 2,
                f"Where is parcel {number}?",
                # Longer than MLflow's previews.
                f"Parcel {number} comes tomorrow.{' Thank you.' * 100 * (number == 0)}",
                fails,
                round(chance.uniform(0, 0.45) + (0 if flagged else 0.55), 3),
                ("fail" if fails else "pass") if number in with_label else None,
            )
        )
    return traces


def fill_phoenix(project, traces, tools=True):
    """Half of the labels are on the root span and half on the trace, as Phoenix allows both."""
    from phoenix.client import Client

    client, spans, on_spans, on_traces = Client(), [], [], []
    for number, one in enumerate(traces):
        root = one.id[:16]
        spans.append(_span(one, root, "CHAIN", one.time, one.question, one.answer))
        if tools:
            tool = _span(one, one.id[16:], "TOOL", one.time + TOOL_DELAY, "parcel", "in a van")
            spans.append(tool | {"parent_id": root})
        score = {"score": one.score, "explanation": "The judge's reason."}
        on_spans.append(
            {"span_id": root, "name": "grounded", "annotator_kind": "LLM", "result": score}
        )
        if one.label:
            label = {"name": "correct", "annotator_kind": "HUMAN", "result": {"label": one.label}}
            if number % 2:
                on_spans.append(label | {"span_id": root})
            else:
                on_traces.append(label | {"trace_id": one.id})
    for start in range(0, len(spans), 500):
        part = spans[start : start + 500]
        client.spans.log_spans(project_identifier=project, spans=part, timeout=300)
        _wait_for_span(client, project, part[-1]["context"]["span_id"])
    for start in range(0, len(on_spans), 250):
        client.spans.log_span_annotations(span_annotations=on_spans[start : start + 250], sync=True)
    client.traces.log_trace_annotations(trace_annotations=on_traces, sync=True)


def _wait_for_span(client, project, span_id):
    """Phoenix queues spans, and stores them in order."""
    wait_until(
        lambda: (
            any(one["name"] == project for one in client.projects.list())
            and client.spans.get_spans(project_identifier=project, span_ids=[span_id], timeout=300)
        )
    )


def _span(trace, span_id, kind, start, given, made):
    return {
        "name": "track" if kind == "TOOL" else "answer",
        "context": {"trace_id": trace.id, "span_id": span_id},
        "span_kind": kind,
        "start_time": start.isoformat(),
        "end_time": (trace.time + 2 * TOOL_DELAY).isoformat(),
        "status_code": "OK",
        "attributes": {"input.value": given, "output.value": made},
    }


def fill_mlflow(experiment, traces):
    """Gives the traces with the ids that MLflow chose."""
    import mlflow
    from mlflow.entities import AssessmentSource

    def nanoseconds(time):
        return round(time.timestamp() * 1000) * 10**6

    experiment_id, logged = mlflow.MlflowClient().create_experiment(experiment), []
    for one in traces:
        start, later, end = (nanoseconds(one.time + TOOL_DELAY * step) for step in range(3))
        root = mlflow.start_span_no_context(
            "answer", inputs=one.question, experiment_id=experiment_id, start_time_ns=start
        )
        tool = mlflow.start_span_no_context("track", "TOOL", root, "parcel", start_time_ns=later)
        tool.end("in a van", end_time_ns=end)
        root.end(one.answer, end_time_ns=end)
        logged.append(one._replace(id=root.trace_id))
        for name, value, kind in (
            ("grounded", one.score, "LLM_JUDGE"),
            ("correct", one.label, "HUMAN"),
        ):
            if value is not None:
                source = AssessmentSource(kind, "generated")
                mlflow.log_feedback(trace_id=root.trace_id, name=name, value=value, source=source)
    return logged
