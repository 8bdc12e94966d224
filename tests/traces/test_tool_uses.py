"""Each tool call is read beside its own result, and no pair is guessed."""

import pytest

from truerate.traces import Message, ToolUse, reading_order
from truerate.traces.model import ToolCall
from truerate.traces.readers.messages import Conversation


def uses(messages):
    return [
        ([call.arguments for call in use.calls], [result.text for result in use.results])
        for use in reading_order(messages)
        if isinstance(use, ToolUse)
    ]


def asks(*calls):
    return Message("assistant", "", tuple(ToolCall(call[0], call) for call in calls))


def answer(text, named=True):
    return Message("tool", text, name=text[0] if named else None)


@pytest.mark.parametrize("calls", [["a1", "b1", "c1"], ["a1", "a2", "b1"], ["a1", "b1", "a2"]])
@pytest.mark.parametrize("answered", [(0, 1, 2), (2, 1, 0), (1, 0), (1, 2), (2,), (0,), ()])
def test_a_file_with_ids_gives_each_call_its_own_result(calls, answered):
    made = [{"id": one, "function": {"name": one[0], "arguments": one}} for one in calls]
    results = [{"role": "tool", "tool_call_id": calls[at], "content": calls[at]} for at in answered]
    conversation = Conversation()
    conversation.add([{"role": "assistant", "tool_calls": made}, *results], "user")
    expected = [([one], [one] * (at in answered)) for at, one in enumerate(calls)]
    assert uses(conversation.messages) == expected


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        # The first release kept results in the file's order, with nothing but the tool's name.
        ([asks("a1", "a2"), answer("a2"), answer("a1")], [(["a1", "a2"], ["a2", "a1"])]),
        ([asks("a1"), asks("a2"), answer("a2"), answer("a1")], [(["a1", "a2"], ["a2", "a1"])]),
        (
            [asks("a1", "b1", "a2"), answer("b1"), answer("a1")],
            [(["a1", "a2"], ["a1"]), (["b1"], ["b1"])],
        ),
        ([asks("a1", "b1"), answer("b1", False)], [(["a1", "b1"], ["b1"])]),
        (
            [asks("a1", "b1"), answer("b1"), answer("a1", False)],
            [(["a1"], ["a1"]), (["b1"], ["b1"])],
        ),
        ([asks("a1"), answer("b1")], [(["a1"], []), ([], ["b1"])]),
        ([asks("a1"), Message("assistant", "Done."), answer("a1")], [(["a1"], []), ([], ["a1"])]),
    ],
)
def test_what_the_trace_does_not_pair_is_not_paired(stored, expected):
    assert uses(stored) == expected
