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


def test_an_id_counts_once_and_reviewers_in_conflict_hold_it_out(tmp_path):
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
        (KNOWN | {("pass", "maybe"): 1}, "human,judge", "line 577: the verdict 'maybe'"),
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
