"""The studio's pages, for a judge with no prompt and no model."""

from contextlib import closing

from support.projects import ids
from support.recorded import Recorded, scored
from support.studio import Visitor, serving


def test_every_page_opens_and_the_cut_off_can_be_moved(tmp_path):
    bench = Recorded(tmp_path)
    bench.validate(lambda one: scored(one, 0.6 if one.endswith("fail-1") else None))
    bench.ok("estimate", "--traces", bench.write("live", map(scored, ids("live", 10, 90))))
    with serving(tmp_path) as studio, closing((visitor := Visitor(studio)).client):
        links = {link for link in visitor.open("/").links if link.startswith("/")}
        assert {visitor.open(link).status for link in links} == {200} and len(links) > 4
        page = visitor.open("/judges/wrong/tune")
        assert "Fails below" in page.text and "The prompt" not in page.text
        visitor.submit(page, "/judges/wrong/tune", cut_off="0.75")
    assert bench.ok("tune")["changed"] == ["the cut-off"]
