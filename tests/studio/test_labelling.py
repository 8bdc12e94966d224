import json

from truerate.settings import edit_settings

from support.projects import DEFINITION, MODE, ids, record, trace_id_in, truth, write_jsonl


def labels(bench):
    query = "SELECT mode, trace_id, label, reason, close_call, implied FROM current_labels"
    return bench.sql(f"{query} ORDER BY ALL")


def add_tone(bench):
    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *bench.model_flags)


def define(bench, mode, definition):
    edit_settings(bench.root / "truerate.toml", {("modes", mode): {"definition": definition}})


def test_a_label_is_on_disk_when_the_next_trace_shows(bench, visitor):
    bench.add_traces(ids("a", 2, 2))
    first = visitor.open("/label")
    assert DEFINITION in first.text
    second = visitor.submit(first, "/label", answer="fail", why=" Wrong day ", close_call="on")
    shown = trace_id_in(first.text)
    assert labels(bench) == [(MODE, shown, "fail", "Wrong day", True, False)]
    assert bench.sql("SELECT reviewer, picked FROM labels") == [("second", "random")]
    assert trace_id_in(second.text) != shown
    assert "Fail 1 of 50" in second.text


def test_back_corrects_a_label_and_undo_takes_each_answer_away(bench, visitor):
    bench.add_traces(ids("a", 2, 2))
    first = visitor.open("/label")
    visitor.submit(first, "/label", answer="fail")
    twice = visitor.submit(first, "/label", answer="fail")
    back = visitor.open(twice.link("at=0"))
    assert "You said fail" in back.text
    page = visitor.submit(back, "/label", answer="pass")
    assert [row[2] for row in labels(bench)] == ["pass"]
    page = visitor.submit(page, "/label/undo")
    assert [row[2] for row in labels(bench)] == ["fail"]
    page = visitor.submit(page, "/label/undo")
    assert labels(bench) == []
    assert trace_id_in(page.text) == trace_id_in(first.text)
    assert visitor.submit(page, "/label/undo").status == 400


def test_skipped_traces_come_back_when_asked_for(bench, visitor):
    bench.add_traces(ids("a", 1, 0))
    page = visitor.submit(visitor.open("/label"), "/label", answer="skip")
    assert "Only skipped traces are left" in page.text
    assert trace_id_in(visitor.submit(page, "/label/unskip").text) == "a-fail-0"
    assert labels(bench) == []


def test_one_reading_labels_every_mode(bench, visitor):
    bench.add_traces(ids("a", 1, 1))
    add_tone(bench)
    first = visitor.open("/label")
    assert visitor.submit(first, "/label", answer="marked").status == 400
    assert visitor.submit(first, "/label", answer="good", failing=["tone"]).status == 400
    second = visitor.submit(first, "/label", answer="marked", failing=["tone"], why="Curt")
    visitor.submit(second, "/label", answer="good")
    rude, good = trace_id_in(first.text), trace_id_in(second.text)
    assert set(labels(bench)) == {
        ("tone", rude, "fail", "Curt", False, False),
        (MODE, rude, "pass", None, False, False),
        ("tone", good, "pass", None, False, False),
        (MODE, good, "pass", None, False, False),
    }

    bench.ok("label", "tone", "--trace", good, "--good-overall", "--resolve")
    define(bench, "tone", "It is rude or cold.")
    recheck = visitor.open(visitor.open("/label").link("tab=recheck"))
    assert (trace_id_in(recheck.text), "It is rude or cold." in recheck.text) == (good, True)
    assert "Nothing to re-check" in visitor.submit(recheck, "/label", answer="fail").text


def test_a_mode_added_later_is_the_only_one_asked_of_a_labelled_trace(bench, visitor):
    bench.add("a", 1, 0)
    add_tone(bench)
    page = visitor.open("/label")
    assert 'value="tone" data-key="2"' in page.html
    assert visitor.submit(page, "/label", answer="marked", failing=[MODE]).status == 400
    visitor.submit(page, "/label", answer="good")
    assert [row[:3] for row in labels(bench)] == [
        ("tone", "a-fail-0", "pass"),
        (MODE, "a-fail-0", "fail"),
    ]


def test_an_old_page_labels_neither_another_trace_nor_under_another_definition(bench, visitor):
    bench.add_traces(ids("a", 2, 2))
    old = visitor.open("/label")
    visitor.submit(
        visitor.submit(old, "/label", answer="pass"), "/label/reviewer", reviewer="third"
    )
    assert visitor.submit(old, "/label", answer="fail").status == 400
    page = visitor.open("/label")
    define(bench, MODE, "Something else.")
    assert visitor.submit(page, "/label", answer="fail").status == 400
    assert [row[2] for row in labels(bench)] == ["pass"]


def test_a_conflict_shows_both_reviewers_and_one_answer_settles_it(bench, visitor):
    (trace_id,) = bench.add("a", 1, 0, reason="No such parcel")
    bench.label([trace_id], "pass", reviewer="third")
    page = visitor.open("/label?tab=conflicts")
    assert "first said fail No such parcel third said pass" in page.text
    visitor.submit(page, "/label", answer="fail")
    assert bench.members.by_id[trace_id].label == "fail"


def test_a_field_that_the_judge_does_not_see_stays_out_of_the_page(bench, visitor):
    row = record("a-fail-0", old_verdict="RECORDED-FAIL", reference="On Friday")
    bench.ok("import", write_jsonl(bench.root / "in.jsonl", [row]))
    bench.set_judge(inputs=["conversation", "reference"])
    page = visitor.open("/label")
    assert "On Friday" in page.text
    assert "RECORDED-FAIL" not in page.html


def test_tool_results_keep_their_numbers_and_odd_json(bench, visitor):
    results = ['{"total": 10.50, "id": 12345678901234567890123}', '{"a": "\\ud800"}', "[" * 5000]
    results.append('{"hits": [{"text": "caf\\u00e9 <b>"}, null], "more": []}')
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    messages += [{"role": "tool", "name": "look", "content": text} for text in results]
    upload = json.dumps({"id": "t", "messages": messages})
    page = visitor.submit(visitor.open("/import"), "/import", file=("t.jsonl", upload))
    page = visitor.submit(page, page.path, act="import")
    assert page.status == 200, page.text
    text = visitor.open("/label").text
    assert "total 10.50 id 12345678901234567890123" in text
    assert "[" * 5000 in text
    assert "hits 1 text café <b> 2 null more []" in text


def test_the_reserve_fills_after_the_final_test_and_becomes_a_fresh_test(bench, visitor):
    assert "opens after the final test" in visitor.open("/label?tab=reserve").text
    bench.validate()
    bench.add("b", 14, 15)
    bench.add_traces(ids("c", 2, 0))
    page = visitor.submit(visitor.open("/label"), "/label", answer="fail", for_tuning="on")
    assert "Reserve 29 of 30" in page.text
    page = visitor.submit(visitor.open("/label?tab=reserve"), "/label", answer="fail")
    visitor.submit(page, "/label/fresh")
    assert (bench.members.test_set, len(bench.within("test"))) == (2, 30)
    assert sum(trace_id.startswith("c-") for trace_id in bench.within("tuning")) == 1


def test_an_audit_is_drawn_and_labelled_blind(bench, visitor):
    bench.validate()
    bench.ok("estimate", "--traces", bench.production(2, 8, "earlier"))
    bench.ok("estimate", "--traces", bench.production(8, 40))
    page = visitor.open(f"/judges/{MODE}/production")
    page = visitor.wait(visitor.submit(page, f"/judges/{MODE}/audit", labels="10"))
    flagged = visitor.open(page.link("/flagged")).text
    drawn = [row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")]
    assert len(drawn) == 10
    assert not [trace_id for trace_id in drawn if f"[{trace_id}]" in flagged]
    page = visitor.open(page.link("tab=audit"))
    for _ in drawn:
        assert "Checked." not in page.html
        page = visitor.submit(page, "/label", answer=truth(trace_id_in(page.text)))
    audit = bench.status()["audit"]
    assert (audit["labelled"], audit["not_blind"]) == (10, 0)
    text = visitor.open(f"/judges/{MODE}/production").text
    assert f"Audited failure rate {audit['rate']:.1%}" in text
    assert "Flagged by the judge Audit" in text, "the plot marks it"
