"""What the pages say when a run costs money, or cannot go on."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import truerate
from truerate.app.studio.advice import on_a_page

from support.model_server import Response
from support.pages import NOT_FOR_A_PAGE, click, estimate, text_of
from support.projects import JUDGE


def test_a_priced_models_cost_its_limit_and_a_wrong_key_are_on_the_page(bench, page):
    bench.set_judge(params={"input_cost_per_token": 1e-4, "output_cost_per_token": 1e-4})
    bench.validate(25, 25)
    paid = len(bench.server.requests)
    estimate(page, bench.production(5, 15), max_cost=0.4)
    stopped = text_of(page)
    assert "Stopped at the cost limit of $0.4" in stopped and "as much again" in stopped
    assert re.search(r"20 calls to \S+ for 20 traces, about \$\d\.\d\d", stopped)
    assert 0 < len(bench.server.requests) - paid < 20
    while page.get_by_role("button", name="Carry on").count():
        click(page, "Carry on")
    ((cost,),) = bench.sql("SELECT cost FROM estimates")
    assert cost > 0.4 and len(bench.server.requests) - paid == 20
    assert f"Cost in all: ${cost:.2f}" in text_of(page, "#estimates")

    bench.server.reply = lambda _: Response("Incorrect API key provided.", status=401)
    estimate(page, bench.production(1, 1, "more"))
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("the API key is missing, wrong")
    expect(alert).to_contain_text("stop it, set the provider's key in its terminal")
    assert not NOT_FOR_A_PAGE.findall(text_of(page))


def test_a_form_or_an_address_that_is_wrong_is_explained_in_the_pages_words(bench, visitor):
    here = f"/judges/{JUDGE}"
    for address, values, said in (
        (f"{here}/production", {"size": "0"}, "“Traces to judge” must be 1 or more."),
        (f"{here}/production", {"max_cost": "a lot"}, "“Stop at this cost” must be a number."),
        (f"{here}/audit", {"labels": ""}, "“Traces to label” is empty."),
        (f"{here}/slices", {"by": "plan"}, "has judged no sample yet"),
        (f"{here}/disagreements/undo?trace=x", {}, "has no relabel to undo"),
        (f"{here}/restore?back=tune", {}, "nothing to restore"),
        (f"{here}/restore?back=x", {}, "This address is wrong"),
        ("/step?action=forget", {}, "cannot take the step"),
        ('/step?action=audit&arguments={"traces":"x"}', {}, "cannot take the step"),
        ('/step?action=plan&arguments={"colour":"x"}', {}, "cannot take the step"),
    ):
        response = visitor.client.post(address, data=values)
        assert (response.status_code // 100, said in response.text) == (4, True), address
        assert not NOT_FOR_A_PAGE.findall(response.text.partition("<main")[2]), address


def test_no_option_that_the_library_names_reaches_a_page():
    sources = [path.read_text() for path in Path(truerate.__file__).parent.rglob("*.py")]
    options = {one for text in sources for one in re.findall(r'(?<=[ "`])--[a-z][a-z-]*', text)}
    assert len(options) > 30
    for option in options:
        assert not NOT_FOR_A_PAGE.findall(on_a_page(f"Give {option} FILE, or (`{option}`)."))


@pytest.mark.parametrize("text", ["There is no field '--x y'.", "Set `output` under [fields]."])
def test_a_persons_own_text_and_a_setting_are_no_options(text):
    assert on_a_page(text) == text
