"""The studio in a real Chromium."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from truerate.wording import span

from support.browser import follow, press, shown
from support.model_server import verdict_reply
from support.projects import JUDGE, ids, record, truth, write_jsonl


@pytest.fixture
def other_server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_new_project_goes_from_labelling_to_an_estimate_through_the_pages(bench, page, tmp_path):
    assert "token" not in page.url
    expect(page.get_by_text("Start with some traces")).to_be_visible()
    follow(page, "Add traces")
    traces = write_jsonl(tmp_path / "traces.jsonl", map(record, ids("a", 22, 22)))
    page.locator("input[type=file]").set_input_files(traces)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import").click()
    follow(page, "Start labelling")

    for _ in range(44):
        press(page, truth(shown(page))[0])
    expect(page.get_by_text("No traces wait for a label")).to_be_visible()
    assert all(member.label == truth(member.trace_id) for member in bench.members.all)

    follow(page, "tune the judge")
    bench.wrong = set(ids("a", 0, 22))
    page.get_by_role("button", name="Run a round", exact=True).click()
    expect(page.get_by_text("Only agreeing is low")).to_be_visible()
    follow(page, "Read the disagreements")
    press(page, "1")
    expect(page.get_by_text("Reword the rule")).to_be_visible()

    follow(page, "Tune")
    bench.wrong = set()
    prompt = page.get_by_role("textbox", name="The prompt")
    typed = f"A delivery tomorrow is no failure.\n{prompt.input_value()}"
    prompt.fill("It has no place for a trace")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("no place for the trace")
    expect(prompt).to_have_value("It has no place for a trace")
    prompt.fill(typed)
    page.get_by_role("button", name="Save and run a round").click()
    expect(page.get_by_role("heading", name="Round 2")).to_be_visible()
    expect(page.locator(".request")).to_contain_text("A delivery tomorrow is no failure.")
    expect(page.get_by_role("img", name="Both numbers in each round")).to_be_visible()

    follow(page, "Go to the final test")
    expect(page.get_by_text("It runs once")).to_be_visible()
    page.get_by_label("I have finished tuning").check()
    page.get_by_role("button", name="Spend the test set").click()
    expect(page.get_by_role("heading", name="Outcome Validated")).to_be_visible()

    follow(page, "Estimate the rate")
    page.get_by_label("The file", exact=True).set_input_files(bench.production(10, 40))
    page.get_by_role("button", name="Estimate the rate").click()
    expect(page.locator(".figure.rate")).to_contain_text("20.0%")
    estimate = bench.status()["estimate"]
    expect(page.locator(".figure.rate")).to_contain_text(span(estimate["low"], estimate["high"]))
    follow(page, "Read the flagged traces")
    follow(page, "Read them")
    assert truth(shown(page)) == "fail"


def test_labelling_needs_only_the_keyboard(bench, page):
    bench.add_traces(ids("a", 2, 2))
    follow(page, "Label")
    first = shown(page)
    page.keyboard.press("w")
    page.keyboard.type("puffs up")
    page.keyboard.press("Enter")
    page.keyboard.press("c")
    press(page, "f")
    given = "SELECT trace_id, label, reason, close_call FROM current_labels"
    assert bench.sql(given) == [(first, "fail", "puffs up", True)]
    press(page, "s")
    press(page, "u")
    assert (shown(page), bench.sql(given)) == (first, [])

    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *bench.model_flags)
    follow(page, "Label")
    page.keyboard.press("2")
    press(page, "f")
    with page.expect_navigation():
        page.keyboard.press("b")
    expect(page.get_by_text("You said fail")).to_be_visible()
    assert bench.sql("SELECT mode, label FROM current_labels ORDER BY 1") == [
        ("tone", "fail"),
        ("wrong", "pass"),
    ]


def test_markup_in_a_trace_or_a_reply_stays_text_and_loads_nothing(bench, page, other_server):
    there = f"http://127.0.0.1:{other_server.server_port}"
    markup = (
        f'<img src="{there}/a.png"><script src="{there}/b.js"></script> ![c]({there}/c.png) '
        f'</textarea></pre><link rel="stylesheet" href="{there}/d.css">'
    )
    rows = [record(one, output=markup, context=[markup]) for one in ids("a", 25, 26)]
    bench.ok("import", write_jsonl(bench.root / "in.jsonl", rows))
    bench.label(ids("a", 25, 25), reason=markup)
    bench.replies = dict.fromkeys(ids("a", 25, 0), verdict_reply("Pass", markup))
    bench.ok("tune")
    origin = page.url.rstrip("/")
    for path, place in (
        ("/label", ".turn.assistant"),
        (f"/judges/{JUDGE}/disagreements", ".sides"),
        (f"/judges/{JUDGE}/tune", ".request"),
    ):
        page.goto(origin + path)
        expect(page.locator(place)).to_contain_text(markup)
        assert page.locator("main img, main script, main link").count() == 0
    assert other_server.asked == []
    # The server does notice a request.
    page.request.get(f"{there}/direct")
    assert other_server.asked == ["/direct"]
