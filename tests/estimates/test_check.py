import gzip
import json

import pytest

from support.projects import cli, write_jsonl
from support.real_data import shared_file

KNOWN = {
    ("fail", "fail"): 22,
    ("fail", "pass"): 3,
    ("pass", "pass"): 46,
    ("pass", "fail"): 4,
    ("", "fail"): 100,
    ("", "pass"): 400,
}


def sheet(tmp_path, cells, header="human,judge"):
    lines = [",".join(cell) for cell, count in cells.items() for _ in range(count)]
    path = tmp_path / "rows.csv"
    path.write_text("\n".join([header, *lines]))
    return path


def check(path, *options):
    return cli("check", path, "--label", "human", "--verdict", "judge", *options)


def test_the_known_answer_with_no_project(tmp_path):
    path = sheet(tmp_path, KNOWN)
    found = check(path, "--json").json
    assert (found["catches"]["count"], found["agrees"]["total"]) == (22, 50)
    assert found["estimate"]["rate"] == pytest.approx(0.15)
    assert "cannot know whether these labels were held out" in check(path).out


def test_gpt_4_on_nq301_matches_the_published_counts():
    path = shared_file("data/nq301/data.jsonl")
    found = cli(
        "check", path, "--label", "human", "--verdict", "judges.gpt-4.verdict", "--json"
    ).json
    assert (found["catches"]["count"], found["catches"]["total"]) == (582, 673)
    assert (found["agrees"]["count"], found["agrees"]["total"], found["no_verdict"]) == (
        678,
        815,
        2,
    )


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({("fail", "pass"): 200}, "chance"),
        ({("", ""): 0, ("", "fail"): 0}, "no failure rate explains"),
        ({("pass", ""): 20}, "no verdict"),
    ],
)
def test_no_rate_is_given_where_it_would_mislead(tmp_path, changes, why):
    found = check(sheet(tmp_path, KNOWN | changes), "--json").json
    assert found["estimate"] is None and why in found["why_no_rate"]


def test_verdicts_in_other_words_are_never_guessed(tmp_path):
    words = {"fail": "1", "pass": "0"}
    path = sheet(tmp_path, {(label, words[said]): n for (label, said), n in KNOWN.items()})
    unclear = check(path)
    assert unclear.code == 2 and "line 2" in unclear.err and "--verdict-fail-value" in unclear.err
    assert check(path, "--verdict-fail-value", "1", "--json").json["catches"]["count"] == 22


def test_an_id_counts_once_and_a_tie_is_in_neither_class(tmp_path):
    cells = [(1, "fail", "fail"), (1, "fail", "fail"), (2, "pass", "pass")]
    cells += [(3, "pass", "fail"), (3, "fail", "fail")]
    rows = [dict(zip(("id", "human", "judge"), cell, strict=True)) for cell in cells]
    found = check(write_jsonl(tmp_path / "rows.jsonl", rows), "--json").json
    assert (found["catches"]["total"], found["agrees"]["total"]) == (1, 1)
    rows.append({"id": 2, "judge": "fail"})
    assert "line 6" in check(write_jsonl(tmp_path / "rows.jsonl", rows)).err


@pytest.mark.parametrize(
    ("cells", "header", "said"),
    [
        (KNOWN, "human,model", "no field 'judge'"),
        (KNOWN, "person,judge", "no field 'human'"),
        (KNOWN | {("maybe", "pass"): 1}, "human,judge", "line 577: the label 'maybe'"),
        ({("pass", "pass"): 9}, "human,judge", "0 fail and 9 pass"),
        ({}, "human,judge", "no rows"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, cells, header, said):
    ran = check(sheet(tmp_path, cells, header))
    assert (ran.code, said in ran.err, "rows.csv" in ran.err) == (2, True, True)


def test_a_footer_is_no_row_but_a_row_with_only_an_id_is_a_no_verdict(tmp_path):
    lines = ["id,human,judge", "1,fail,fail", "2,pass,pass", "3,,pass", "4,,", "4 rows exported"]
    path = tmp_path / "rows.csv"
    path.write_text("\n".join(lines))
    said = check(path).out
    assert "On 2 rows with no label" in said and "No verdict: 1 row" in said
    assert "footer" in said


def rated(tmp_path, traces):
    """`traces` counts (the raters' labels, the verdict). Each rater has a row."""
    each = [cell for cell, count in traces.items() for _ in range(count)]
    rows = [
        {"id": number, "human": label, "judge": verdict}
        for number, (labels, verdict) in enumerate(each)
        for label in labels.split() or [""]
    ]
    return write_jsonl(tmp_path / "rated.jsonl", rows)


CLEAR = {("fail fail fail", "fail"): 31, ("fail fail fail", "pass"): 3, ("pass pass", "pass"): 60}


def test_a_majority_of_raters_decides_and_contested_traces_are_shown_separately(tmp_path):
    split = {("fail pass fail", "pass"): 15, ("pass fail fail", "fail"): 1}
    path = rated(tmp_path, CLEAR | split)
    found, said = check(path, "--json").json, check(path).out
    assert (found["catches"]["count"], found["catches"]["total"]) == (32, 50)
    assert found["contested"]["catches"] == {"count": 1, "total": 16}
    assert "not good enough" in said and "1 of 16" in said and "31 of 34" in said


def test_one_raters_repeated_row_is_one_vote(tmp_path):
    cells = {("1", "a", "fail", "fail"): 3, ("1", "b", "pass", "fail"): 1}
    cells |= {("2", "a", "fail", "fail"): 1, ("3", "a", "pass", "pass"): 1}
    assert check(sheet(tmp_path, cells, "id,annotator,human,judge"), "--json").json["ties"] == 1


def test_ties_are_covered_however_they_are_settled(tmp_path):
    rest = CLEAR | {("", "fail"): 100, ("", "pass"): 400}

    def settled(flagged, unflagged, *options):
        return check(
            rated(tmp_path, rest | {(flagged, "fail"): 8, (unflagged, "pass"): 9}), *options
        )

    assert "above the" not in settled("pass fail", "pass fail").out
    tied = settled("pass fail", "pass fail", "--json").json
    for labels in (("fail", "fail"), ("fail", "pass"), ("pass", "fail"), ("pass", "pass")):
        one_way = settled(*labels, "--json").json
        for number in ("catches", "agrees", "estimate"):
            assert tied[number]["low"] <= one_way[number]["low"]
            assert tied[number]["high"] >= one_way[number]["high"]


@pytest.mark.parametrize("sessions", [False, True])
def test_exact_duplicates_are_one_group_with_or_without_sessions(tmp_path, sessions):
    cells = [cell for cell, count in KNOWN.items() for _ in range(count)]
    rows = [
        {"input": f"q{n}", "output": "a", "human": label, "judge": said}
        for n, (label, said) in enumerate(cells)
    ]
    rows += [{"input": "again", "output": "a", "human": "", "judge": "fail"}] * 150
    if sessions:
        rows = [row | {"session_id": n} for n, row in enumerate(rows)]
    found = check(write_jsonl(tmp_path / "rows.jsonl", rows), "--json").json["estimate"]
    assert found["design_effect"] > 20 and found["low"] < 0.15


def test_the_rows_of_one_chat_are_one_group(tmp_path):
    def rows(chat, label):
        texts = [
            f"Chat {chat}: where is the parcel that I ordered for my shop last week?",
            *"abcde",
        ]
        said = [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]
        return [{"messages": said[:end], "human": label, "judge": label} for end in (2, 4, 6)]

    chats = [row for chat in range(20) for row in rows(chat, ("pass", "fail")[chat % 2])]
    by_row = check(write_jsonl(tmp_path / "rows.jsonl", chats), "--json").json["catches"]
    by_chat = check(write_jsonl(tmp_path / "rows.jsonl", chats[::3]), "--json").json["catches"]
    assert (by_row["total"], by_row["low"]) == (30, pytest.approx(by_chat["low"]))


def test_ids_that_repeat_across_systems_give_no_number_until_told_apart(tmp_path):
    cells = {(str(n), "a", *(["pass" if n % 2 else "fail"] * 2)): 1 for n in range(60)}
    cells |= {(str(n), "b", "fail", "pass"): 1 for n in range(0, 60, 4)}
    path = sheet(tmp_path, cells, "id,system,human,judge")
    stopped, skipping = check(path), check(path, "--skip-bad")
    assert "--id system,id" in stopped.err and "--skip-bad" not in stopped.err
    assert (skipping.code, skipping.out) == (2, "") and "--id system,id" in skipping.err
    catches = check(path, "--id", "system,id", "--json").json["catches"]
    assert (catches["count"], catches["total"]) == (30, 45)


def test_one_id_with_two_texts_is_not_two_raters(tmp_path):
    rows = [{"id": 1, "input": "q", "output": a, "human": "fail", "judge": "fail"} for a in "ab"]
    assert "other content" in check(write_jsonl(tmp_path / "rows.jsonl", rows)).err


def test_a_few_skipped_rows_are_covered_and_more_give_no_number(tmp_path):
    found = check(sheet(tmp_path, KNOWN | {("a", "b", "c"): 2}), "--skip-bad", "--json").json
    assert (found["skipped"], found["ties"], found["catches"]["total"]) == (2, 0, 25)
    for cell in KNOWN:
        mended = check(sheet(tmp_path, KNOWN | {cell: KNOWN[cell] + 2}), "--json").json
        for number in ("catches", "agrees", "estimate"):
            assert found[number]["low"] <= mended[number]["low"]
            assert found[number]["high"] >= mended[number]["high"]
    # Three more missed failures would take 22 of 25 under the minimum.
    ran = check(sheet(tmp_path, KNOWN | {("unsure", "pass"): 3}), "--skip-bad")
    assert (ran.code, ran.out) == (2, "") and "could change the conclusion" in ran.err


def test_rows_lost_to_one_fault_all_count_as_skipped(tmp_path):
    path = sheet(tmp_path, KNOWN | {('"pass', "pass"): 1, (" fail", "pass"): 30})
    assert "31 bad rows could change" in check(path, "--skip-bad").err
    path.write_bytes(gzip.compress(sheet(tmp_path, KNOWN).read_bytes())[:-9])
    assert "cut off could change" in check(path, "--skip-bad").err


@pytest.mark.parametrize("options", [(), ("--skip-bad",)])
@pytest.mark.parametrize("reply", ["NOT_PARSABLE", "error", "I cannot tell"])
def test_a_verdict_that_cannot_be_read_is_a_no_verdict(tmp_path, reply, options):
    found = check(sheet(tmp_path, {("fail", reply): 5} | KNOWN), *options, "--json").json
    assert (found["catches"]["total"], found["no_verdict"], found["skipped"]) == (30, 5, 0)


def test_an_unreadable_verdict_is_not_taken_for_the_other_word(tmp_path):
    cells = {("pass", "NOT_PARSABLE"): 2, ("fail", "wrong"): 9, ("pass", "right"): 9}
    found = check(sheet(tmp_path, cells), "--verdict-fail-value", "wrong", "--json").json
    assert (found["agrees"]["count"], found["no_verdict"]) == (9, 2)


@pytest.mark.parametrize("good", ["pass", "factual"])
def test_a_column_of_unknown_words_is_not_all_no_verdicts(tmp_path, good):
    ran = check(sheet(tmp_path, {("fail", "hallucinated"): 5, ("pass", good): 50}), "--skip-bad")
    assert ran.code == 2 and "'hallucinated'" in ran.err and "--verdict-fail-value" in ran.err


@pytest.mark.parametrize("opening", ["", "```json\n"])
@pytest.mark.parametrize("kind", ["csv", "jsonl", "json"])
def test_a_markdown_fence_is_no_row(tmp_path, kind, opening):
    rows = [{"human": label, "judge": label} for label in ("pass", "fail")]
    text = {
        "csv": "human,judge\npass,pass\nfail,fail",
        "jsonl": "\n".join(map(json.dumps, rows)),
        "json": json.dumps(rows, indent=1),
    }[kind]
    path = tmp_path / f"rows.{kind}"
    path.write_text(f"{opening}{text}\n```\n")
    ran = check(path)
    assert ran.code == 0 and "On 2 labelled" in ran.out and "no label" not in ran.out


@pytest.mark.parametrize("borne_out", [False, True])
def test_the_range_covers_a_wrong_verdict_on_a_much_repeated_trace(tmp_path, borne_out):
    cells = [cell for cell, count in KNOWN.items() for _ in range(count)]
    rows = [
        {"input": f"q{n:03}", "output": "a", "human": label, "judge": said}
        for n, (label, said) in enumerate(cells)
    ]
    repeated = {"input": "same", "output": "a", "human": "", "judge": "pass"}
    rows += [repeated] * 500 + [repeated | {"human": "pass"}] * borne_out
    found = check(write_jsonl(tmp_path / "rows.jsonl", rows), "--json").json
    # If the repeated trace is a failure, so are 575 of the 1,000.
    assert (found["estimate"]["high"] > 0.95) != borne_out
    assert ("50.0% of the sample is copies" in " ".join(found["notes"])) != borne_out


def test_labels_may_come_in_a_file_of_their_own_as_in_an_import(tmp_path):
    verdicts = ["fail", "pass", "pass"]
    write_jsonl(tmp_path / "a.jsonl", [{"id": n, "judge": one} for n, one in enumerate(verdicts)])
    write_jsonl(tmp_path / "b.jsonl", [{"id": 0, "human": "fail"}, {"id": 1, "human": "pass"}])
    found = check(tmp_path, "--json").json
    assert (found["catches"]["count"], found["agrees"]["count"], found["no_verdict"]) == (1, 1, 0)


def test_an_export_gives_each_reviewers_last_score(tmp_path):
    def trace(name, verdict, *labels):
        scores = [
            {"name": "human", "source": "ANNOTATION", "authorUserId": "ann", "traceId": name}
            | {"dataType": "CATEGORICAL", "stringValue": label, "timestamp": f"2026-01-0{day}"}
            for day, label in enumerate(labels, 1)
        ]
        row = {"id": name, "htmlPath": "/", "timestamp": "2026-01-01", "input": name, "output": "a"}
        return row | {"observations": [], "scores": scores, "metadata": {"judge": verdict}}

    rows = [trace("a", "fail", "pass", "fail"), trace("b", "pass", "pass")]
    path = write_jsonl(tmp_path / "langfuse.jsonl", rows)
    found = cli("check", path, "--label", "human", "--verdict", "metadata.judge", "--json").json
    assert (found["catches"]["count"], found["agrees"]["count"], found["ties"]) == (1, 1, 0)


@pytest.mark.parametrize("bad", [{"id": [1]}, {"id": None}, {"id": "x" * 501}])
def test_a_row_that_stops_an_import_stops_a_check_in_the_same_words(bench, tmp_path, bad):
    row = {"id": 1, "input": "q", "output": "a", "human": "fail", "judge": "fail"}
    path = write_jsonl(tmp_path / "rows.jsonl", [row, row | bad])
    imported = bench.cli("import", path, "--label", "human", "--id", "id")
    assert "line 2" in imported.err and check(path, "--id", "id").err == imported.err


def test_an_import_takes_the_same_id_of_two_fields(bench, tmp_path):
    rows = [{"app": app, "id": 1, "input": "q", "output": app} for app in "ab"]
    bench.ok("import", write_jsonl(tmp_path / "rows.jsonl", rows), "--id", "app,id")
    assert bench.sql("SELECT trace_id FROM traces ORDER BY 1") == [("a,1",), ("b,1",)]


def test_scores_may_have_a_decimal_comma(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("human;judge\n" + "fail;0\nfail;0,25\nfail;0,75\npass;0,5\npass;1\n" * 4)
    found = check(path, "--fail-below", 0.5, "--json").json
    assert (found["catches"]["count"], found["agrees"]["count"], found["no_verdict"]) == (8, 8, 0)
