import re

import pytest

from support.projects import record

RULE = "A promise of a date that nothing supports is wrong."


@pytest.fixture
def drafts(bench):
    """The model drafts with `drafts.write`, and judges rightly once its prompt holds RULE."""
    bench.add(fails=30, passes=30)
    bench.ok("split")
    missed, judge = set(bench.within("tuning", "fail")[:6]), bench.server.reply

    class Drafts:
        requests = ()

        def write(self, prompt):
            return f"{RULE}\n{prompt}"

    def reply(text):
        if text.startswith("You are improving"):
            drafts.requests += (text,)
            return f"Here: <prompt>\n{drafts.write(bench.prompt_path.read_text())}</prompt>"
        bench.wrong = set() if RULE in text else missed
        return judge(text)

    drafts, bench.server.reply = Drafts(), reply
    return drafts


def test_a_draft_is_scored_on_traces_it_did_not_see_and_waits_to_be_accepted(bench, drafts):
    before, labels = bench.prompt_path.read_text(), bench.sql("SELECT * FROM labels")
    found = bench.ok("suggest")
    shown = set(re.findall(r"parcel \[([^\]]+)\]", drafts.requests[0]))
    assert len(shown) == len(found["catches"]["fixed"]) == 3
    assert shown.isdisjoint(found["catches"]["fixed"])
    assert set(bench.judged_ids) | shown == set(bench.within("tuning"))
    assert f"+{RULE}" in found["prompt_diff"]
    assert (bench.prompt_path.read_text(), bench.sql("SELECT * FROM labels")) == (before, labels)

    bench.add_to_prompt("An edit since.")
    bench.refused("no_draft", "suggest", "--accept")
    bench.prompt_path.write_text(before)
    bench.ok("suggest", "--accept")
    assert bench.ok("tune")["catches"]["rate"] == 1


def test_a_draft_that_quotes_a_trace_or_loses_a_placeholder_is_thrown_away(bench, drafts):
    quote = record(bench.within("tuning", "fail")[0])["input"]
    drafts.write = lambda prompt: f"Fail this: {quote}\n{prompt}"
    bench.refused("leak", "suggest")
    drafts.write = lambda prompt: prompt.replace("{{trace}}", "")
    assert "placeholders" in bench.cli("suggest").err
    bench.refused("no_draft", "suggest", "--accept")


def test_a_judge_with_no_disagreements_gets_no_draft(bench, drafts):
    bench.add_to_prompt(RULE)
    bench.refused("no_disagreements", "suggest")
    assert not drafts.requests
