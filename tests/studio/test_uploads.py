"""An upload's preview, its import, and withdrawing its labels."""

import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from support.pages import visit
from support.projects import MODE
from support.studio import Page

REVIEWED = """\
Case;Asked;Said;Pass/Fail;Stars;Checker;Notes
1;Hi;Hello;Pass;5;first;
2;Bye;Later;Fail;1;first;Curt
3;So;Well;unsure;2;second;
"""
SIMPLE = "id,input,output,label\n1,Hi,Hello,{}\n"


def held_files(bench):
    return list(bench.project.data_dir.glob("scratch/*/files/*"))


def preview(visitor, name, text):
    return visitor.submit(visitor.open("/import"), "/import", file=(name, text))


def imported(visitor, page, **values):
    sent = page.forms[page.path] | {"act": "import"} | values
    return Page(visitor.client.post(page.path, data=sent))


def test_columns_are_picked_before_anything_is_stored_and_labels_can_be_withdrawn(bench, page):
    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *bench.model_flags)
    page.goto(page.url + "import")
    upload = {"name": "reviewed.csv", "mimeType": "text/csv", "buffer": REVIEWED.encode()}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_role("button", name="Preview").click()
    outcome = page.locator("#outcome")
    expect(outcome).to_contain_text("'Pass/Fail' looks like labels. Pick the failure mode")
    for part, column in (("trace's id", "Case"), ("question", "Asked"), ("answer", "Said")):
        page.get_by_label(part).select_option(column)
    words, stars = (page.get_by_role("group", name=name) for name in ("Pass/Fail", "Stars"))
    words.get_by_label("Failure mode").select_option("tone")
    expect(outcome).to_contain_text("Say whether 'unsure' in 'Pass/Fail' is pass or fail")
    words.get_by_role("radiogroup", name="unsure").get_by_label("Fail").check()
    words.get_by_label("Column with the reason").select_option("Notes")
    words.get_by_label("Who gave them").fill("Checker")
    page.get_by_text("Another column holds labels").click()
    expect(outcome).to_contain_text("'Checker' is a column of reviewed.csv")
    assert "--" not in page.locator("main").inner_text()
    words.get_by_label("Who gave them").fill("")
    page.get_by_label("Column that says who").select_option("Checker")
    stars.get_by_label("Failure mode").select_option(MODE)
    stars.get_by_label("A rating fails").select_option("below")
    stars.get_by_role("textbox", name="Cut-off").fill("2")
    page.keyboard.press("Enter")
    expect(outcome).to_contain_text("This will add 3 traces and 6 labels")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert bench.sql("SELECT count(*) FROM traces") == [(0,)]

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    other_tab.get_by_role("group", name="Stars").get_by_label("Failure mode").wait_for()
    page.get_by_role("button", name="Import").dblclick()
    expect(page.get_by_text("Imported 3 traces and 6 labels")).to_be_visible()
    other_tab.get_by_role("button", name="Import").click()
    expect(other_tab.get_by_text("was imported already")).to_be_visible()
    page.reload()
    assert bench.sql(
        "SELECT mode, label, reviewer, reason FROM labels ORDER BY mode, trace_id"
    ) == [
        ("tone", "pass", "first", None),
        ("tone", "fail", "first", "Curt"),
        ("tone", "fail", "second", None),
        (MODE, "pass", "first", None),
        (MODE, "fail", "first", None),
        (MODE, "pass", "second", None),
    ]
    assert not held_files(bench)

    page.get_by_role("link", name="Withdraw").click()
    page.get_by_role("button", name="Withdraw 6 labels").click()
    expect(page.get_by_text("Withdrawn", exact=True)).to_be_visible()
    page.evaluate("history.go(-2)")
    page.get_by_text("Imported 3 traces").wait_for()
    assert bench.sql("SELECT count(*) FROM current_labels") == [(0,)]


def test_an_upload_that_is_sent_many_times_at_once_is_stored_once(bench, visitor):
    page = preview(visitor, "../my [1].csv", SIMPLE.format("fail"))
    assert f"1 fail and 0 pass, for {MODE}" in page.text

    def send(name):
        return imported(visitor, page, **{"mode-3": MODE, "reviewer-3": name}).status

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(send, "abc")) == [200] * 3
    assert bench.sql("SELECT count(*) FROM labels") == [(1,)]
    assert bench.sql("SELECT source FROM traces") == [("my [1].csv",)]


def test_a_second_unnamed_reviewer_is_asked_for_a_name(bench, visitor):
    labels = {"mode-3": MODE}
    imported(visitor, preview(visitor, "labels.csv", SIMPLE.format("fail")), **labels)
    second = preview(visitor, "labels.csv", SIMPLE.format("pass"))
    assert "Say who gave these with “Who gave them”" in second.text
    assert imported(visitor, second, **labels).status == 400
    imported(visitor, second, **labels, **{"reviewer-3": "second"})
    assert bench.sql("SELECT conflict FROM current_labels") == [(True,)]


def test_a_broken_upload_is_named_as_the_person_knows_it_and_can_be_discarded(bench, visitor):
    row = '{"input": "Hi", "output": "Hello"}\n'
    page = preview(visitor, "log.jsonl", f"{row}{{oops\n{row}")
    assert "log.jsonl, line 2" in page.text
    assert not re.search("scratch|--", page.text)
    imported(visitor, page, act="discard")
    assert "no longer kept" in imported(visitor, page, skip_bad="on").text
    assert "Choose a file" in visitor.submit(visitor.open("/import"), "/import").text
    assert bench.sql("SELECT * FROM traces") == held_files(bench) == []


def test_files_whose_ids_clash_come_in_together(bench, visitor):
    files = [("file", (f"{name}.csv", f"id,input,output\n1,Hi,{name}\n")) for name in "ab"]
    page = Page(visitor.client.post("/import", files=files))
    assert 'value="source_file"' in page.html
    assert "pick them under “Where ids repeat”" in page.text
    assert "Imported 2 traces" in imported(visitor, page, id="id", id_part="source_file").text


def test_ratings_with_a_word_among_them_take_a_cut_off(bench, visitor):
    ratings = [*(number / 4 for number in range(20)), "N/A"]
    rows = (f"{at},Hi {at},Hello,{rating}\n" for at, rating in enumerate(ratings))
    page = preview(visitor, "rated.csv", "id,input,output,stars\n" + "".join(rows))
    cut = {"mode-3": MODE, "side-3": "below", "cut-off-3": "1"}
    assert "Say whether 'N/A' in 'stars'" in imported(visitor, page, **cut).text
    assert "5 fail and 16 pass" in imported(visitor, page, **cut, **{"means-3-0": "fail"}).text


def test_a_sheet_with_no_usual_name_keeps_its_header_and_asks_for_its_columns(bench, page):
    text = "Case;Asked;Said;Pass/Fail;Kind\n1;Hi, you;Hello;Pass;thanks\n2;Bye;No;Fail;question\n"
    visit(page, "/import")
    upload = {"name": "März.csv", "mimeType": "text/csv", "buffer": text.encode("utf-8-sig")}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_role("button", name="Preview").click()
    outcome = page.locator("#outcome")
    expect(outcome).to_contain_text("with “The question or the messages” and")
    page.get_by_label("trace's id").select_option("Case")
    expect(outcome).to_contain_text("If this file holds them, give “The question")
    for part, column in (("question", "Asked"), ("answer", "Said")):
        page.get_by_label(part).first.select_option(column)
    expect(outcome).to_contain_text("This will add 2 traces and 2 labels")
