"""What fills a prompt, and verdicts in fancy dress."""

import pytest

from truerate.errors import BadInput
from truerate.judges import request_text
from truerate.judges.replies import ReplyParser
from truerate.traces import Message, Trace
from truerate.traces.model import ToolCall

from support.judging import make_trace, make_version

EARLIER = (Message("user", "Open?"), Message("assistant", "When?"), Message("user", "Today."))
CALL = Message("assistant", "", (ToolCall("hours", "{}"),))
TRACE = make_trace("Yes.", "Open?", refs=["first", {"text": "second"}], gold="  Shut ")
SLOTS = {"refs": "refs", "gold": "gold"}


@pytest.mark.parametrize(
    ("ending", "answer"),
    [
        ([Message("assistant")], ""),
        ([CALL], '<tool_call name="hours">\n{}\n</tool_call>'),
        (
            [Message("assistant", "Wait.", CALL.tool_calls), Message("tool"), Message("assistant")],
            "",
        ),
        ([CALL, Message("tool", "9 to 5"), Message("assistant", "Yes.")], "Yes."),
    ],
)
def test_the_answer_is_the_last_exchanges(ending, answer):
    sent = request_text(make_version("{{input}}|{{output}}"), [Trace("a", (*EARLIER, *ending))])
    asked, _, answered = sent.partition("|")
    assert ("Today." in asked, answered) == (True, answer)


@pytest.mark.parametrize(
    ("typed", "filled"),
    [
        ("{{refs[0]}}", "first"),
        ("{refs[0]} {{ refs[-1].text }} {{refs[1]['text']}}", "first second second"),
        ("{{ gold | trim }}/{{gold|trim|upper}}/{{gold}}", "Shut/SHUT/  Shut "),
        ("{{{input}}}", "Open?"),
        ('{{"result": "Pass"}} \\{{refs[0]}}', '{{"result": "Pass"}} {{refs[0]}}'),
    ],
)
def test_forms_of_placeholder(typed, filled):
    version = make_version(f"{typed}|{{{{output}}}}", slots=SLOTS)
    assert request_text(version, [TRACE]) == f"{filled}|Yes."


@pytest.mark.parametrize(
    "typed",
    ["{{ gold | join(',') }}", "{% if gold %}", "{{#gold}}", "{{refs[1:]}}", "{{other[0]}}"],
)
def test_what_cannot_be_filled_is_named(typed):
    with pytest.raises(BadInput) as refused:
        make_version(f"{typed} {{{{output}}}}", slots=SLOTS)
    assert typed in str(refused.value)


def test_a_version_stored_before_these_forms_is_another_and_sends_what_it_did():
    today = make_version("{{{output}}} {{ output | trim }}")
    stored = today.model_copy(update={"slots": {"output": "output"}})
    assert stored.fingerprint != today.fingerprint
    assert request_text(stored, [TRACE]) == "{Yes.} {{ output | trim }}"


def test_no_round_is_run_on_context_that_no_trace_has(bench):
    bench.prompt_path.write_text("{{context}} {{input}} {{output}}")
    bench.add()
    ran = bench.cli("tune")
    assert (ran.code, "{{context}}" in ran.err, bench.server.prompts) == (2, True, [])


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("Verdict: (Fail)", "fail"),
        ("The verdict is (Pass).", "pass"),
        ("\\boxed{Fail}", "fail"),
        ("So the answer is $\\boxed{\\text{Fail}}$.", "fail"),
        ("ANSWER: $Fail$", "fail"),
        ("**Verdict:** \u274c Fail", "fail"),
        ("Result: **Pass** \u2705", "pass"),
        ("Result: Fail (wrong day)", "fail"),
        ("Verdict: (Pass) or (Fail)", None),
        ("\\boxed{Pass} or \\boxed{Fail}", None),
        ("Verdict: Pass\n\\boxed{Fail}", None),
        ("It would not (pass) muster.", None),
    ],
)
def test_decorated_verdicts(ending, verdict):
    assert ReplyParser().read(f"The room was booked.\n{ending}").verdict == verdict
