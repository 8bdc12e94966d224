"""Changing a judge or a label in a real Chromium, and taking the change back."""

import re

from playwright.sync_api import expect

from support.browser import follow, press, shown
from support.pages import click, text_of, visit
from support.projects import JUDGE, MODE, ids, record, write_jsonl
from support.recorded import Recorded, scored
from support.studio import serving


def test_an_edit_that_no_eye_would_see_is_shown_and_restored(bench, page):
    bench.set_judge(inputs=["tools", "conversation", "context"])
    bench.validate(25, 25)
    visit(page, "tune")
    for ticked, state in ((False, "out_of_date"), (True, "validated")):
        page.get_by_label("Tool calls").set_checked(ticked)
        click(page, "Save")
        assert bench.status()["state"] == state
        assert ("None yet for the new inputs" in text_of(page)) != ticked

    tested = bench.prompt_path.read_text()
    page.get_by_role("textbox", name="The prompt").fill(f"{tested}\n")
    click(page, "Save")
    expect(page.locator("#changes .added mark")).to_have_text("↵")
    visit(page, "/")
    follow(page, "See what changed")
    click(page, "Restore the tested version")
    expect(page.get_by_role("heading", name="Outcome Validated")).to_be_visible()
    assert bench.prompt_path.read_text() == tested

    bench.prompt_path.unlink()
    visit(page, "production")
    assert f"prompt is missing: there is no file prompts/{JUDGE}.md. Its" in text_of(page)
    click(page, "Restore the tested version")
    assert bench.prompt_path.read_text() == tested


def test_an_empty_model_and_a_misspelt_field_are_explained(bench, page):
    bench.ok("import", write_jsonl(bench.root / "in.jsonl", [record("a-pass-0", reference="x")]))
    before = (bench.root / "truerate.toml").read_text()
    for box, typed, said in (
        ("model", "", "The model is empty"),
        ("named", "refrence", "Did you mean reference?"),
    ):
        visit(page, "tune")
        page.get_by_text("Other fields, definition and model").click()
        page.locator(f"[name={box}]").fill(typed)
        page.get_by_text("Other fields, definition and model").click()
        click(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text(said)
    assert (bench.root / "truerate.toml").read_text() == before


def test_a_wrong_address_or_recorded_field_is_mended_in_the_page(bench, page, visitor):
    bench.ok("import", write_jsonl(bench.root / "in.jsonl", [record("a-pass-0", quality=1)]))
    scores = ("--verdict-field", "qualty", "--model-version", "1", "--fail-below", "0.5")
    bench.ok("init", "--mode", MODE, "--judge", "scorer", *scores)
    visit(page, "tune", "scorer")
    assert "Did you mean quality? Mend the name below" in text_of(page)
    page.get_by_label("Field with the verdict").fill("quality")
    click(page, "Save")
    assert bench.project.judge("scorer").verdict_field == "quality"
    assert "Did you mean" not in text_of(page)

    visit(page, "tune")
    page.get_by_text("Other fields, definition and model").click()
    page.get_by_label("The model's address").fill(mended := f"{bench.server.url}/mended")
    click(page, "Save")
    assert bench.project.judge(JUDGE).api_base == mended
    tune, proxy = f"/judges/{JUDGE}/tune", {"X-Forwarded-For": "127.0.0.1"}
    assert "/mended" not in visitor.client.get(tune, headers=proxy).text
    sent = visitor.open(tune).forms[tune] | {"api_base": bench.server.url, "model_version": "2"}
    visitor.client.post(tune, data=sent, headers=proxy)
    saved = bench.project.judge(JUDGE)
    assert (saved.api_base, saved.model_version) == (mended, "2")


def test_a_relabel_moves_the_numbers_and_can_be_undone(tmp_path, open_page):
    bench = Recorded(tmp_path)
    bench.validate(lambda one: scored(one, 0.9 if re.search("fail-.?7$", one) else None))
    with serving(tmp_path) as studio:
        page = open_page(studio.address)

        def catches(where):
            visit(page, where)
            return text_of(page, ".figure.catches")

        before = catches("tune")
        visit(page, "disagreements")
        trace = shown(page)
        page.keyboard.press("r")
        page.get_by_label("Overrule").check()
        click(page, "Relabel as pass")
        high = bench.ok("agreement")["catches"]["high"]
        assert f"{high:.1%}" in catches("tune") and f"{high:.1%}" not in before

        visit(page, "disagreements")
        page.locator(".list a").last.click()
        assert shown(page) == trace
        press(page, "u")
        assert catches("tune") == before
        given = f"SELECT label, verdict_seen, withdrawn FROM labels WHERE trace_id = '{trace}'"
        assert bench.sql(f"{given} ORDER BY label_id") == [
            ("fail", False, False),
            ("pass", True, True),
        ]

        visit(page, "disagreements?test=1")
        page.keyboard.press("r")
        page.get_by_label("Overrule").check()
        click(page, "Relabel as pass")
        visit(page, "final")
        expect(page.locator("#changes")).to_contain_text("was fail, and is now pass")
        click(page, "Restore the tested version")
        expect(page.locator("#changes")).to_have_count(0)
    assert bench.status()["state"] != "out_of_date"


def test_a_refused_run_is_not_called_unfinished(tmp_path, open_page):
    bench = Recorded(tmp_path)
    bench.ok("import", bench.labelled(scored, 25, 25), "--label", "human")
    bench.ok("tune")
    with serving(tmp_path) as studio:
        page = open_page(studio.address)
        visit(page, "final")
        bench.ok("final", "--yes")
        page.get_by_label("I have finished tuning").check()
        click(page, "Spend the test set")
        expect(page.get_by_role("alert")).to_contain_text("runs only once")
        visit(page, "final")
        assert "Validated" in text_of(page) and "unfinished" not in text_of(page, "body")


def test_a_cut_off_is_moved_and_judges_stand_side_by_side(tmp_path, open_page):
    bench = Recorded(tmp_path)
    loose = ("--verdict-field", "judge.loose", "--model-version", "1", "--fail-below", "0.5")
    bench.ok("init", "--mode", MODE, "--judge", "loose", *loose)
    failures = set(ids("a", 25, 0))
    rows = bench.labelled(lambda one: scored(one, 0.6 if one in failures else 1, loose=1), 25, 25)
    bench.ok("import", rows, "--label", "human")
    bench.ok("tune", JUDGE)
    with serving(tmp_path) as studio:
        page = open_page(studio.address)
        visit(page, "tune")
        expect(page.get_by_role("img", name="Both numbers at each cut-off")).to_be_visible()
        assert "0.8 Suggested 100.0% 100.0%" in text_of(page, "[aria-label=Cut-offs]")
        click(page, "Use 0.8")
        assert "100.0%" in text_of(page, ".figure.catches .value")
        page.get_by_label("A score fails below").fill("0.7")
        click(page, "Move the cut-off")
        assert bench.project.judge(JUDGE).fail_below == 0.7

        follow(page, "Compare with the other judges")
        click(page, "Run a round for each")
        best, other = page.locator("tbody tr").all_inner_texts()
        assert (best.split()[0], "the best" in best) == (JUDGE, True)
        assert (other.split()[0], "worse, beyond chance" in other) == ("loose", True)
