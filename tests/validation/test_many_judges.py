"""Many reviewers in one figure, many judges in one table, and labels that no example needs."""

import random

import pytest

from truerate.stats import krippendorffs_alpha, p_against_best

from support.projects import DEFINITION, MODE, ids, record, truth, write_jsonl

OTHER = {"fail": "pass", "pass": "fail"}
# Each judge is wrong on the traces whose number leaves a remainder under this, out of 50.
ERRS = {"poor": 25, "good": 1, "near": 2}


@pytest.fixture
def recorded(bench):
    """The bench with three recorded judges in place of its own."""
    (bench.root / "truerate.toml").unlink()
    for judge in ERRS:
        field = ("--verdict-field", judge, "--model-version", 1)
        bench.ok("init", "--mode", MODE, "--definition", DEFINITION, "--judge", judge, *field)
    add_rows(bench, "a")
    return bench


def add_rows(bench, prefix):
    def said(one, errs):
        return OTHER[truth(one)] if int(one.split("-")[2]) % 50 < errs else truth(one)

    rows = [
        record(one, label=truth(one), **{judge: said(one, errs) for judge, errs in ERRS.items()})
        for one in ids(prefix, 100, 100)
    ]
    bench.ok("import", write_jsonl(bench.root / "rows.jsonl", rows), "--label", "label")


def sizes(bench):
    return dict(bench.sql("SELECT split, count(*) FROM splits GROUP BY 1"))


def test_one_table_says_which_judges_are_worse_than_the_best(recorded):
    found = recorded.ok("compare", *ERRS)
    rows = [(one["name"], one["worse"]) for one in found["judges"]]
    assert rows == [("good:1", False), ("near:1", False), ("poor:1", True)]
    assert (found["best"], found["traces"]) == ("good:1", 120)
    assert recorded.ok("compare", "--all") == found == recorded.ok("compare", *ERRS, "good:1")
    assert (
        recorded.ok("compare", "poor", "good")["second"]["catches"] == found["judges"][0]["catches"]
    )
    assert recorded.cli("compare", "--all").out.count("worse, beyond chance") == 1


def test_rounds_of_one_judge_make_a_table_and_an_untuned_judge_is_never_called(bench):
    bench.add(fails=20, passes=20)
    for text in ("One.", "Two.", "Three."):
        bench.add_to_prompt(text)
        bench.ok("tune")
    for names in ((1, 2, 3), (MODE, 1, 2, 3)):
        assert [one["p"] for one in bench.ok("compare", *names)["judges"]] == [None, 1, 1]
    assert bench.ok("compare", MODE, 1, 3)["second"]["name"] == f"{MODE}:3"
    bench.ok("init", "--mode", MODE, "--judge", "new", *bench.model_flags)
    assert "truerate tune new" in bench.refused("no_round", "compare", "--all")


def test_a_gap_counts_for_less_among_many_judges_and_in_few_groups():
    pair = [[1, 0]] * 8 + [[0, 1]] + [[0, 0]] * 20
    draw = random.Random(0)
    many = [[*row, *(draw.random() < 0.2 for _ in range(8))] for row in pair]
    assert p_against_best(pair, 0)[1] == pytest.approx(10 / 256, abs=0.005)
    assert p_against_best(many, 0)[1] > 0.2
    assert p_against_best([[4, 0], [4, 0], [0, 1]], 0)[1] == pytest.approx(0.5, abs=0.02)


def test_tuning_has_the_examples_share_until_a_judge_shows_examples(recorded):
    recorded.ok("tune", "good")
    assert sizes(recorded) == {"tuning": 120, "test": 80}
    add_rows(recorded, "b")
    recorded.ok("split")
    assert sizes(recorded) == {"tuning": 240, "test": 160}
    sealed = recorded.within("test")
    recorded.ok("init", "--mode", MODE, "--judge", "prompted", *recorded.model_flags)
    assert "<example>" in recorded.ok("tune", "prompted", "--dry-run")["request"]
    assert sizes(recorded) == {"tuning": 240, "test": 160}
    assert recorded.ok("tune", "prompted")["catches"]["total"] == 90
    assert sizes(recorded) == {"tuning": 180, "test": 160, "examples": 60}
    assert recorded.within("test") == sealed
    assert set(recorded.judged_ids) == set(recorded.within("tuning"))
    assert recorded.ok("compare", "--all")["traces"] == 180


def test_traces_that_have_been_examples_stay_out_of_tuning(bench):
    bench.add("a", 20, 20)
    bench.ok("split")
    examples = bench.within("examples")
    bench.prompt_path.write_text("Is it wrong? {{trace}}")
    bench.add("b", 20, 20)
    bench.ok("split")
    assert bench.within("examples") == examples
    assert sizes(bench) == {"examples": 6, "tuning": 42, "test": 32}


def test_alpha_is_the_published_one_and_its_range_counts_groups():
    # Krippendorff (2011), "Computing Krippendorff's alpha-reliability", example A.
    pairs = zip((0, 1, 0, 0, 0, 0, 0, 0, 1, 0), (1, 1, 1, 0, 0, 1, 0, 0, 0, 0), strict=True)
    votes = [(a + b, 2 - a - b) for a, b in pairs]
    found = krippendorffs_alpha((place, *one) for place, one in enumerate(votes))
    assert found.value == pytest.approx(0.095, abs=0.0005)
    alone = krippendorffs_alpha((place, *one) for place, one in enumerate(votes * 20))
    copied = krippendorffs_alpha((place % 10, *one) for place, one in enumerate(votes * 20))
    assert copied.high - copied.low > 3 * (alone.high - alone.low)
    assert krippendorffs_alpha([("a", 2, 0), ("b", 0, 1)]) is None


def test_agreement_has_one_figure_and_sets_no_ceiling_under_a_better_judge(bench):
    names = bench.add(fails=20, passes=20)
    for reviewer, differs in (("second", names[::4]), ("third", names[1::4])):
        bench.label([one for one in names[:-1] if one not in differs], reviewer=reviewer)
        for label in OTHER:
            bench.label([x for x in differs if truth(x) != label], label, reviewer=reviewer)
    bench.ok("tune")
    found = bench.ok("agreement")["all_reviewers"]
    # 117 labels, of which 60 fail. Each of 20 traces has 2 pairs that differ, with weight 1/2.
    assert found.pop("alpha")["value"] == pytest.approx(1 - 20 * 116 / (60 * 57))
    assert found == {"reviewers": 3, "traces": 39, "unanimous": 19, "seen_by_all": 39}
    assert "ceiling" not in bench.cli("agreement").out
