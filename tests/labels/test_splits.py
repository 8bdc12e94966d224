"""Splits are stable, keep a group together, and hold each class in proportion."""

from collections import Counter

import pytest

from support.model_server import ModelServer
from support.projects import Bench, ids


def splits(bench):
    return dict(bench.sql("SELECT trace_id, split FROM splits"))


def test_each_class_is_dealt_in_its_shares(bench):
    bench.add(fails=20, passes=200)
    dealt = bench.ok("split")["modes"]["wrong"]
    assert dealt["examples"] == {"fail": 3, "pass": 30}
    assert dealt["tuning"] == {"fail": 9, "pass": 90}
    assert dealt["test"] == {"fail": 8, "pass": 80}


def test_the_order_of_labelling_does_not_change_the_splits(bench, tmp_path):
    trace_ids = bench.add()
    with ModelServer(str) as server:
        other = Bench(tmp_path / "other", server)
    other.add_traces(reversed(trace_ids))
    other.label(reversed(trace_ids))
    bench.ok("split")
    other.ok("split")
    assert splits(bench) == splits(other)


def test_a_group_with_mixed_labels_stays_whole_and_shares_stay_close(bench):
    bench.add(fails=150, passes=150, group=lambda one: f"g{int(one.split('-')[2]) // 2}")
    bench.ok("split")
    assert bench.sql(
        "SELECT max(n) FROM (SELECT count(DISTINCT split) n FROM splits JOIN traces USING "
        "(trace_id) GROUP BY group_id)"
    ) == [(1,)]
    sizes = Counter(splits(bench).values())
    assert [sizes[name] / 300 for name in ("examples", "tuning", "test")] == pytest.approx(
        [0.15, 0.45, 0.40], abs=0.02
    )


def test_exact_duplicates_share_a_split_and_tie_their_groups(bench):
    originals, copies = ids("a", 30, 0), ids("copy", 30, 0)
    bench.add_traces(originals)
    bench.add_traces(copies, group=lambda one: one[5:], same_as=lambda one: f"a{one[4:]}")
    bench.add_traces(ids("mate", 30, 0), group=lambda one: one[5:])
    bench.label([*originals, *copies, *ids("mate", 30, 0)])
    bench.ok("split")
    dealt = splits(bench)
    assert all(
        dealt[one] == dealt[f"copy{one[1:]}"] == dealt[f"mate{one[1:]}"] for one in originals
    )
    assert len(set(dealt.values())) == 3


def test_new_labels_and_relabels_move_nothing(bench):
    bench.add()
    bench.ok("split")
    before = splits(bench)
    bench.label(bench.within("test", "fail")[:10], "pass")
    bench.add("b")
    bench.ok("split")
    assert before.items() < splits(bench).items()


def test_a_label_on_an_assigned_group_follows_it_at_once(bench):
    bench.add(group=lambda one: one)
    bench.ok("split")
    in_test = bench.within("test")[0]
    bench.add("late", fails=1, passes=0, group=lambda _: in_test, for_tuning=True)
    assert splits(bench)["late-fail-0"] == "test"


def test_a_trace_that_ties_test_to_tuning_keeps_that_group_out_of_the_final_test(bench):
    bench.add(group=lambda one: one)
    bench.ok("tune")
    in_test, in_tuning = bench.within("test", "fail")[0], bench.within("tuning", "fail")[0]
    bench.add_traces(["tie-fail-0"], group=lambda _: in_test, same_as=lambda _: in_tuning)
    bench.label(["tie-fail-0"])
    assert bench.ok("final", "--yes")["catches"]["total"] == 19
    assert "tie-fail-0" not in splits(bench)


def test_all_judges_of_a_mode_share_its_splits(bench):
    bench.add()
    bench.ok("init", "--mode", "wrong", "--judge", "second", *bench.model_flags)
    bench.set_judge("second", params={"temperature": 0})
    bench.ok("tune", "wrong")
    bench.ok("tune", "second")
    assert Counter(bench.judged_ids) == dict.fromkeys(bench.within("tuning"), 2)


def test_tuning_needs_twenty_of_each_and_says_what_is_missing(bench):
    bench.add(fails=17, passes=40)
    assert "3 more fail labels" in bench.refused("not_ready", "tune")
    assert (bench.server.requests, splits(bench)) == ([], {})


@pytest.mark.parametrize(("passes", "warned"), [(39, True), (40, False)])
def test_under_sixty_labels_it_warns_of_wide_ranges(bench, passes, warned):
    bench.add(fails=20, passes=passes)
    ran = bench.cli("tune")
    assert ran.code == 0
    assert ("Aim for 50 fail and 50 pass" in ran.err) == warned


def test_labels_all_in_one_group_cannot_be_tuned_and_tested(bench):
    bench.add(group=lambda one: one.split("-")[1] + str(int(one.split("-")[2]) // 50))
    bench.ok("tune")
    assert "0 fail and 0 pass" in bench.refused("test_too_small", "final", "--yes")
