"""The files that tracing platforms write today, beyond one plain export of each."""

import csv
import json
import re
from datetime import datetime
from pathlib import Path

import pytest

from truerate.traces import LabelOptions, ReadOptions, draw_sample, staged_traces

from support.projects import write_jsonl

EXPORTS = Path(__file__).parent / "exports"
CORRECT = LabelOptions(field="correct")


@pytest.fixture
def read(read):
    def by_id(source, **options):
        staged, traces = read(source, **options)
        return staged, {trace.id: trace for trace in traces}

    return by_id


def rows_of(name):
    text = (EXPORTS / name).read_text()
    if name.endswith(".json"):
        return json.loads(text)["data"]
    return [json.loads(line) for line in text.splitlines()]


def contents(traces):
    return {key: (trace.messages, trace.group) for key, trace in traces.items()}


def snake_case(row):
    return {re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", key): row[key] for key in row}


@pytest.fixture
def langfuse(read):
    return contents(read(EXPORTS / "langfuse_observations.json")[1])


@pytest.mark.parametrize("name", ["observations.jsonl", "observations.csv"])
def test_a_root_rows_empty_tool_calls_leave_its_childrens(read, tmp_path, langfuse, name):
    rows = [snake_case(row) | {"tool_calls": []} for row in rows_of("langfuse_observations.json")]
    if name.endswith(".csv"):
        with (tmp_path / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list({key: None for row in rows for key in row}))
            writer.writeheader()
            writer.writerows(rows)
    else:
        write_jsonl(tmp_path / name, rows)
    traces = read(tmp_path / name)[1]
    assert [call.name for m in traces["a"].messages for call in m.tool_calls] == ["find_order"]
    assert contents(traces) == langfuse


@pytest.mark.parametrize(
    "tables",
    [
        ["observations_v2"],
        ["traces", "observations"],
        ["traces", "observations", "observations_v2"],
    ],
)
def test_a_langfuse_export_folder_is_imported_and_sampled(read, tmp_path, langfuse, tables):
    observations = [snake_case(row) for row in rows_of("langfuse_observations.json")]
    rows = {
        "observations_v2": observations,
        "observations": [row | {"session_id": None} for row in observations],
        "traces": [
            {"id": row["trace_id"], "timestamp": row["start_time"], "project_id": "p"}
            | {key: row[key] for key in ("session_id", "release", "input", "output")}
            for row in observations
            if not row.get("parent_observation_id")
        ],
        "scores": rows_of("langfuse_scores.json"),
    }
    older = {"name": "tone", "source": "ANNOTATION", "value": 1}
    rows["scores"] += [older | {"trace_id": f"older-{number}"} for number in range(9)]
    folder = tmp_path / "p"
    for table in (*tables, "scores"):
        (folder / table).mkdir(parents=True)
        write_jsonl(folder / table / "2026-03-01T10-00-00.jsonl", rows[table])
    manifest = {"version": 1, "projectId": "p", "exportSource": "EVENTS", "tables": tables}
    manifest["files"] = [{"table": table, "fileType": "JSONL"} for table in tables]
    (folder / "manifests").mkdir()
    (folder / "manifests/2026-03-01T10-00-00.json").write_text(json.dumps(manifest, indent=2))

    staged, traces = read(folder, labels=CORRECT)
    assert contents(traces) == langfuse
    assert sorted((x.trace_id, x.value) for x in staged.labels) == [("a", "fail"), ("b", "pass")]
    for window in (None, (datetime(2026, 3, 1), datetime(2026, 3, 2))):
        drawn = draw_sample(
            str(folder), ReadOptions(), size=1, seed="", scratch=tmp_path / "s", window=window
        )
        (trace,) = staged_traces(drawn.path)
        assert (drawn.population, trace) == (2, traces[trace.id])
        assert not any("no time" in note for note in drawn.notes)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("with_trace", [True, False])
def test_langfuses_download_button(read, tmp_path, with_trace, indent):
    trace = rows_of("langfuse_traces.jsonl")[0]
    saved = {"observations": trace.pop("observations")}
    saved |= {"trace": trace} if with_trace else {"scores": rows_of("langfuse_scores.json")}
    (tmp_path / "trace-a.json").write_text(json.dumps(saved, indent=indent))
    staged, traces = read(tmp_path / "trace-a.json", labels=CORRECT)
    assert contents(traces) == {"a": contents(read(EXPORTS / "langfuse_traces.jsonl")[1])["a"]}
    assert [(label.trace_id, label.value) for label in staged.labels] == [("a", "fail")]


def test_a_persons_score_on_a_session_is_a_label_on_no_trace(read, tmp_path):
    score = {"name": "correct", "source": "ANNOTATION", "stringValue": "fail", "sessionId": "a"}
    staged, _ = read(write_jsonl(tmp_path / "scores.jsonl", [score]), labels=CORRECT)
    assert [label.trace_id for label in staged.labels] == ["session a"]


def langsmith_run(run_id, run_type, parents=(), **fields):
    run = {"id": run_id, "run_type": run_type, "parent_run_ids": parents, "status": "SUCCESS"}
    return run | {"inputs": {"question": "Open?"}, "outputs": {"answer": "Yes."}} | fields


def test_new_langsmith_runs_give_context_from_any_depth(read, tmp_path):
    found = {"documents": [{"page_content": "Open at nine."}]}
    rows = [
        langsmith_run("a", "RETRIEVER", ["c", "b"], outputs=found),
        langsmith_run("b", "CHAIN", ["c"], outputs={"answer": "A draft."}),
        langsmith_run("c", "CHAIN", thread_id="t", attachments={"a": "https://example.com/?sig"}),
    ]
    (trace,) = read(write_jsonl(tmp_path / "runs.jsonl", rows))[1].values()
    assert (trace.id, trace.group, trace.context) == ("c", "t", ("Open at nine.",))
    assert trace.messages[-1].text == "Yes."
    assert "example.com" not in repr(trace)


def test_a_pending_run_is_not_answered_by_its_finished_model_call(read, tmp_path):
    rows = [
        langsmith_run("alone", "CHAIN", status="PENDING", outputs=None),
        langsmith_run("going", "CHAIN", status="PENDING", outputs=None),
        langsmith_run("call", "LLM", ["going"]),
        langsmith_run("done", "CHAIN"),
    ]
    staged, traces = read(write_jsonl(tmp_path / "runs.jsonl", rows))
    assert list(traces) == ["done"]
    assert "Passed over 2 rows" in staged.notes[0]


def otel(*spans):
    spans = [{"traceId": "a", "spanId": str(at), **span} for at, span in enumerate(spans)]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def events(*pairs):
    return [{"name": f"gen_ai.{name}", "attributes": attributes} for name, attributes in pairs]


def test_span_events_may_hold_parts_as_json(read, tmp_path):
    said = events(
        ("user.message", {"content": '[{"text": "Open?"}]'}),
        ("choice", {"message": '[{"text": "Yes."}]', "finish_reason": "end_turn"}),
    )
    trace = read(write_jsonl(tmp_path / "spans.jsonl", [otel({"events": said})]))[1]["a"]
    assert [(m.role, m.text) for m in trace.messages] == [("user", "Open?"), ("assistant", "Yes.")]


def test_a_tool_spans_events_are_its_arguments_and_result(read, tmp_path):
    root = {"attributes": {"input.value": "Open?", "output.value": "Yes."}}
    tool = {"parentSpanId": "0", "name": "hours"}
    tool["attributes"] = {"gen_ai.operation.name": "execute_tool"}
    tool["events"] = events(
        ("tool.message", {"content": '{"day":"Monday"}', "id": "c1"}),
        ("choice", {"message": "Nine to five.", "id": "c1"}),
    )
    trace = read(write_jsonl(tmp_path / "spans.jsonl", [otel(root, tool)]))[1]["a"]
    _, call, result, _ = trace.messages
    assert (call.tool_calls[0].arguments, result.text) == ('{"day":"Monday"}', "Nine to five.")


def call_of(city):
    return {"id": city, "type": "function", "function": {"name": "weather", "arguments": city}}


# The results come back in the other order.
PARALLEL = [
    {"role": "user", "content": "Where is it dry?"},
    {"role": "assistant", "tool_calls": [call_of("Oslo"), call_of("Rome")]},
    {"role": "tool", "tool_call_id": "Rome", "content": "sun"},
    {"role": "tool", "tool_call_id": "Oslo", "content": "rain"},
]
ANSWER = {"role": "assistant", "content": "In Rome."}


def parallel_spans(**attributes):
    root = {"attributes": {"input.value": "Where is it dry?", "output.value": "In Rome."}}
    return [otel(root, {"parentSpanId": "0", "attributes": attributes})]


def inference_message(message):
    calls = [{"tool_call": call} for call in message.get("tool_calls", ())]
    return {"message": message | {"tool_calls": calls}}


def genai_message(message):
    if message["role"] == "tool":
        result = {"id": message["tool_call_id"], "response": message["content"]}
        return {"role": "tool", "parts": [{"type": "tool_call_response", **result}]}
    calls = message.get("tool_calls", ())
    parts = [{"type": "tool_call", "id": call["id"], **call["function"]} for call in calls]
    return {"role": message["role"], "parts": parts or [{"type": "text", **message}]}


def inspect_message(message):
    calls = message.get("tool_calls", ())
    own = [call | call["function"] | {"function": "weather"} for call in calls]
    return message | {"tool_calls": own}


PARALLEL_EXPORTS = {
    "openinference": parallel_spans(**{"llm.input_messages": [*map(inference_message, PARALLEL)]}),
    "numbered": parallel_spans(gen_ai={"prompt": PARALLEL}),
    "genai": parallel_spans(**{"gen_ai.input.messages": [*map(genai_message, PARALLEL)]}),
    "langsmith": [
        langsmith_run("a", "CHAIN", outputs={"answer": "In Rome."}),
        langsmith_run("b", "LLM", ["a"], inputs={"messages": PARALLEL}),
    ],
    "langfuse": [
        {"id": "a", "timestamp": "2026-03-01", "input": "Dry?", "output": "In Rome."}
        | {"observations": [{"id": "b", "type": "GENERATION", "input": json.dumps(PARALLEL)}]}
    ],
    "litellm": [{"id": "a", "startTime": 1772355600, "messages": PARALLEL, "response": ANSWER}],
    "inspect": [
        {"eval": {}, "id": 1, "epoch": 1, "input": ""}
        | {"messages": [*map(inspect_message, PARALLEL), ANSWER]}
    ],
}


@pytest.mark.parametrize("name", PARALLEL_EXPORTS)
def test_each_parallel_call_keeps_its_own_result(read, tmp_path, name):
    (trace,) = read(write_jsonl(tmp_path / "a.jsonl", PARALLEL_EXPORTS[name]))[1].values()
    said = [m.text or m.tool_calls[0].arguments for m in trace.messages[1:]]
    assert said == ["Oslo", "rain", "Rome", "sun", "In Rome."]


def test_an_annotation_that_a_review_rejected_is_no_label(read, tmp_path):
    annotations = [
        {"completed_by": by, "last_action": action}
        | {"result": [{"from_name": "correct", "value": {"choices": [label]}}]}
        for by, action, label in ((1, "rejected", "pass"), (2, "accepted", "fail"))
    ]
    task = {"id": 1, "data": {"question": "Open?", "answer": "No."}, "annotations": annotations}
    staged, _ = read(write_jsonl(tmp_path / "tasks.jsonl", [task]), labels=CORRECT)
    assert [label.value for label in staged.labels] == ["fail"]


def test_a_task_that_is_listed_twice_is_one_trace(read, tmp_path):
    def task(number, by):
        result = [{"from_name": "correct", "value": {"choices": ["fail"]}}]
        data = {"question": "Open?", "answer": "No."}
        return {"id": number, "data": data, "annotations": [{"completed_by": by, "result": result}]}

    tasks = write_jsonl(tmp_path / "tasks.jsonl", [task(1, 1), task(2, 1), task(1, 2)])
    staged, traces = read(tasks, labels=CORRECT)
    first, second = traces
    assert [label.trace_id for label in staged.labels] == [first, second, first]


def test_text_that_litellm_cut_is_counted(read, tmp_path):
    answers = ("Yes.", "Ye...truncated by litellm, this logger does not support large content")
    rows = [{"startTime": 1772355600, "messages": "Open?", "response": one} for one in answers]
    staged, traces = read(write_jsonl(tmp_path / "log.jsonl", rows))
    assert len(traces) == 2
    assert staged.notes[0].startswith("In 1 trace, LiteLLM's log cut")
