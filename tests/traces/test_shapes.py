"""The judge sees the conversation that happened, or the file is refused."""

import random
from pathlib import Path

import pytest

from truerate.errors import BadInput
from truerate.settings import DEFAULT_INPUTS, FieldMapping
from truerate.traces import ReadOptions, draw_sample, read_source, render_trace, staged_traces

from support.projects import record, write_jsonl
from support.shapes import SHAPES, generate, text


def seen(path, **options):
    staged = read_source(str(path), ReadOptions(**options), scratch=path.parent)
    shown = [render_trace(one, DEFAULT_INPUTS, "user") for one in staged_traces(staged.path)]
    return shown, " ".join(staged.notes)


def message(role, words):
    return f'<message role="{role}">\n{words}\n</message>'


def step(kind, name, value):
    return f'<tool_{kind} name="{name}">\n{text(value)}\n</tool_{kind}>'


def as_it_happened(talk):
    for one in talk:
        yield message("user", one.question)
        calls = [step("call", call.name, call.arguments) for call in one.calls]
        results = [step("result", call.name, call.result) for call in one.calls]
        if len({call.name for call in one.calls}) == 1:
            yield from (part for pair in zip(calls, results, strict=True) for part in pair)
        else:
            yield from calls + results
        yield message("assistant", one.answer)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_generated_conversation_is_the_same_in_every_shape(tmp_path, shape):
    talks = [generate(random.Random(seed)) for seed in range(40)]
    shown, notes = seen(write_jsonl(tmp_path / "in.jsonl", map(SHAPES[shape], talks)))
    assert shown == ["\n".join(as_it_happened(talk)) for talk in talks]
    assert not notes


def test_what_the_providers_own_sdks_write(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_bytes((Path(__file__).parent / "sdks" / "conversations.jsonl").read_bytes())
    happened = [
        message("user", "Are rooms 4 and 5 free?"),
        step("call", "status", {"room": 4}),
        step("result", "status", {"state": "booked"}),
        step("call", "status", {"room": 5}),
        step("result", "status", {"state": "free"}),
        message("assistant", "Only room 5 is."),
    ]
    assert seen(path) == (["\n".join(happened)] * 8, "")


def test_a_call_with_no_result_does_not_take_the_next_ones(tmp_path):
    calls = [{"id": n, "name": "look", "arguments": {"n": n}} for n in (1, 2)]
    result = {"role": "tool", "tool_call_id": 2, "content": "{}"}
    row = {"messages": [{"role": "assistant", "tool_calls": calls}, result]}
    steps = [step("call", "look", {"n": 1}), step("call", "look", {"n": 2})]
    shown, _ = seen(write_jsonl(tmp_path / "in.jsonl", [row]))
    assert shown == ["\n".join([*steps, step("result", "look", {})])]


@pytest.mark.parametrize(
    "cell", ["['holds 3' '5 kilns']", "['holds 3'\n '5 kilns']", "['holds 3', \"5 kilns\"]"]
)
def test_printed_passages_stay_apart(tmp_path, cell):
    (shown,), _ = seen(write_jsonl(tmp_path / "in.jsonl", [record("a", contexts=cell)]))
    assert shown.startswith("<context>\nholds 3\n</context>\n<context>\n5 kilns\n</context>")


TURNS = [
    {"role": role, "content": words}
    for role, words in (("user", "Open?"), ("assistant", "When?"), ("user", "Today."))
]


@pytest.mark.parametrize(("last_output", "is_empty_answer"), [(None, False), ("Yes.", True)])
def test_a_blank_output_is_an_answer_only_if_the_column_is_used(
    tmp_path, last_output, is_empty_answer
):
    rows = [{"input": TURNS, "output": output} for output in (None, None, None, last_output)]
    shown, _ = seen(write_jsonl(tmp_path / "in.jsonl", rows))
    assert shown[0].endswith(message("assistant", "")) == is_empty_answer


def test_tool_calls_do_not_stand_in_for_a_missing_answer_column(tmp_path):
    with pytest.raises(BadInput, match="--output"):
        seen(write_jsonl(tmp_path / "in.jsonl", [{"query": "Open?", "tool_calls": "hours()"}]))


ODD = {
    "planner": {"messages": [*TURNS, {"role": "planner", "content": "Yes."}]},
    "narrator": {"messages": [*TURNS[:2], {"from": "narrator", "value": "Later."}]},
    "hologram": {"input": "Open?", "output": {"role": "ai", "content": [{"type": "hologram"}]}},
    "payload": {"input": "Open?", "output": {"payload": {"said": TURNS[1]}}},
    "said": {"input": "Open?", "output": {"said": "Yes.", "usage": {"total_tokens": 3}}},
    "no-answer": {"input": "Open?", "output": ""},
    "blank": {"input": "", "output": ""},
}


@pytest.mark.parametrize("name", ODD)
def test_what_is_not_understood_is_counted_and_when_common_refused(bench, name):
    good = [record(f"a-pass-{number}") for number in range(12)]
    rare = write_jsonl(bench.root / "rare.jsonl", [*good, ODD[name]])
    notes = " ".join(bench.ok("import", rare, "--dry-run")["notes"])
    named = {"no-answer": "no answer in 1 trace", "blank": "1 trace with no content"}
    assert named.get(name, f"{name!r} (1)") in notes

    common = write_jsonl(bench.root / "common.jsonl", good + [ODD[name]] * 13)
    ran = bench.cli("import", common)
    assert (ran.code, "13 of the 25 traces" in ran.err, name in ran.err) == (2, True, True)

    def sample():
        options = ReadOptions(saved=bench.project.settings.fields)
        return draw_sample(str(common), options, size=25, seed="", scratch=bench.root / "s")

    with pytest.raises(BadInput, match=r"13 of the 25 traces.*under \[fields\]"):
        sample()
    kept = 12 if name == "blank" else 25
    assert bench.ok("import", common, "--accept", name)["traces"] == sample().size == kept


def test_naming_the_text_inside_a_wrapper_reads_it(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [ODD["said"]] * 3)
    shown, notes = seen(path, fields=FieldMapping(output="output.said"))
    assert (shown[0].endswith(message("assistant", "Yes.")), notes) == (True, "")


ASKED, SAID = message("user", "Open?"), message("assistant", "Yes.")
LOOKED = [step("call", "hours", {"day": 1}), step("result", "hours", {"from": 9})]
INVOKED = {"toolCallId": "a", "toolName": "hours", "args": {"day": 1}, "result": {"from": 9}}
YES = {"type": "text", "text": "Yes."}


def answering(**reply):
    return {"messages": [TURNS[0], {"role": "assistant", **reply}]}


def from_gemini(reply):
    return {"request": {"contents": [{"parts": [{"text": "Open?"}]}]}, "response": reply}


LESS_USUAL = {
    "invocations": (answering(content="Yes.", toolInvocations=[INVOKED]), [*LOOKED, SAID]),
    "content beside parts": (
        answering(
            content="Yes.",
            toolInvocations=[INVOKED],
            parts=[{"type": "tool-invocation", "toolInvocation": INVOKED}, YES],
        ),
        [*LOOKED, SAID],
    ),
    "sources": (
        answering(parts=[YES, {"type": "source-url", "sourceId": "1", "url": "https://a.test"}]),
        [message("assistant", "Yes.\n[source: https://a.test]")],
    ),
    "pictures": (
        answering(content="Yes.", images=["AAAA"]),
        [message("assistant", "Yes.\n[image left out]")],
    ),
    "speech": (
        answering(content=None, audio={"data": "AAAA", "transcript": "Yes."}),
        [message("assistant", "[audio left out]\nYes.")],
    ),
    "custom tool": (
        answering(tool_calls=[{"type": "custom", "custom": {"name": "sh", "input": "date"}}]),
        ['<tool_call name="sh">\ndate\n</tool_call>'],
    ),
    "call that did not parse": (
        answering(content="", invalid_tool_calls=[{"name": "hours", "args": "{day", "id": "a"}]),
        ['<tool_call name="hours">\n{day\n</tool_call>'],
    ),
    "cited search": (
        answering(
            content=[
                {"type": "server_tool_use", "id": "a", "name": "web", "input": {}},
                {
                    "type": "web_search_tool_result",
                    "tool_use_id": "a",
                    "content": [{"title": "Hours", "encrypted_content": "AAAA"}],
                },
                {"type": "text", "text": "From "},
                {"type": "text", "text": "nine", "citations": [{"cited_text": "9 to 5"}]},
                {"type": "text", "text": "."},
            ]
        ),
        [
            step("call", "web", {}),
            step("result", "web", [{"title": "Hours"}]),
            message("assistant", "From nine."),
        ],
    ),
    "guarded": (answering(content=[{"guardContent": {"text": {"text": "Yes."}}}]), [SAID]),
    "code that ran": (
        answering(
            parts=[
                {"executableCode": {"language": "PYTHON", "code": "print(9)"}},
                {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": "9"}},
                {"text": "Yes."},
            ]
        ),
        [
            step("call", "code_execution", {"language": "PYTHON", "code": "print(9)"}),
            '<tool_result name="code_execution">\n9\n</tool_result>',
            SAID,
        ],
    ),
    "question with no role": (from_gemini("Yes."), [SAID]),
    "blocked answer": (
        from_gemini({"candidates": [{"finishReason": "SAFETY"}]}),
        [message("assistant", "")],
    ),
    "blocked question": (
        from_gemini({"promptFeedback": {"blockReason": "SAFETY"}}),
        [message("assistant", "")],
    ),
}


@pytest.mark.parametrize("name", LESS_USUAL)
def test_the_less_usual_parts_of_known_shapes(tmp_path, name):
    row, happened = LESS_USUAL[name]
    shown, notes = seen(write_jsonl(tmp_path / "in.jsonl", [row]))
    assert (shown, "Not understood" in notes) == (["\n".join([ASKED, *happened])], False)


STRANGE_TURNS = [
    [{"role": one["role"], "blocks": [{"text": one["content"]}]} for one in TURNS],
    [{"author": {"role": one["role"]}, "content": {"parts": [one["content"]]}} for one in TURNS],
    [{"kind": "request", "parts": [{"part_kind": "user-prompt", "content": "Open?"}]}],
    [{"asked": "Open?", "said": "Yes."}],
    [["Open?", "Yes."]],
]


@pytest.mark.parametrize("turns", STRANGE_TURNS)
def test_a_conversation_in_an_unknown_shape_is_not_taken_for_a_question(tmp_path, turns):
    good = [answering(content="Yes.")] * 9
    _, notes = seen(write_jsonl(tmp_path / "rare.jsonl", [*good, {"messages": turns}]))
    assert "Not understood in 1 trace" in notes
    for fields in (FieldMapping(), FieldMapping(input="messages")):
        with pytest.raises(BadInput, match="3 of the 3 traces"):
            seen(write_jsonl(tmp_path / "all.jsonl", [{"messages": turns}] * 3), fields=fields)


def test_lists_of_records_stay_whole_as_a_question_or_an_answer(tmp_path):
    records = [{"id": n, "content": {"title": "Hours"}} for n in (1, 2)]
    row = {"messages": [{"role": "user", "content": text(records)}], "output": records}
    whole = [message(role, text(records)) for role in ("user", "assistant")]
    assert seen(write_jsonl(tmp_path / "in.jsonl", [row])) == (["\n".join(whole)], "")
