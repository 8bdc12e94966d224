"""A trace in Chromium, in the terminal and on a sheet."""

import json

import pytest

import truerate

from support.projects import MODE

HEBREW = "ההזמנה בוטלה!"
NESTED = {
    "order": {"shipments": [{"carrier": {"latest_event": {"description": "Held at customs"}}}]}
}


def call(call_id, name, city):
    return {"id": call_id, "function": {"name": name, "arguments": json.dumps({"city": city})}}


def result(call_id, value):
    return {"role": "tool", "tool_call_id": call_id, "content": json.dumps(value)}


CALLS = [
    *(call("1", "weather", "Oslo"), call("2", "weather", "Rome")),
    *(call("3", "hotel", "Bern"), call("4", "orders", "Haifa")),
]
TRACE = {
    "id": "t",
    "messages": [
        {"role": "user", "content": "Where is it warm?"},
        {"role": "assistant", "tool_calls": CALLS},
        result("4", NESTED | {"note": HEBREW}),
        result("2", {"sky": "sun"}),
        result("1", {"sky": "snow"}),
        {"role": "assistant", "content": "In Oslo."},
    ],
    "context": [
        {"page_content": "Rome is warm.", "metadata": {"source": "guide.pdf", "score": 0.25}},
        {"text": "Oslo is cold.", "grounded": 0.123, "judge": {"grade": "SAID-FAIL"}},
    ],
    "scores": {"grounded": 0.123, "grounded_explanation": "SAID-WHY"},
    "score": 0.5,
    "tone": "SAID-RUDE",
}


@pytest.fixture
def project(bench):
    for judge, field in (("a", "scores.grounded"), ("b", "context.1.judge.grade"), ("c", "score")):
        bench.ok("init", "--mode", MODE, "--judge", judge, "--verdict-field", field, *VERSION)
    bench.set_judge(inputs=["conversation", "tools", "context", "scores"])
    project = truerate.Project(bench.root, progress=False)
    project.import_traces([TRACE])
    return project


VERSION = ("--model-version", "1")


def is_blind(text):
    return "SAID-" not in text and "0.123" not in text and "0.25" in text


def test_a_reviewer_reads_what_happened_at_any_width_and_no_verdict(project, page):
    page.goto(page.url + "label")
    boxes = [" ".join(text.split()) for text in page.locator(".tool-use").all_inner_texts()]
    assert boxes[:3] == [
        "called weather city Oslo weather returned sky snow",
        "called weather city Rome weather returned sky sun",
        "called hotel city Bern No result follows this call.",
    ]
    assert boxes[3].startswith("called orders city Haifa orders returned order")
    passage = page.locator(".aside").first
    assert passage.locator("p").inner_text() == "Rome is warm."
    assert "guide.pdf" in passage.inner_text() and "{" not in passage.inner_text()
    hebrew = page.locator("dd").get_by_text(HEBREW)
    assert hebrew.evaluate("one => getComputedStyle(one).direction") == "rtl"

    page.get_by_text("Raw view").click()
    assert json.loads(page.locator(".raw pre").inner_text())["messages"][-1]["text"] == "In Oslo."
    assert is_blind(page.content())
    for width in (1024, 390):
        page.set_viewport_size({"width": width, "height": 800})
        deepest = page.locator("dd").get_by_text("Held at customs").bounding_box()
        assert deepest["height"] < 30 and deepest["x"] + deepest["width"] < width
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_terminal_and_a_sheet_pair_the_calls_and_are_blind_too(bench, project, tmp_path):
    project.sheet(tmp_path / "sheet.csv", reviewer="second")
    terminal = bench.cli("label", stdin="q\n")
    for text in ((tmp_path / "sheet.csv").read_text(), terminal.out + terminal.err):
        order = ["Oslo", "snow", "Rome", "sun", "Bern", "No result", "Haifa", "customs"]
        places = [text.index(word, text.index("Where is it warm")) for word in order]
        assert places == sorted(places)
        assert is_blind(text)
