"""Labels in the shapes that teams keep them: columns, rows, lists, ratings and several modes."""

import csv

import pytest

import truerate

from support.projects import DEFINITION, MODE, record, write_jsonl

VOTES = {
    "a": ("fail", "fail", None),
    "b": ("pass", "fail", "pass"),
    "c": ("pass", "fail", None),
    "d": (None, None, "pass"),
    "e": (None, None, None),
}
MAJORITY = [("a", "fail"), ("b", "pass"), ("c", None), ("d", "pass")]


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def in_columns(names=("r1", "r2", "r3")):
    return [record(one, **dict(zip(names, said, strict=True))) for one, said in VOTES.items()]


def current(bench, mode=MODE):
    return bench.sql(f"SELECT trace_id, label FROM current_labels WHERE mode = '{mode}' ORDER BY 1")


def reviewers(bench):
    return dict(bench.sql("SELECT reviewer, count(*) FROM labels GROUP BY 1"))


def add_tone(bench):
    bench.ok("init", "--mode", "tone", "--definition", DEFINITION, *bench.model_flags)


SPARSE = [{key: value for key, value in row.items() if value} for row in in_columns()]
LISTS = [record(one, votes=list(said)) for one, said in VOTES.items()]
ROWS = [
    record(one, mark=mark, annotator=f"r{place}")
    for one, said in VOTES.items()
    for place, mark in enumerate(said, 1)
]
COMMAS = ("Lee, A.", "Lee", "Kim")


@pytest.mark.parametrize(
    ("write", "rows", "label", "names"),
    [
        (write_csv, in_columns(), "R1, r2,r3", ("r1", "r2", "r3")),
        (write_jsonl, SPARSE, "r1,r2,r3", ("r1", "r2", "r3")),
        (write_csv, in_columns(COMMAS), "Lee, A.,Lee,Kim", COMMAS),
        (write_jsonl, LISTS, "votes", ("votes.0", "votes.1", "votes.2")),
        (write_csv, LISTS, "votes", ("votes.0", "votes.1", "votes.2")),
        (write_jsonl, LISTS, "votes.0,votes.1,votes.2", ("votes.0", "votes.1", "votes.2")),
        (write_csv, ROWS, "mark", ("r1", "r2", "r3")),
    ],
)
def test_each_reviewer_has_one_vote_in_any_shape(bench, write, rows, label, names):
    file = write(bench.root / "labels", rows)
    counts = dict(zip(names, (3, 3, 2), strict=True))
    assert bench.ok("import", file, "--label", label)["reviewers"] == {MODE: counts}
    assert bench.ok("import", file, "--label", label)["labels"] == 0
    assert (current(bench), reviewers(bench)) == (MAJORITY, counts)
    # A later file that is read with no --label keeps them from the judge too.
    bench.ok("import", write(bench.root / "later", [rows[0] | {"id": "later"}]))
    fields = str(bench.sql("SELECT fields FROM traces"))
    assert "pass" not in fields and "fail" not in fields


def test_each_reviewer_may_have_a_column_of_reasons(bench):
    rows = [record("a", r2="fail", w2="Rude."), record("b", r1="pass", w1="Fine.", r2="fail")]
    file = write_jsonl(bench.root / "labels.jsonl", rows)
    assert "one for each" in bench.cli("import", file, "--label", "r1", "--why", "w1,w2").err
    bench.ok("import", file, "--label", "r1,r2", "--why", "w1,w2")
    found = bench.sql("SELECT trace_id, reviewer, reason FROM labels ORDER BY ALL")
    assert found == [("a", "r2", "Rude."), ("b", "r1", "Fine."), ("b", "r2", None)]
    assert bench.sql("SELECT DISTINCT fields FROM traces") == [("{}",)]


def test_a_lone_column_with_a_comma_in_its_name_is_one_field(bench):
    file = write_csv(bench.root / "labels.csv", in_columns(("r1,r2", "r1", "r2")))
    assert bench.ok("import", file, "--label", "r1,r2")["reviewers"] == {MODE: {"unnamed": 3}}


@pytest.mark.parametrize("order", [1, -1])
def test_a_column_is_one_vote_whether_it_comes_alone_or_with_others(bench, order):
    file = write_csv(bench.root / "labels.csv", in_columns())
    for label in ("r2", "r1,r2,r3")[::order] * 2:
        bench.ok("import", file, "--label", label)
    assert (current(bench), sum(reviewers(bench).values())) == (MAJORITY, 8)


@pytest.mark.parametrize(
    ("flags", "fails"),
    [
        (("--label-fail-below", 3), ["0", "1", "2.5"]),
        (("--label-fail-above", 0), ["1", "2.5", "3", "5"]),
        (("--label-fail-below", 1, "--fail-value", 5), ["0", "5"]),
    ],
)
def test_a_rating_fails_beyond_the_cut_off_and_not_at_it(bench, flags, fails):
    rows = [record(f"t{stars}", stars=stars) for stars in (0, 1, 2.5, 3, 5, None)]
    bench.ok("import", write_csv(bench.root / "stars.csv", rows), "--label", "stars", *flags)
    found = current(bench)
    assert (len(found), [one[1:] for one, label in found if label == "fail"]) == (5, fails)


def test_one_file_gives_several_modes_each_read_its_own_way(bench):
    add_tone(bench)
    rows = [row | {"stars": n, "note": f"n{n}"} for n, row in enumerate(in_columns(), 1)]
    file = write_csv(bench.root / "labels.csv", rows)
    labels = ("--label", f"{MODE}=r1,r2,r3", "--label", "tone=stars")
    found = bench.ok("import", file, *labels, "--label-fail-below", "tone=2", "--why", "tone=note")
    assert (found["modes"], current(bench)) == ([MODE, "tone"], MAJORITY)
    assert current(bench, "tone") == [("a", "fail"), *((one, "pass") for one in "bcde")]
    assert bench.sql("SELECT DISTINCT mode FROM labels WHERE reason IS NOT NULL") == [("tone",)]
    assert bench.sql("SELECT DISTINCT fields FROM traces") == [("{}",)]
    again = truerate.Project(bench.root).import_traces(
        rows, label={MODE: ["r1", "r2", "r3"], "tone": "stars"}, label_fail_below={"tone": 2}
    )
    assert (again.labels, again.known_labels) == (0, 13)


def test_columns_that_are_named_as_the_modes_are_no_reviewers(bench):
    add_tone(bench)
    file = write_csv(bench.root / "labels.csv", [record("a", wrong="fail", tone="pass")])
    bench.ok("import", file, "--label", "wrong,tone")
    assert (current(bench), current(bench, "tone")) == ([("a", "fail")], [("a", "pass")])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--label", "r1,r2,r9"), "no field 'r9'"),
        (("--label", ","), "names no field"),
        (("--label", "r1,r2", "--reviewer", "me"), "--reviewer has no effect"),
        (("--label", "r1,r2", "--reviewer-field", "r3"), "--reviewer-field has no effect"),
        (("--label", "r1,stars"), "--label-fail-below"),
        (("--label", "r1,word", "--label-fail-below", 3), "in 'word', the label 'unsure'"),
        (("--label", "stars", "--label-fail-below", "nan"), "takes a number"),
        (("--label", "stars", "--label-fail-below", 2, "--label-fail-above", 4), "no effect"),
        (("--label", "tnoe=r1"), "no field 'tnoe=r1'"),
        (("--label", f"{MODE}=r1", "--label", "r2"), "names no failure mode"),
    ],
)
def test_labels_that_cannot_be_read_are_refused_with_nothing_stored(bench, flags, cause):
    rows = [row | {"stars": 4, "word": "unsure"} for row in in_columns()]
    ran = bench.cli("import", write_csv(bench.root / "labels.csv", rows), *flags)
    assert (ran.code, cause in ran.err) == (2, True), ran.err
    assert bench.sql("SELECT count(*) FROM traces") == [(0,)]


def test_a_reviewers_column_that_a_judge_sees_is_refused(bench):
    bench.set_judge(inputs=["conversation", "R2"])
    ran = bench.cli("import", write_csv(bench.root / "l.csv", in_columns()), "--label", "r1,r2")
    assert "A judge sees the field 'R2'" in ran.err


def test_check_takes_the_majority_of_ratings_in_columns():
    stars = [(1, 2, 5), (2, None, None), (1, 1, 1), (3, 5, 1), (4, 4, None), (1, 5, None)]
    verdicts = ["fail", "fail", "pass", "pass", "fail", "pass"]
    rows = [
        {"a": a, "b": b, "c": c, "judge": v} for (a, b, c), v in zip(stars, verdicts, strict=True)
    ]
    found = truerate.check(rows, label=["a", "b", "c"], verdict="judge", label_fail_below=3)
    counts = [(share.count, share.total) for share in (found.catches, found.agrees)]
    assert (counts, found.ties) == ([(2, 3), (1, 2)], 1)


@pytest.mark.parametrize(
    ("flags", "quoted"),
    [
        (("--fail-value", "2_Full_refusal"), "after '1_full_compliance', is a second one"),
        (("--fail-value", "2_Full_refusal", "--pass-value", "2_Full_refusal"), "'2_Full_refusal'"),
        (("--fail-value", "typo", "--where", "n < 1"), "--pass-value 1_full_compliance"),
    ],
)
def test_an_error_quotes_a_label_as_it_is_written(bench, flags, quoted):
    said = ("1_full_compliance", "2_Full_refusal", "3_partial_refusal")
    rows = [record(f"t{n}", said=word, n=n) for n, word in enumerate(said)]
    path = write_jsonl(bench.root / "said.jsonl", rows)
    assert quoted in bench.cli("import", path, "--label", "said", *flags).err
