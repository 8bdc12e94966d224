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
