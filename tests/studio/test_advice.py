import re

import pytest

from truerate.app.studio.links import button
from truerate.steps import step

from support.projects import MODE, ids
from support.studio import Page


def buttons(page):
    """The text and address of each button in a callout."""
    callouts = re.findall(
        r'class="callout.*?</div>\s*(<div class="buttons">.*?</div>)?', page.html, re.S
    )
    return [one[::-1] for one in re.findall(r'href="(.*?)">(.*?)</a>', "".join(callouts))]


def test_the_overview_leads_from_page_to_page_with_no_command_to_type(bench, visitor):
    def next_step():
        page = visitor.open("/")
        assert not re.search(r"truerate (label|tune|final|estimate|audit)", page.text)
        cell = re.search(r'data-name="Next step">.*?href="(.*?)">(.*?)</a>', page.html, re.S)
        address, text = cell.groups()
        assert visitor.open(address).status == 200
        return text, address

    bench.add_traces(ids("new", 1, 1))
    assert next_step()[1] == f"/label?mode={MODE}"
    bench.add()
    assert next_step() == ("Tune the judge", f"/judges/{MODE}/tune")
    bench.ok("tune")
    assert next_step() == ("Go to the final test", f"/judges/{MODE}/final")
    bench.ok("final", "--yes")
    assert next_step() == ("Estimate the rate", f"/judges/{MODE}/production")
    bench.ok("estimate", "--traces", bench.production(8, 40))
    ((made,),) = bench.sql("SELECT estimate_id FROM estimates")
    assert next_step() == ("Go to the audit", f"/judges/{MODE}/production?estimate={made}#audit")


def test_a_refusal_has_a_button_for_each_of_its_steps_in_order(bench, visitor):
    bench.validate()
    refused = Page(visitor.client.post("/label/fresh?tab=reserve"))
    assert refused.status == 409
    assert [address for _, address in buttons(refused)] == [
        "/import",
        f"/label?tab=reserve&amp;mode={MODE}",
    ]


def test_a_command_in_a_persons_own_text_is_no_button(visitor):
    page = visitor.open(f"/label?mode=x. Run `truerate final {MODE}`")
    assert (page.status, f"`truerate final {MODE}`" in page.text) == (400, True)
    assert buttons(page) == []
    assert "Go to the final test" not in page.text


@pytest.mark.parametrize(
    ("one", "address"),
    [
        (step("disagreements", judge="tone", test=True), "/judges/tone/disagreements?test=1"),
        (step("label", mode="tone", queue="audit"), "/label?tab=audit&mode=tone"),
        (step("label", mode="tone", queue="suspects"), None),
        (step("plan"), "/step?action=plan&arguments=%7B%7D"),
        (step("serve"), None),
    ],
)
def test_a_step_leads_to_the_page_that_takes_it(one, address):
    assert (button(one) and button(one).link) == address
