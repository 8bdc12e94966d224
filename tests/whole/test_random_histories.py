"""Seeded random sequences of operations, with the rules checked after each.

The expected values come from this file's own plain record of what happened, not from the store.
Set HISTORIES to run more of them.
"""

import os
from collections import ChainMap, Counter
from random import Random

import pytest

from support.model_server import server_error
from support.projects import truth

STEPS = 36
SEALED = ("test", "reserve", None)


class History:
    def __init__(self, bench, seed):
        self.bench, self.random = bench, Random(seed)
        self.prompt = bench.prompt_path.read_text()
        self.wording = 0
        self.said = {}  # trace -> reviewer -> label
        self.group, self.suspects = {}, set()
        self.splits, self.label_rows, self.final_rows = {}, [], []
        self.tests = []  # (wording, frozen labels, result)
        self.spent, self.claimed = False, None
        self.done = Counter()

    def label_of(self, trace_id):
        labels = set(self.said[trace_id].values())
        return labels.pop() if len(labels) == 1 else None

    def counting(self, split):
        return {
            one: self.label_of(one)
            for one, within in self.read("SELECT trace_id, split FROM {splits}")
            if within == split and self.label_of(one) and one not in self.suspects
        }

    def read(self, query):
        return self.bench.project.store.tuples(query)

    def run(self, *arguments):
        ran = self.bench.cli(*arguments, "--json")
        assert ran.code in (0, 3, 4), ran.err
        self.done[arguments[0], ran.json.get("refused", ran.code)] += 1
        return ran

    def assert_counts(self, result, labels):
        for name, label in (("catches", "fail"), ("agrees", "pass")):
            mine = [one for one, given in labels.items() if given == label]
            right = sum((truth(one) == label) != (one in self.bench.wrong) for one in mine)
            assert (result[name]["count"], result[name]["total"]) == (right, len(mine))

    # Operations

    def add(self, picked="random"):
        prefix = f"t{len(self.said)}"
        earlier = list(self.group.values())

        def group(trace_id):
            joins = earlier and self.random.random() < 0.15
            return self.group.setdefault(
                trace_id, self.random.choice(earlier) if joins else trace_id
            )

        counts = (self.random.randint(8, 22) for _ in range(2))
        added = self.bench.add(prefix, *counts, group=group, picked=picked)
        self.said |= {one: {"first": truth(one)} for one in added}
        self.bench.wrong |= {one for one in added if self.random.random() < 0.06}
        self.suspects |= set(added) if picked == "suspect" else set()

    def add_suspects(self):
        self.add("suspect")

    def relabel(self):
        trace_id = self.random.choice(list(self.said))
        reviewer, label = (
            self.random.choice(["first", "second"]),
            self.random.choice(["pass", "fail"]),
        )
        self.bench.label([trace_id], label, reviewer=reviewer)
        self.said[trace_id][reviewer] = label

    def settle_labels(self):
        for trace_id in [one for one in self.said if self.label_of(one) != truth(one)]:
            self.bench.label([trace_id], resolves=True)
            self.said[trace_id] = {"first": truth(trace_id)}

    def reword(self):
        self.wording = 1 - self.wording
        self.bench.prompt_path.write_text("Be strict.\n" * self.wording + self.prompt)

    def split(self):
        self.run("split")

    def tune(self):
        ran = self.run("tune")
        if ran.code == 0:
            self.assert_counts(ran.json, self.counting("tuning"))

    def final(self, interrupted=False):
        if interrupted and not self.claimed:
            self.bench.replies = dict.fromkeys(list(self.counting("test"))[:1], server_error())
        ran = self.run("final", "--yes", "--below-minimum")
        self.bench.replies = {}
        if ran.code != 3:
            assert not self.spent
            self.claimed = self.claimed or (self.wording, self.counting("test"))
            assert self.claimed[0] == self.wording
        if ran.code == 0:
            earlier = (labels for wording, labels, _ in self.tests if wording == self.wording)
            self.assert_counts(ran.json, dict(ChainMap(self.claimed[1], *earlier)))
            self.tests.append((*self.claimed, ran.json))
            self.spent, self.claimed = True, None

    def interrupted_final(self):
        self.final(interrupted=True)

    def abandon(self):
        assert (self.run("final", "--abandon").code == 0) == bool(self.claimed)
        self.claimed = None

    def fresh(self):
        reserve = Counter(self.counting("reserve").values())
        enough = reserve.total() >= 30 and min(reserve["fail"], reserve["pass"]) >= 8
        assert (self.run("fresh").code == 0) == (self.spent and enough)
        if self.spent and enough:
            moves = {"reserve": "test", "test": "tuning"}
            self.splits = {one: moves.get(split, split) for one, split in self.splits.items()}
            self.spent = False

    def estimate(self):
        traces = self.bench.production(12, 48)
        ran = self.run("estimate", "--traces", traces)
        state, test = self.expected_state()
        if test is None:
            assert ran.json["refused"] == state
        else:
            caught, alarms = test["catches"]["rate"], 1 - test["agrees"]["rate"]
            assert ran.json["rate"] == pytest.approx(max(0, (0.2 - alarms) / (caught - alarms)))
            assert ran.json["low"] <= ran.json["rate"] < ran.json["high"]

    # Checks

    def expected_state(self):
        own = [(labels, test) for wording, labels, test in self.tests if wording == self.wording]
        if own and all(self.label_of(one) == label for one, label in own[-1][0].items()):
            return own[-1][1]["outcome"], own[-1][1]
        return "out_of_date" if self.tests else "no_final_test", None

    def check(self, operation):
        splits = dict(self.read("SELECT trace_id, split FROM {splits}"))
        assert self.splits.items() <= splits.items(), "only fresh moves a trace"
        assert len({(self.group[one], split) for one, split in splits.items()}) == len(
            {self.group[one] for one in splits}
        ), "a group stays whole"
        assert not any(splits[one] in SEALED for one in self.suspects & splits.keys())

        judged = {one for one in self.bench.judged_ids if one in self.said}
        assert {splits.get(one) for one in judged} <= {"test" if "final" in operation else "tuning"}
        shown = {
            splits.get(one)
            for (one,) in self.read("FROM {verdicts} SELECT trace_id")
            if one in self.said
        }
        assert shown <= ({"tuning", "test"} if self.spent else {"tuning"})
        self.bench.server.requests.clear()

        label_rows = self.read("SELECT * FROM {labels} ORDER BY label_id")
        final_rows = self.read("SELECT * FROM {final_tests} ORDER BY test_set")
        assert label_rows[: len(self.label_rows)] == self.label_rows, "labels are only added"
        assert final_rows[: len(self.final_rows)] == self.final_rows, "a test is never rescored"
        assert len(final_rows) == len(self.tests)
        assert self.bench.status()["state"] == self.expected_state()[0]
        self.splits, self.label_rows, self.final_rows = splits, label_rows, final_rows


WEIGHTS = {
    "add": 5,
    "add_suspects": 1,
    "relabel": 3,
    "settle_labels": 1,
    "reword": 2,
    "split": 1,
    "tune": 5,
    "final": 4,
    "interrupted_final": 2,
    "abandon": 1,
    "fresh": 3,
    "estimate": 3,
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 2))))
def test_the_rules_hold_after_every_operation(bench, seed):
    history = History(bench, seed)
    history.add()
    # Chance alone seldom gets as far as a second test set, so the way there is woven in.
    steps = history.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS)
    for place in (2 * STEPS // 3, STEPS // 3):
        steps[place:place] = [
            "add",
            "abandon",
            "settle_labels",
            "tune",
            "final",
            "add",
            "add",
            "fresh",
        ]
    for operation in steps:
        getattr(history, operation)()
        history.check(operation)
    assert history.done["final", 0] >= 2 <= history.done["fresh", 0], history.done
