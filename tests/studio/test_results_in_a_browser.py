"""The pages of whoever reads the results, in a real Chromium."""

import re
import shutil
from datetime import timedelta

import pytest
from playwright.sync_api import expect

import truerate
from truerate.labels import Queue, queued_traces
from truerate.settings import edit_settings
from truerate.values import now

from support import slices
from support.browser import follow, shown
from support.pages import NOT_FOR_A_PAGE, assert_fits, click, estimate, text_of, visit
from support.plots import BLUE, trend_in
from support.projects import DEFINITION, JUDGE, MODE, ids, truth, write_jsonl
from support.recorded import Recorded, scored
from support.studio import serving


@pytest.fixture(scope="module")
def _validated(tmp_path_factory):
    bench = Recorded(tmp_path_factory.mktemp("validated"))
    bench.validate(scored)
    return bench.root


@pytest.fixture
def bench(_validated, tmp_path):
    """A validated judge whose verdicts are recorded, in place of the usual one."""
    copy = object.__new__(Recorded)
    copy.root = shutil.copytree(_validated, tmp_path / "project")
    return copy


def traffic(bench, name, fails, passes, days_ago=None, row=scored):
    when = {} if days_ago is None else {"time": (now() - timedelta(days=days_ago)).isoformat()}
    return bench.write(name, [row(one) | when for one in ids(name, fails, passes)])


def label_the_audit(bench):
    drawn = queued_traces(bench.project, MODE, Queue.AUDIT, 1000)
    bench.label([one.trace_id for one in drawn], picked="audit")


def test_a_file_that_is_estimated_again_shows_its_own_rate_and_stays_one_row(bench, page):
    first, second = traffic(bench, "first", 20, 80), traffic(bench, "second", 50, 50)
    renamed = shutil.copy(first, bench.root / "renamed.jsonl")
    for path in (first, second, first):
        estimate(page, path)
    assert "raw rate 20.0%" in text_of(page, ".figure.rate")
    assert "This estimate: first.jsonl" in text_of(page)
    estimate(page, first, size=60)
    estimate(page, renamed)
    expect(page.locator("#estimates tbody tr")).to_have_count(2)
    assert trend_in(page.content()).markers(BLUE) == pytest.approx([0.2, 0.5], abs=0.01)

    page.get_by_label("The file", exact=True).set_input_files(second)
    click(page, "No file: use the unlabelled traces")
    expect(page.get_by_role("alert")).to_contain_text("You chose a file")


def test_check_it_audits_the_file_whose_rate_it_stands_beside(bench, page):
    estimate(page, traffic(bench, "new", 20, 80, days_ago=1))
    estimate(page, traffic(bench, "old", 50, 50, days_ago=9))
    for card, source in (("The rate", "new.jsonl"), ("This estimate", "old.jsonl")):
        visit(page, "production")
        follow(page, "old.jsonl")
        page.get_by_role("region", name=card).get_by_role("link", name="Check it").click()
        expect(page.locator("#audit footer")).to_contain_text(source)
        page.get_by_label("Traces to label").fill("10")
        click(page, "Draw an audit")
        assert f"It covers {source}" in text_of(page, "#audit")
    ((newest,),) = bench.sql("SELECT estimate_id FROM estimates WHERE source = 'new.jsonl'")
    assert "from new.jsonl" in "".join(
        map(str, truerate.Project(bench.root).audit(estimate=newest).lines)
    )


def test_two_files_are_compared_and_settled_with_or_without_a_monitor(bench, page):
    visit(page, "difference")
    click(page, "Compare")
    assert "No monitor has judged" in text_of(page) and "Run the monitor" not in text_of(page)
    visit(page, "difference")
    files = [traffic(bench, "march", 10, 90, 40), traffic(bench, "april", 40, 60, 10)]
    page.get_by_label("The file", exact=True).set_input_files(files)
    click(page, "Compare")
    assert re.search("march.jsonl .* 10 of 100 .*april.jsonl .* 40 of 100", text_of(page, "tbody"))

    monitor = {"source": str(traffic(bench, "logs", 5, 5, 1)), "drift_traces": 0, "labels": 0}
    edit_settings(bench.root / "truerate.toml", {("monitors", "daily"): monitor})
    bench.ok("monitor")
    follow(page, "Settle it with labels")
    click(page, "Go ahead")
    assert re.search("2 uploaded files.* Label the audit's traces", text_of(page, "section"))


def test_an_alert_leads_the_overview_and_the_report_and_opens_its_traces(bench, page, visitor):
    (bench.root / "logs").mkdir()
    for day in (1, 2):
        plans = lambda one: scored(one) | {"plan": "pro" if one.endswith("0") else "free"}  # noqa: E731
        shutil.move(traffic(bench, f"day{day}", 40, 60, day, plans), bench.root / "logs")
    monitor = {"source": "logs/*.jsonl", "limit": 0.05, "drift_traces": 0, "labels": 7}
    edit_settings(bench.root / "truerate.toml", {("monitors", "daily"): monitor})
    bench.ok("backfill", "--since", "3d")
    bench.ok("monitor")
    bench.ok("init", "--mode", MODE, "--judge", "lost", "--model", "openai/judge-2025-01-01")
    (bench.root / "prompts/lost.md").unlink()
    bench.ok("report", "--html")
    assert "lost" in bench.ok("status")["broken"]

    page.set_viewport_size({"width": 390, "height": 800})
    studio, rows = page.url, []
    for address in (studio, (bench.root / "report.html").as_uri()):
        page.goto(address, wait_until="networkidle")
        assert "over its limit of 5.0%" in text_of(page, ".callout, .concern")
        assert "there is no file prompts/lost.md" in text_of(page, "body")
        assert "draws 7 traces a week" in text_of(page, "body")
        rows.append(page.locator(".judges tbody tr td[data-name] > b").all_inner_texts())
        assert_fits(page)
    assert rows[0] == rows[1]
    assert rows[0][:3] == ["40.0%", "Over the limit", "Under a day old"]

    page.goto(studio)
    follow(page, "Read its traces")
    assert "40.0% raw rate 40.0%" in text_of(page) and DEFINITION in text_of(page)
    expect(page.get_by_text("unfit for a blind audit")).to_be_visible()
    assert "parcel" not in page.content()
    assert not bench.project.store.value("SELECT count(*) FROM {stored.sightings}")
    page.get_by_label("Only traces with").select_option("plan=pro")
    with page.expect_navigation():
        page.get_by_role("button", name="Filter").click()
    follow(page, "Read them")
    assert re.fullmatch(r"day1-fail-\d?0", shown(page))
    assert f"The judge fail SECRET {shown(page)}" in text_of(page)
    assert page.locator(".list a").count() <= 4

    seen, waiting = set(), ["/"]
    while waiting:
        found = visitor.open(waiting.pop())
        assert found.status == 200 and not NOT_FOR_A_PAGE.findall(found.text), found.path
        links = {re.sub(r"#.*", "", link) for link in found.links if link.startswith("/")}
        waiting += {link for link in links - seen if not re.search("at=|/label|/team", link)}
        seen.update(waiting)
    assert {"/step", f"/judges/{JUDGE}/slices"} <= {link.partition("?")[0] for link in seen}

    page.goto(studio)
    follow(page, "Check it")
    click(page, "Go ahead")
    assert "It covers daily" in text_of(page, "#audit")
    assert bench.sql("SELECT source FROM audits WHERE monitor IS NULL") == [("daily",)]


def test_stale_data_and_drift_lead_and_a_finished_audit_says_what_it_covered(bench, page):
    missing_most = lambda one: scored(one, 0.9 if not one.endswith("0") else None)  # noqa: E731
    estimate(page, traffic(bench, "old", 50, 50, 30, missing_most))
    page.get_by_label("Traces to label").fill("60")
    click(page, "Draw an audit")
    assert "Unfinished" in text_of(page, "#audit")
    label_the_audit(bench)
    visit(page, "production")
    day, rate = f"{now() - timedelta(days=30):%Y-%m-%d}", bench.ok("audit")["rate"]
    for said in ("Finished", f"{rate:.1%}", f"It covers old.jsonl, with traffic of {day}."):
        assert said in text_of(page, "#audit")

    visit(page, "/")
    leading = page.locator("main > .callout h3").all_inner_texts()
    assert leading == ["wrong: Drifted since its final test", "wrong: Stale data"]
    assert "30 days old" in text_of(page, ".judges")
    follow(page, "Read its traces")
    assert truth(shown(page)) == "fail"
    assert re.search("The reviewer fail .* The judge pass", text_of(page, ".sides"))


def test_slices_are_asked_for_audited_and_reported(tmp_path, open_page):
    project = slices.validated(tmp_path)
    project.estimate(traces=slices.rows("live", {"a": 150, "c": 100}))
    with serving(tmp_path) as studio:
        page = open_page(studio.address, width=390)
        visit(page, "slices")
        page.get_by_label("Slice by").fill("sistem_name")
        click(page, "Show the slices")
        assert "system_name" in text_of(page, ".problem")
        page.get_by_label("Slice by").fill("system_name")
        click(page, "Show the slices")
        assert text_of(page, "tbody tr:last-child").startswith("c Unknown")
        follow(page, "Get one")
        click(page, "Go ahead")
        slices.label_audits(project)
        visit(page, "slices")
        worst = slices.by_name(project.slices()[0])["c"]
        assert f"c higher {worst.rate:.1%}" in text_of(page, "tbody")
        assert_fits(page)
    page.goto(project.report(html=True).path.as_uri())
    assert f"c {worst.rate:.1%}" in text_of(page, "section")
    assert_fits(page)


def test_two_systems_are_compared_settled_with_labels_and_reported(tmp_path, open_page):
    project = slices.validated(tmp_path)
    both = write_jsonl(tmp_path / "both.jsonl", slices.rows("live", {"a": 150, "c": 150}))
    with serving(tmp_path) as studio:
        page = open_page(studio.address, width=390)
        visit(page, "difference")
        page.get_by_label("The file", exact=True).set_input_files(both)
        for name, value in {"field": "system_name", "before": "a", "after": "c"}.items():
            page.locator(f"[name={name}]").fill(value)
        click(page, "Compare")
        assert "The difference is not known" in text_of(page, "section h2")
        follow(page, "Settle it with labels")
        click(page, "Go ahead")
        slices.label_audits(project)
        visit(page, "difference")
        found = project.differences()[0]
        assert "is higher for system_name c" in (headline := text_of(page, "section h2"))
        assert f"system_name c {found.after.rate:.1%}" in text_of(page, "tbody")
        assert_fits(page)
        visit(page, '/step?action=plan&arguments={"judge":"wrong"}')
        click(page, "Go ahead")
        assert "By an audit: judge" in text_of(page, ".output")
        assert not NOT_FOR_A_PAGE.findall(text_of(page))
    page.goto(project.report(html=True).path.as_uri())
    assert headline in text_of(page, "section")
    assert_fits(page)


def test_the_rate_of_any_failure_is_offered_and_then_shown(bench, page):
    rude = ("--verdict-field", "judge.rude", "--model-version", "1", "--fail-below", "0.5")
    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *rude)
    live = traffic(bench, "live", 20, 60, row=lambda one: scored(one, rude=1))
    bench.ok("estimate", JUDGE, "--traces", live)
    visit(page, "/")
    follow(page, "Draw the audit")
    click(page, "Go ahead")
    drawn = [one.trace_id for one in queued_traces(bench.project, "tone", Queue.AUDIT, 1000)]
    bench.label(drawn, "pass", mode="tone", picked="audit")
    label_the_audit(bench)
    assert bench.ok("status")["any_failure"]["rate"] == pytest.approx(0.25)
    visit(page, "/")
    assert "Traces with any failure 25.0%" in text_of(page)
    page.goto(f"file://{bench.ok('report', '--html')['path']}")
    assert "Traces with any failure: 25.0%" in text_of(page, "body")
