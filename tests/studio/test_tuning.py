import html
import json
import re
import threading

from support.model_server import verdict_reply
from support.projects import JUDGE, truth

TUNE, FINAL, DISAGREEMENTS = (f"/judges/{JUDGE}/{p}" for p in ("tune", "final", "disagreements"))


def files(bench):
    return bench.prompt_path.read_bytes(), (bench.root / "truerate.toml").read_bytes()


def test_saving_an_untouched_form_changes_nothing(bench, visitor):
    bench.prompt_path.write_text(f"\n\n</textarea> &amp; {bench.prompt_path.read_text()}")
    bench.set_judge(inputs=["reference", "tools", "conversation"])
    before = files(bench)
    assert "Saved." in visitor.submit(visitor.open(TUNE), TUNE).text
    assert files(bench) == before


def test_an_edit_is_saved_and_the_preview_is_what_the_model_gets(bench, visitor):
    bench.add()
    edit = {"prompt": "Is it wrong?\r\n{{trace}}", "built_in": ["conversation"]}
    page = visitor.wait(visitor.submit(visitor.open(TUNE), TUNE, run="1", **edit))
    assert bench.prompt_path.read_bytes() == b"Is it wrong?\n{{trace}}"
    assert bench.project.judge(JUDGE).inputs == ("conversation",)
    assert "Round 1 Both are above the 90% target" in page.text
    preview = visitor.open(f"/judges/{JUDGE}/request").html
    assert html.unescape(re.search(r">\n(.*)</pre>", preview, re.S)[1]) in bench.server.prompts


def test_a_bad_or_outdated_edit_saves_nothing(bench, visitor):
    page, before = visitor.open(TUNE), files(bench)
    refused = visitor.submit(page, TUNE, prompt="No trace here", model="openai/other")
    assert (refused.status, "no place for the trace" in refused.text) == (400, True)
    assert visitor.submit(page, TUNE, prompt="New {{trace}}", built_in=[]).status == 400
    assert files(bench) == before
    bench.add_to_prompt("Edited by hand.")
    assert "changed since the form was filled" in visitor.submit(page, TUNE).text
    assert bench.prompt_path.read_text().startswith("Edited by hand.")


def test_a_broken_prompt_or_settings_file_is_named_and_can_be_mended(bench, visitor):
    bench.prompt_path.write_text("{{nothing}}")
    assert "nothing fills the placeholder" in visitor.open("/").text
    visitor.submit(visitor.open(TUNE), TUNE, prompt="{{trace}}")
    assert "nothing fills" not in visitor.open("/").text
    settings = bench.root / "truerate.toml"
    sound = settings.read_text()
    settings.write_text(f"{sound}modle = 1\n")
    assert "Did you mean" in visitor.open("/").text
    settings.write_text(sound)
    assert visitor.open("/").status == 200


def test_a_round_runs_alone_and_can_be_stopped_and_carried_on(bench, visitor):
    bench.add()
    release, reply = threading.Event(), bench.server.reply
    bench.server.reply = lambda prompt: release.wait(60) and reply(prompt)
    form = visitor.open(TUNE)
    running = visitor.submit(form, TUNE, run="1")
    assert "is still running" in visitor.submit(form, TUNE, run="1").text
    stopping = visitor.submit(running, "/run/stop")
    release.set()
    stopped = visitor.wait(stopping)
    assert "The replies so far are kept" in stopped.text
    assert bench.sql("SELECT * FROM rounds") == []
    assert "Round 1" in visitor.wait(visitor.submit(stopped, "/run/again")).text


def test_a_round_by_copy_and_paste(bench, visitor):
    bench.add(fails=20, passes=20)
    bench.set_judge(api_base=None, paste=True)
    page = visitor.wait(visitor.submit(visitor.open(TUNE), TUNE, run="1"))
    assert visitor.submit(page, "/run/paste", answer="I cannot help.").status == 400
    while page.path == "/run":
        asked = re.findall(r'<trace id="(\w+)">.*?parcel \[(.*?)\]', page.text)
        answer = [{"id": name, "critique": "Read.", "result": truth(one)} for name, one in asked]
        page = visitor.wait(visitor.submit(page, "/run/paste", answer=json.dumps(answer)))
        assert page.status == 200
    assert bench.sql("SELECT caught, failures, agreed, good FROM rounds") == [(9, 9, 9, 9)]
    assert not bench.server.requests


def test_a_disagreement_takes_a_cause_and_a_label_that_is_not_blind(bench, visitor):
    bench.add(reason="The day is made up")
    bench.ok("split")
    missed = bench.within("tuning", "fail")[0]
    bench.replies[missed] = verdict_reply("Pass", "<b>Looks fine</b>")
    bench.ok("tune")
    page = visitor.open(DISAGREEMENTS)
    assert "The reviewer fail The day is made up The judge pass <b>Looks fine</b>" in page.text
    page = visitor.submit(page, f"{DISAGREEMENTS}/cause", cause="wrong-label")
    assert "The reviewer looks again" in page.text
    assert missed in visitor.open(page.link("tab=recheck")).text
    assert "Reviewers are now tied" in visitor.submit(page, f"{DISAGREEMENTS}/relabel").text
    assert bench.members.by_id[missed].conflict
    overruled = visitor.submit(page, f"{DISAGREEMENTS}/relabel", overrule="on")
    assert "1 relabelled trace" in overruled.text and "missed failure" not in overruled.text
    member = bench.members.by_id[missed]
    assert (member.label, member.blind_label) == ("pass", "fail")
    assert bench.sql("SELECT DISTINCT verdict_seen FROM labels WHERE reviewer = 'second'") == [
        (True,)
    ]


def test_two_rounds_run_at_the_command_line_are_compared(bench, visitor):
    bench.add()
    bench.ok("split")
    fixed = bench.within("tuning", "fail")[0]
    bench.wrong = {fixed}
    bench.ok("tune")
    assert "Round 2" not in visitor.open(TUNE).text
    bench.wrong = set()
    bench.add_to_prompt("Mind the dates.")
    bench.ok("tune")
    page = visitor.open(visitor.open(TUNE).link("/compare"))
    assert f"Catches real failures 1 trace {fixed} None within chance" in page.text
    assert "+Mind the dates." in page.text
    assert f"[{fixed}]" in visitor.open(page.link("trace=")).text


def test_no_page_names_a_sealed_trace(bench, visitor):
    bench.wrong = set(bench.add()[::3])
    bench.ok("tune")
    sealed, seen, waiting = set(bench.within("test")), set(), ["/", f"/judges/{JUDGE}/request"]
    while waiting:
        page = visitor.open(waiting.pop())
        assert page.status == 200
        assert not sealed.intersection(re.findall(r"a-\w+-\d+", page.html))
        waiting += {link for link in page.links if link.startswith("/")} - seen
        seen.update(waiting)
    assert len(seen) > 20
    assert "sealed until the final test" in visitor.open(f"{DISAGREEMENTS}?test=1").text


def test_the_final_test_is_spent_only_as_confirmed_and_only_once(bench, visitor):
    bench.add()
    assert "no complete tuning round" in visitor.open(FINAL).text
    bench.ok("tune")
    outdated = visitor.open(FINAL)
    assert "spends the sealed test set of wrong (20 fail and 20 pass labels)" in outdated.text
    visitor.wait(visitor.submit(outdated, FINAL))
    bench.add_to_prompt("Mind the dates.")
    bench.ok("tune")
    stopped = visitor.wait(visitor.submit(outdated, FINAL, confirmed="on"))
    assert "nothing was spent" in stopped.text
    assert not set(bench.judged_ids) & set(bench.within("test"))

    offer = visitor.open(FINAL)
    assert "Outcome Validated" in visitor.wait(visitor.submit(offer, FINAL, confirmed="on")).text
    assert "runs only once" in visitor.wait(visitor.submit(offer, FINAL, confirmed="on")).text
    bench.add_to_prompt("One more thing.")
    text = visitor.open(FINAL).text
    assert "out of date: the prompt changed" in text
    assert "Reserve 0 of 30" in text


def test_a_judge_below_the_minimum_is_tested_only_on_request(bench, visitor):
    bench.wrong = set(bench.add()[::2])
    bench.ok("tune")
    page = visitor.open(FINAL)
    assert FINAL not in page.forms
    page = visitor.submit(visitor.open(page.link("below_minimum")), FINAL, confirmed="on")
    assert "Outcome Below the minimum" in visitor.wait(page).text
    assert bench.sql("SELECT below_minimum_allowed FROM final_tests") == [(True,)]
