import csv
import gzip
import json
from datetime import datetime
from pathlib import Path

import pytest

from truerate.errors import BadInput
from truerate.traces import (
    LabelOptions,
    Message,
    ReadOptions,
    draw_sample,
    staged_traces,
)
from truerate.traces.model import ToolCall

EXPORTS = Path(__file__).parent / "exports"
SYSTEM = Message("system", "You help with orders.")
LOST = (
    SYSTEM,
    Message("user", "Where is order 1042?"),
    Message("assistant", "", (ToolCall("find_order", '{"order":"1042"}'),)),
    Message("tool", '{"status":"lost"}', name="find_order"),
    Message("assistant", "It arrives today."),
)
SHIPPED = (
    SYSTEM,
    Message("user", "Do you ship to Malmö?"),
    Message("assistant", "Yes, in three days."),
)
# Pattern, the format's name, and the group that the two traces share.
SOURCES = [
    ("openai_chat*", "OpenAI", None),
    ("openai_responses*", "OpenAI", None),
    ("openai_batch*", "OpenAI batch", None),
    ("anthropic.jsonl", "Anthropic", None),
    ("anthropic_batch*", "Anthropic batch", None),
    ("langfuse_traces*", "Langfuse", "s1"),
    ("langfuse_observations*", "Langfuse", "s1"),
    ("langsmith_runs*", "LangSmith", "s1"),
    ("langsmith_new_runs*", "LangSmith", "s1"),
    ("phoenix_spans*", "Phoenix", "s1"),
    ("phoenix_frame.csv", "Phoenix", "s1"),
    ("phoenix_frame.parquet", "Phoenix", "s1"),
    ("otel_genai*", "OpenTelemetry", "s1"),
    ("otel_events*", "OpenTelemetry", "s1"),
    ("otel_openinference*", "OpenTelemetry", "s1"),
    ("litellm*", "LiteLLM", "s1"),
    ("mlflow*", "MLflow", "s1"),
    ("label_studio*", "Label Studio", "s1"),
]


def rows_of(name):
    return [json.loads(line) for line in (EXPORTS / name).read_text().splitlines()]


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize(("pattern", "name", "group"), SOURCES)
def test_every_export_gives_the_same_two_conversations(read, tmp_path, pattern, name, group):
    staged, traces = read(EXPORTS / pattern)
    assert staged.formats[0].startswith(name)
    assert len(traces) == 2
    assert {trace.messages for trace in traces} == {LOST, SHIPPED}
    assert {trace.group for trace in traces} == {group}
    assert "The order is lost" not in repr(traces)
    drawn = draw_sample(str(EXPORTS / pattern), ReadOptions(), size=1, seed="", scratch=tmp_path)
    assert next(staged_traces(drawn.path)) in traces


@pytest.mark.parametrize(
    "pattern", ["langfuse_traces*", "langfuse_[os]*", "langsmith_[fr]*", "mlflow*", "label_studio*"]
)
def test_only_a_persons_score_is_a_label(read, pattern):
    staged, traces = read(EXPORTS / pattern, labels=LabelOptions(field="correct"))
    messages = {trace.id: trace.messages for trace in traces}
    found = sorted((x.value, x.reason, messages[x.trace_id]) for x in staged.labels)
    assert found == [("fail", "The order is lost.", LOST), ("pass", None, SHIPPED)]
    assert {label.reviewer for label in staged.labels} <= {"u1", "1"}


def test_an_unknown_score_lists_the_ones_that_people_gave(read):
    with pytest.raises(BadInput, match="no score or field 'tone'") as stop:
        read(EXPORTS / "mlflow.jsonl", labels=LabelOptions(field="tone"))
    assert stop.value.excerpt == "People's scores: correct"


def test_times_without_a_zone_are_utc(read):
    times = sorted(trace.time for trace in read(EXPORTS / "langsmith_runs.jsonl")[1])
    assert times == [datetime(2026, 3, 1, 9), datetime(2026, 3, 1, 9, 0, 20)]


def test_litellm_logs_lose_failed_and_redacted_calls_and_who_called(read):
    staged, traces = read(EXPORTS / "litellm.jsonl")
    assert staged.no_content == 1
    assert "Passed over 1 row" in staged.notes[0]
    assert "192.0.2.7" in (EXPORTS / "litellm.jsonl").read_text()
    assert "192.0.2.7" not in repr(traces)
    assert "secret-hash" not in repr(traces)


def test_mlflow_previews_are_never_content(read, tmp_path):
    rows = [row | {"data": {"spans": []}} for row in rows_of("mlflow.jsonl")]
    staged, traces = read(saved(tmp_path / "previews.jsonl", rows))
    assert (traces, staged.no_content) == ([], 2)


def test_a_traces_spans_may_be_in_several_files_in_any_order(read, tmp_path):
    (tmp_path / "spans").mkdir()
    for number, row in enumerate(reversed(rows_of("phoenix_spans.jsonl") * 2)):
        (tmp_path / f"spans/{number}.json.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    assert read(tmp_path / "spans")[1] == read(EXPORTS / "phoenix_spans.jsonl")[1]


def test_numbered_messages_sort_as_numbers(read, tmp_path):
    attributes = {"openinference.span.kind": "LLM", "output.value": "done"}
    for number in sorted(range(12), key=str):
        attributes[f"llm.input_messages.{number}.message.role"] = "user"
        attributes[f"llm.input_messages.{number}.message.content"] = f"turn {number}"
    span = {"context.trace_id": "a", "start_time": "2026-03-01", **attributes}
    (trace,) = read(saved(tmp_path / "spans.jsonl", [span]))[1]
    assert [m.text for m in trace.messages] == [*(f"turn {n}" for n in range(12)), "done"]


def test_a_retriever_span_gives_the_context(read, tmp_path):
    rows = rows_of("phoenix_spans.jsonl")
    documents = {"retrieval.documents.0.document.content": "Order 1042 left on Monday."}
    rows[1]["attributes"] = {"openinference.span.kind": "RETRIEVER", **documents}
    contexts = {t.messages: t.context for t in read(saved(tmp_path / "spans.jsonl", rows))[1]}
    assert contexts == {LOST: ("Order 1042 left on Monday.",), SHIPPED: ()}


def test_older_opentelemetry_files_have_batches(read, tmp_path):
    rows = [{"batches": row["resourceSpans"]} for row in rows_of("otel_genai.jsonl")]
    assert read(saved(tmp_path / "old.json", rows))[1] == read(EXPORTS / "otel_genai.jsonl")[1]


def test_a_row_that_does_not_fit_its_export_names_its_line(read, tmp_path):
    path = saved(tmp_path / "runs.jsonl", [*rows_of("langsmith_runs.jsonl"), {"id": "x"}])
    with pytest.raises(BadInput, match=r"runs\.jsonl, line 5: .*LangSmith"):
        read(path)
    assert read(path, skip_bad=True)[0].skipped == 1


@pytest.mark.parametrize("name", ["spend.jsonl", "spend.json", "spend.csv"])
def test_litellm_spend_logs_give_only_the_calls_whose_reply_was_kept(read, tmp_path, name):
    asked = [{"role": message.role, "content": message.text} for message in SHIPPED[:2]]
    answered = {
        "request_id": "chatcmpl-1",
        "call_type": "acompletion",
        "api_key": "secret-hash",
        "startTime": "2026-03-01 09:00:00.250",
        "user": "someone@example.com",
        "requester_ip_address": "192.0.2.7",
        "metadata": {"user_api_key": "secret-hash"},
        "messages": {},
        "proxy_server_request": {"model": "m", "messages": asked, "metadata": {"ip": "192.0.2.7"}},
        "response": {"choices": [{"message": {"role": "assistant", "content": SHIPPED[2].text}}]},
        "session_id": "s1",
    }
    rows = [
        answered,
        answered | {"request_id": "failed", "metadata": {"status": "failure"}, "response": {}},
        answered | {"request_id": "reply-not-kept", "response": {}},
    ]
    path = tmp_path / name
    if name.endswith(".csv"):
        with path.open("w", newline="") as file:
            cells = [[v if type(v) is str else json.dumps(v) for v in r.values()] for r in rows]
            csv.writer(file).writerows([answered, *cells])
    elif name.endswith(".json"):
        path.write_text(json.dumps({"data": rows, "total": 3}))
    else:
        saved(path, rows)
    staged, (trace,) = read(path)
    assert (trace.id, trace.group, trace.messages) == ("chatcmpl-1", "s1", SHIPPED)
    assert trace.time == datetime(2026, 3, 1, 9, 0, 0, 250_000)
    assert trace.fields == {"call_type": "acompletion"}
    assert staged.no_content == 1
    assert "Passed over 1 row" in staged.notes[0]


def test_a_langsmith_run_that_is_still_going_is_not_an_empty_answer(read, tmp_path):
    run = {"run_type": "chain", "inputs": {"question": "Open?"}, "outputs": None}
    rows = [run | {"id": status, "status": status} for status in ("pending", "error")]
    _, traces = read(saved(tmp_path / "runs.jsonl", rows))
    assert [trace.id for trace in traces] == ["error"]
