"""Making a failure mode and a judge in the pages."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

import truerate

from support.browser import follow
from support.projects import MODE, MODEL
from support.studio import Page, Visitor, serving


def test_an_empty_folder_gets_a_prompted_judge_and_then_a_recorded_one(tmp_path, open_page):
    with serving(tmp_path) as studio:
        page = open_page(studio.address, width=390)
        page.get_by_label("Name", exact=True).fill("wrong answer?")
        page.get_by_label("Definition").fill('It says "<b>".\nOr worse.')
        page.get_by_role("button", name="Start the project").click()
        expect(page.locator("#mode-about")).to_contain_text("Use up to 80 letters")
        expect(page.locator("#model-about")).to_contain_text("Name the model")
        assert not list(tmp_path.glob("*.toml"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.get_by_label("Name", exact=True).fill("wrong answer")
        page.get_by_label("Model", exact=True).fill(MODEL)
        page.get_by_role("button", name="Start the project").dblclick()
        expect(page.get_by_role("heading", name="Add traces")).to_be_visible()

        follow(page, "New judge")
        page.get_by_label("Failure mode").select_option("wrong-answer")
        page.get_by_label("A recorded field").check()
        page.get_by_label("Field with the verdict").fill("scores.right")
        page.get_by_label("A trace fails").select_option("below")
        page.get_by_label("Cut-off").fill("half")
        page.get_by_role("button", name="Add the judge").click()
        expect(page.locator("#cut_off-about")).to_contain_text("The cut-off is a number")
        expect(page.locator("#judge-about")).to_contain_text("has a judge called wrong-answer")
        page.get_by_label("Cut-off").fill("0")
        page.get_by_label("The judge's name").fill("scorer")
        page.get_by_role("button", name="Add the judge").click()
        expect(page.get_by_text("Added the judge scorer")).to_be_visible()
    settings = truerate.Project(tmp_path).settings
    assert settings.modes["wrong-answer"].definition == 'It says "<b>".\nOr worse.'
    assert settings.judges["wrong-answer"].model == MODEL
    scorer = settings.judges["scorer"]
    assert (scorer.verdict_field, scorer.fail_below, scorer.model) == ("scores.right", 0, None)


NEW = {"mode": "tone", "definition": "It is rude.", "model": MODEL}


def test_each_fault_is_a_plain_sentence_and_adds_nothing(bench, visitor):
    before = (bench.root / "truerate.toml").read_text()
    (bench.root / "prompts" / "left.md").write_text("Another prompt")
    recorded = {"kind": "recorded", "verdict_field": "ok"}
    for typed, said in (
        ({"prompt": "Is it rude?"}, "The prompt has no place for the trace"),
        (
            {"prompt": "Is {{reply_text}} rude?"},
            "nothing fills the placeholder {{reply_text}}. Use",
        ),
        ({"api_base": "localhost"}, "An address starts with http://"),
        ({"api_base": "http://[oops"}, "An address starts with http://"),
        ({"mode": MODE, "judge": "other"}, f"has {MODE} already, with another definition"),
        ({"judge": "../up"}, "Use up to 80 letters"),
        ({"judge": "left"}, "prompts/left.md is already there."),
        (recorded | {"fail_word": "No", "pass_word": "no"}, "cannot mean both"),
        (recorded | {"fails": "above", "cut_off": "nan"}, "The cut-off is a number"),
    ):
        page = Page(visitor.client.post("/start", data=NEW | typed))
        assert said in page.text
        assert not any(raw in page.text for raw in ("--", "truerate.toml", "/tmp", "command line"))
    assert (bench.root / "truerate.toml").read_text() == before


@pytest.mark.parametrize("proxy", [{}, {"X-Forwarded-For": "127.0.0.1"}])
def test_no_page_adds_code_and_only_this_machine_names_an_address(tmp_path, server, proxy):
    sent = NEW | {"command": "true", "function": "os:getcwd", "api_base": server.url}
    with serving(tmp_path) as studio, closing(Visitor(studio).client) as client:
        page = Page(client.post("/start", data=sent | {"prompt": "Rude? {{trace}}"}, headers=proxy))
    if proxy:
        assert "only at the studio's own machine" in page.text
        assert not (tmp_path / "truerate.toml").exists()
    else:
        judge = truerate.Project(tmp_path).settings.judges["tone"]
        assert (judge.command, judge.function, judge.api_base) == (None, None, server.url)
        assert (tmp_path / judge.prompt).read_text() == "Rude? {{trace}}\n"
