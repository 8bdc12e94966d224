import json
import re
from datetime import timedelta

import pytest

from truerate.labels import Queue, queued_traces
from truerate.settings import edit_settings
from truerate.values import now

from support.plots import AMBER, BLUE, RED, trend_in
from support.projects import JUDGE, MODE, ids, record, write_jsonl

PRODUCTION = f"/judges/{JUDGE}/production"


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def scratch_files(bench):
    return list(bench.project.data_dir.glob("scratch/*/files/*"))


def test_a_wrong_address_or_value_gets_a_page_that_says_so(visitor):
    for address, cause in {
        "/nowhere": "no page at this address",
        "/judges/other/tune": "no judge named 'other'",
        "/label?tab=other": "its “tab” must be",
        "/label?at=-1": "has not shown that trace",
        f"/judges/{JUDGE}/compare?first=1&second=2": "no round 1",
        f"/judges/{JUDGE}/flagged?estimate=x": "no such estimate",
        f"{PRODUCTION}?page=0": "its “page” must be 1 or more",
    }.items():
        page = visitor.open(address)
        assert (page.status // 100, cause in page.text) == (4, True), address


def test_an_estimate_from_a_file_leads_to_its_flagged_traces(bench, visitor):
    assert "has had no final test" in visitor.open(PRODUCTION).text
    bench.validate()
    upload = ("live.jsonl", lines(map(record, ids("live", 15, 45))))
    page = visitor.wait(visitor.submit(visitor.open(PRODUCTION), PRODUCTION, file=upload))
    ((rate, low, high),) = bench.sql("SELECT rate, low, high FROM estimates")
    assert f"{rate:.1%} raw rate 25.0% 95% range {low:.1%} to {high:.1%}" in page.text
    assert "all 60 traces in live.jsonl" in page.text
    assert not scratch_files(bench)

    first = visitor.open(visitor.open(page.link("/flagged")).link("read=1"))
    assert "The judge fail Checked." in first.text
    listed = set(re.findall(r"parcel \[(.*?)\]", first.text))
    (unseen, *_) = set(ids("live", 15, 0)) - listed
    bench.add_traces([min(listed), unseen])
    given = bench.label([min(listed), unseen])
    assert [label.verdict_seen for label in given] == [True, False]
    rest = set(re.findall(r"parcel \[(.*?)\]", visitor.open(first.link("page=2")).text))
    assert listed | rest <= set(ids("live", 15, 0))
    assert unseen not in rest, "its label waits for a test, which seals its verdict"


def test_unlabelled_traces_are_never_called_production(bench, visitor):
    bench.validate()
    bench.add_traces(ids("b", 5, 25))
    form = visitor.open(PRODUCTION)
    page = visitor.wait(visitor.submit(form, PRODUCTION, population="unlabelled", size="20"))
    assert "a random sample of 20 of the 30 traces" in page.text
    assert "this is not the production rate" in visitor.open("/").text


def test_a_sample_that_contradicts_the_test_shows_no_rate(bench, visitor):
    bench.wrong = set(bench.add(fails=100, passes=300)[100::7])
    bench.ok("tune")
    bench.ok("final", "--yes")
    assert bench.ok("estimate", "--traces", bench.production(0, 200))["contradiction"]
    for address in ("/", PRODUCTION):
        assert re.search(r"failure rate[\d, -]* Unknown", visitor.open(address).text)


def test_a_monitor_is_plotted_with_its_alert(bench, visitor):
    bench.validate()
    days = [(now() - timedelta(days=back)).isoformat() for back in (1, 2)]
    rows = [record(one, time=days[n % 2]) for n, one in enumerate(ids("live", 60, 40))]
    write_jsonl(bench.root / "live.jsonl", rows)
    monitor = {"source": "live.jsonl", "limit": 0.05, "drift_traces": 0}
    edit_settings(bench.root / "truerate.toml", {("monitors", "daily"): monitor})
    bench.ok("backfill", "--since", "3d")
    bench.ok("monitor")
    ((message,),) = bench.sql("SELECT message FROM alerts")
    page = visitor.open(PRODUCTION)
    bench.ok("report", "--html")
    rates = bench.sql("SELECT rate FROM windows WHERE rate IS NOT NULL ORDER BY window_end")
    assert len(rates) >= 2
    for html in (page.html, (bench.root / "report.html").read_text()):
        plot = trend_in(html)
        assert plot.markers(BLUE) == [pytest.approx(rate, abs=0.001) for (rate,) in rates]
        assert (plot.lines(AMBER), len(plot.markers(RED))) == ([[0.05, 0.05]], 1)
    assert message[:40] in page.text
    assert message[:40] in visitor.open("/").text


def test_reading_flagged_traces_leaves_the_random_queue_fair(bench, visitor):
    def new():
        return [one.trace_id for one in queued_traces(bench.project, MODE, Queue.NEW, 1000)]

    bench.validate(25, 25)
    bench.add_traces(ids("u", 40, 60))
    before = new()
    bench.ok("estimate")
    visitor.open(visitor.open(visitor.open(PRODUCTION).link("/flagged")).link("read=1"))
    after = new()
    assert after == before[: len(after)]
    assert sum("fail" in one for one in after) == 40 - 12
