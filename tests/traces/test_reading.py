import gzip
import io
import json
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from truerate.errors import BadInput
from truerate.settings import FieldMapping
from truerate.traces import LabelOptions, ReadOptions, read_source, staged_traces
from truerate.traces.faults import MAX_NESTING, MAX_TRACE_BYTES

PAIR = {"id": "a", "input": "Open?", "output": "No."}
CALL = {"id": "c", "type": "function", "function": {"name": "hours", "arguments": "{}"}}


@pytest.fixture
def read(tmp_path):
    """Rows become JSON Lines; text and bytes are the file as they are."""

    def read(content, name="in.jsonl", **options):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        staged = read_source(str(tmp_path / name), ReadOptions(**options), scratch=tmp_path / "s")
        return staged, list(staged_traces(staged.path))

    return read


def spoken(trace):
    return [
        f"{m.role}: {m.text}" + "".join(f"{call.name}({call.arguments})" for call in m.tool_calls)
        for m in trace.messages
    ]


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


@pytest.mark.parametrize(
    "row",
    [
        {"Question": "Open?", "Answer": "No."},
        {"question": "Open?", "answer": "the reference", "prediction": "No."},
        {"inputs": {"question": "Open?"}, "outputs": {"answer": "No."}},
        {"messages": [user("Open?"), assistant("No.")]},
        {"messages": json.dumps([user("Open?"), assistant("No.")])},
        {"messages": repr([user("Open?"), assistant("No.", refusal=None)])},
        {"messages": [user("Open?"), assistant("No.")], "input": "Open?", "output": "No."},
        {"messages": None, "input": "Open?", "output": "No."},
        {"messages": [user([{"type": "text", "text": "Open?"}])], "response": assistant("No.")},
        {"messages": [user("Open?")], "choices": [{"message": assistant(None, refusal="No.")}]},
        {"conversations": [{"from": "human", "value": "Open?"}, {"from": "gpt", "value": "No."}]},
        {"contents": [{"role": "user", "parts": [{"text": "Open?"}]}], "reply": "No."},
        {"input": [["human", "Open?"]], "output": [["human", "Open?"], ["ai", "No."]]},
        {"instruction": "Open?", "input": "", "output": "No."},
        {"input": "Open?", "output": "No.", "turns": 2, "steps": 3, "context": 4096},
    ],
)
def test_the_usual_shapes_need_no_flags(read, row):
    (trace,) = read([row])[1]
    assert (spoken(trace), trace.context) == (["user: Open?", "assistant: No."], ())


@pytest.mark.parametrize(
    "output",
    ['{"answer": "No."}', "[]", '{"model": "X1", "output": "9 kW"}', '{"a": 1', "007", " "],
)
def test_an_answer_stays_as_it_was_written(read, output):
    assert read([PAIR | {"output": output}])[1][0].messages[-1].text == output


def test_a_quizs_options_are_not_taken_for_a_models_choices(read):
    quiz = {"question": "Which?", "choices": [{"text": "Red"}, {"text": "Blue"}]}
    assert json.loads(read([PAIR | {"input": quiz}])[1][0].messages[0].text) == quiz


def test_saying_nothing_is_an_answer_and_a_row_with_nothing_is_no_trace(read):
    staged, (trace,) = read([PAIR | {"output": None}, {"id": "b", "input": "", "output": " "}])
    assert (spoken(trace), staged.no_content) == (["user: Open?", "assistant: "], 1)


def test_tool_calls_come_before_the_answer_and_results_know_their_tool(read):
    result = {"role": "tool", "tool_call_id": "c", "content": "closed"}
    chat = [user("Open?"), assistant(None, tool_calls=[CALL]), result, assistant("No.")]
    apart = PAIR | {"tool_calls": [CALL | {"result": "closed"}]}
    first, second = read([{"messages": chat}, apart])[1]
    assert spoken(first) == [
        "user: Open?",
        "assistant: hours({})",
        "tool: closed",
        "assistant: No.",
    ]
    assert (first.messages[2].name, first.messages) == ("hours", second.messages)


def test_images_and_audio_are_marked_as_left_out(read):
    parts = [
        {"type": "text", "text": "This?"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        {"type": "input_audio", "input_audio": {"data": "AAAA"}},
    ]
    staged, (trace,) = read([{"messages": [user(parts), assistant("No.")]}])
    assert trace.messages[0].text == "This?\n[image left out]\n[audio left out]"
    assert staged.with_media == 1
    inline = PAIR | {"output": f"Here: ![map](data:image/png;base64,{'A' * 200})"}
    assert read([inline])[1][0].messages[1].text == "Here: ![map]([image left out])"


@pytest.mark.parametrize(
    "fields",
    [
        {"Session ID": "7"},
        {"conversationId": 7},
        {"metadata": {"thread_id": "7"}},
        {"conversation": "7"},
    ],
)
def test_a_session_or_conversation_id_is_the_group(read, fields):
    assert read([PAIR | fields])[1][0].group == "7"


def test_named_fields_may_be_nested_and_a_label_never_stays_in_a_trace(read):
    row = {"n": 1, "q": {"text": "Open?", "by": "web"}, "out": {"a": "No.", "mark": "Fail"}}
    row |= {"note": "Wrong.", "Reviewer": "second", "Close call": "x"}
    fields = FieldMapping(id="n", input="q.text", output="out")
    staged, (trace,) = read([row], fields=fields, labels=LabelOptions(field="out.mark", why="note"))
    assert spoken(trace) == ["user: Open?", 'assistant: {"a":"No."}']
    assert trace.fields == {"q": {"by": "web"}}
    assert [one[:6] for one in staged.labels] == [("1", "fail", "Wrong.", "second", None, True)]


def test_the_saved_mapping_applies_only_where_a_file_has_those_fields(read):
    saved = FieldMapping(input="q.text", output="said")
    rows = [{"q": {"text": "Open?"}, "said": "No.", "answer": "reference"}, PAIR | {"q": {}}]
    staged, traces = read(rows, saved=saved)
    assert [spoken(trace) for trace in traces] == [["user: Open?", "assistant: No."]] * 2
    with pytest.raises(BadInput, match=r"no field 'q\.text'"):
        read([PAIR], fields=saved)
    assert "no field 'said'" in " ".join(read([PAIR], saved=saved)[0].notes)
    assert staged.traces == 2


@pytest.mark.parametrize(
    ("row", "flag"),
    [
        ({"question": "Open?", "bot_said": "No."}, "--output"),
        ({"messages": [user("Open?")], "bot_said": "No."}, "--output"),
        ({"asked": "Open?", "answer": "No."}, "--input"),
        ({"asked": "Open?", "bot_said": "No."}, "--input and --output"),
    ],
)
def test_half_a_trace_is_never_read_in_silence(read, row, flag):
    with pytest.raises(BadInput, match=flag) as stop:
        read([row])
    assert list(row)[-1] in stop.value.excerpt


def test_made_ids_survive_a_new_column_and_tell_repeats_apart(read):
    rows = [{"input": "Open?", "output": answer} for answer in ("No.", "Yes.", "No.")]
    first = [trace.id for trace in read(rows)[1]]
    assert len(set(first)) == 3
    assert [trace.id for trace in read([row | {"note": "x"} for row in rows])[1]] == first


@pytest.mark.parametrize(
    ("values", "flags"),
    [
        ([" FAIL", "Pass "], {}),
        (["problem", "Good."], {}),
        ([1, 0], {"fail_values": ["1"]}),
        (["0.0", "1.0"], {"fail_values": ["0"]}),
        ([False, True], {"fail_values": ["FALSE"]}),
        (["Yes", "no"], {"fail_values": ["yes"]}),
        (["👎🏽", "👍"], {"fail_values": ["👎"]}),
        (["thumbs_down", "Thumbs up"], {"fail_values": ["thumbs down"]}),
        ([-1, 1], {"fail_values": ["-1"]}),
        (["no", "yes"], {"pass_values": ["yes"]}),
        (["wrong", "right"], {"fail_values": ["wrong"]}),
        ([2, 5], {"fail_values": ["1", "2"], "pass_values": ["4", "5"]}),
    ],
)
def test_label_values(read, values, flags):
    rows = [{"id": n, "mark": value} for n, value in enumerate([*values, "", None, " "])]
    staged, _ = read(rows, labels=LabelOptions(field="mark", **flags))
    assert [label[:2] for label in staged.labels] == [("0", "fail"), ("1", "pass")]


@pytest.mark.parametrize(
    ("values", "flags", "cause"),
    [
        (["pass", "maybe"], {}, "line 2: the label 'maybe'"),
        (["wrong", "right", "unsure"], {"fail_values": ["wrong"]}, "line 3: the label 'unsure'"),
        (["right", "right"], {"fail_values": ["wrnog"]}, "Check its spelling"),
        (["wrong", "pass", "unsure"], {"fail_values": ["wrong"]}, "the label 'unsure'"),
        (["fail", "pass", "unsure"], {"fail_values": ["fail"]}, "line 3: the label 'unsure'"),
        ([1, 2, 3], {"fail_values": ["1"]}, "line 2: the label '2'"),
        ([-1, 0, 1], {"fail_values": ["-1"]}, "line 3: the label '1'"),
        ([{"a": "pass", "b": "fail"}], {}, "several values"),
    ],
)
def test_an_unknown_label_value_is_never_a_pass(read, values, flags, cause):
    rows = [{"id": n, "mark": value} for n, value in enumerate(values)]
    with pytest.raises(BadInput, match=cause):
        read(rows, labels=LabelOptions(field="mark", **flags))


@pytest.mark.parametrize("value", [0, 1, True, "no", "👍"])
def test_which_value_means_fail_is_never_guessed_nor_skipped(read, value):
    with pytest.raises(BadInput, match="--fail-value"):
        read([PAIR | {"mark": value}], labels=LabelOptions(field="mark"), skip_bad=True)


@pytest.mark.parametrize(
    "time",
    [
        *("2026-03-13T09:30:00Z", "2026-03-13 11:30:00+02:00", "2026-03-13T09:30:00.000000001"),
        *(1773394200, 1773394200000, "1773394200000000000", "1773394200.0", "2026/03/13 09:30"),
        *("13/03/2026 09:30", "3/13/2026 9:30 AM", "13.03.2026 09:30", "Mar 13, 2026 09:30 UTC"),
        "2026-03-13 11:30 GMT+2",
    ],
)
def test_times_are_read_as_utc(read, time):
    assert read([PAIR | {"time": time}])[1][0].time == datetime(2026, 3, 13, 9, 30)


def test_a_date_that_could_be_either_is_settled_by_its_file_or_by_the_user(read):
    row = PAIR | {"date": "01/02/2026"}
    with pytest.raises(BadInput, match=r"line 1: the date '01/02/2026'.*--dates day-first"):
        read([row], skip_bad=True)
    assert read([row], fields=FieldMapping(dates="month-first"))[1][0].time.month == 1
    assert read([row, row | {"id": "b", "date": "13/02/2026"}])[1][0].time.month == 2


def test_a_time_that_is_a_duration_stays_a_field_unless_it_was_named(read):
    (trace,) = read([PAIR | {"time": 1.5}])[1]
    assert (trace.time, trace.fields) == (None, {"time": 1.5})
    with pytest.raises(BadInput, match="line 1: its time"):
        read([PAIR | {"time": 1.5}], fields=FieldMapping(time="time"))


def test_a_table_typed_with_spaces_and_dates_that_lost_their_format(read):
    (trace,) = read('date, input, output\n46094.5, "Open, or not?", No.\n', "in.csv")[1]
    assert spoken(trace) == ["user: Open, or not?", "assistant: No."]
    assert trace.time == datetime(2026, 3, 13, 12)
    assert read("time,input,output\n46094,q, a\n", "in.csv")[1][0].fields == {"time": "46094"}


def test_parquet_maps_and_nanoseconds_are_read(read):
    table = pa.Table.from_pylist([PAIR]).append_column(
        "time", pa.array([10**18 + 1], "timestamp[ns]")
    )
    tags = pa.array([[("channel", "web")]], pa.map_(pa.string(), pa.string()))
    pq.write_table(table.append_column("tags", tags), file := io.BytesIO())
    (trace,) = read(file.getvalue(), "in.parquet")[1]
    assert (trace.time.year, trace.fields) == (2001, {"tags": {"channel": "web"}})


def test_ids_stay_text(read):
    ids = ["007", "1e5", "1234567890123456789", "123456789012345678901234567890"]
    table = "id,input,output\n" + "".join(f"{one},q,a\n" for one in ids)
    assert [trace.id for trace in read(table, "in.csv")[1]] == ids
    assert [trace.id for trace in read([PAIR | {"id": int(one)} for one in ids[2:]])[1]] == ids[2:]


def test_what_loggers_write_beside_strict_json_is_read(read):
    line = '{"id": "a", "input": "Cut \\ud83d", "output": "No.", "score": NaN}\n'
    for name, content in (("in.jsonl", line), ("in.json", f"[{line}]")):
        (trace,) = read(content, name)[1]
        assert (trace.messages[0].text, trace.fields) == ("Cut ?", {})


def nested(depth):
    return '{"id": "deep", "input": "q", "output": "a", "x": ' + "[" * depth + "]" * depth + "}"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", "input": }', "not valid JSON"),
        ("[1, 2]", "not a JSON object"),
        (json.dumps(PAIR | {"output": "Yes."}), "'a' is on an earlier row with other content"),
        (json.dumps(PAIR | {"id": 1.2e19}), "save ids as text"),
        (nested(MAX_NESTING), "100 levels"),
        (nested(600), "100 levels"),
        (nested(100_000), "100 levels"),
        (json.dumps(PAIR | {"id": "b", "output": "x" * MAX_TRACE_BYTES}), "limit of 10 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named_or_else_skipped_and_counted(read, line, cause):
    content = f"{json.dumps(PAIR)}\n\n{line}\n{nested(MAX_NESTING - 1)}\n"
    with pytest.raises(BadInput, match=rf"in\.jsonl, line 3: .*{cause}"):
        read(content)
    staged, _ = read(content, skip_bad=True)
    assert (staged.traces, staged.skipped) == (2, 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "in.json",
            '[\n{"input": "q", "output": "a"},\n{"input": oops}]',
            "line 3: it is not valid",
        ),
        ("in.json", '[{"input": "q", "output": "a"}', "stops before its list ends"),
        ("in.jsonl", json.dumps(PAIR) + '\n{"id": "b", "inp', "line 2"),
        ("in.csv", 'input,output\nq,"a\nq,b\n', "line 2: a quote is never closed"),
        ("in.json", '// Exported\n[{"input": "q", "output": "a"}]', "line 1: it is not valid JSON"),
        ("in.csv", "input,output\nq,a,b\n", "line 2: it has 3 cells"),
        ("in.csv", "input,output,output\nq,a,b\n", "two columns of one name"),
        ("in.csv", "input,output\nq,é\n".encode("cp1252"), "not UTF-8"),
        ("in.gz", gzip.compress(json.dumps(PAIR).encode(), mtime=0)[:-9], "stops before its end"),
        ("in.parquet", b"PAR1 and no more", "not a readable Parquet"),
        ("in.xlsx", b"PK\x03\x04 and no more", "not a readable xlsx"),
        ("in.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0", "not a kind of file"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(read, name, content, cause):
    with pytest.raises(BadInput, match=cause) as stop:
        read(content, name)
    assert name in str(stop.value)


def test_redaction_reaches_every_part_of_a_trace(read):
    mail = "zoé@example.com"
    call = {"function": {"name": "send", "arguments": json.dumps({"to": mail})}}
    row = {"id": "a", "messages": [user(f"I am {mail}."), assistant("Sent.", tool_calls=[call])]}
    row |= {"context": [mail], "group": mail, "extra": {mail: [mail, 5550123]}}
    rows = [row | {"mark": "fail", "why": mail}, row | {"id": "b", "group": "x@example.com"}]
    staged, traces = read(
        rows, redact=(r"\w+@example\.com", r"\d{7}"), labels=LabelOptions(field="mark", why="why")
    )
    for private in ("zo", "example.com", "5550123"):
        assert private not in repr((staged.labels, traces))
    assert traces[0].messages[0].text == "I am [redacted]."
    assert traces[0].group != traces[1].group


@pytest.mark.parametrize(
    ("reference", "answer"),
    [("answer", "llm_output"), ("Answer", "Model Prediction"), ("output", "prediction")],
)
def test_a_reference_is_never_taken_for_the_answer(read, reference, answer):
    rows = [{"question": "Open?", reference: "Yes.", answer: "No."}]
    with pytest.raises(BadInput, match=f"either '{reference}' or '{answer}'"):
        read(rows)
    for place in ("fields", "saved"):
        _, (trace,) = read(rows, **{place: FieldMapping(output=answer)})
        assert spoken(trace) == ["user: Open?", "assistant: No."]


def test_other_fields_about_the_answer_raise_no_doubt(read):
    others = {"other_output": "Yes.", "expected_output": "Yes.", "response": "No.", "pred": 1}
    _, (trace,) = read([PAIR | others])
    assert spoken(trace) == ["user: Open?", "assistant: No."]


def test_rows_that_are_single_messages_are_not_read_as_traces(read):
    with pytest.raises(BadInput, match="one message in each row"):
        read("conversation_id,role,text\nc,user,Open?\nc,assistant,No.\n", "turns.csv")


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "frame",
    [
        {"input": {"0": "Open?", "7": "When?"}, "output": {"0": "No.", "7": "Ten."}},
        {"question": ["Open?", "When?"], "answer": ["No.", "Ten."]},
    ],
)
def test_a_data_frame_saved_by_column_gives_its_rows(read, frame, indent):
    _, traces = read(json.dumps(frame, indent=indent), "frame.json")
    assert [spoken(trace) for trace in traces] == [
        ["user: Open?", "assistant: No."],
        ["user: When?", "assistant: Ten."],
    ]


def test_one_trace_whose_parts_are_lists_is_not_a_data_frame(read):
    row = {"input": [user("Hi."), user("Open?")], "output": [assistant("Hm."), assistant("No.")]}
    assert read([row])[0].traces == 1


def test_a_reference_beside_a_whole_conversation_or_reply_is_not_its_last_message(read):
    rows = [{"messages": [user("Open?"), assistant("No.")], "answer": "Yes."}]
    _, (trace,) = read(rows)
    assert (spoken(trace), trace.fields) == (["user: Open?", "assistant: No."], {"answer": "Yes."})
    assert spoken(read(rows, fields=FieldMapping(output="answer"))[1][0])[-1] == "assistant: Yes."

    reply = {"object": "chat.completion", "choices": [{"message": assistant("No.")}]}
    with pytest.raises(BadInput, match="either 'answer' or 'choices'"):
        read([{"messages": [user("Open?")], "answer": "Yes."} | reply])
    with pytest.raises(BadInput, match="either 'output' or 'response'"):
        read([{"input": "Open?", "output": "Yes.", "response": reply}])
    assert spoken(read([PAIR | {"response": reply}])[1][0]) == ["user: Open?", "assistant: No."]
