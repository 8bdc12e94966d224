"""What has happened to a project so far, and the checks of what it has stored."""

from collections import Counter, defaultdict
from itertools import count
from random import Random

from truerate import Project

from support.histories.ledger import Ledger
from support.projects import JUDGE, MODE, write_jsonl

SEALED = ("test", "reserve", None)


class History:
    def __init__(self, bench, seed):
        self.bench, self.random = bench, Random(seed)
        self.ledgers = defaultdict(Ledger)
        self.ledger = self.ledgers[MODE]
        self.imports = {}  # number -> its command and its rows
        self.group = {}
        self.wording = 0
        self.rounds = []
        self.tests = []  # (wording, frozen labels, result)
        self.spent, self.claimed, self.has_drifted = False, None, False
        self.day = 0
        self.traffic = None  # the newest production file, and its rows
        self.questions = {}  # what was asked of it, to ask again
        # As the last check found them.
        self.splits, self.readable, self.label_rows, self.final_rows = {}, set(), [], []
        self.replies, self.done = [], Counter()
        self._numbers = count()

    @property
    def api(self):
        return Project(self.bench.root, progress=False)

    def read(self, query):
        return self.bench.project.store.tuples(query)

    def run(self, *arguments):
        ran = self.bench.cli(*arguments, "--json")
        assert ran.code in (0, 3, 4) or arguments[0] == "gate", ran.err
        self.done[arguments[0], ran.json.get("refused", ran.code)] += 1
        self.replies.append(ran.json)
        return ran

    def new_rows(self, fails, passes, errs=0.05, **fields):
        """Ids are all as long as each other, or the mix of traffic would seem to move."""
        prefix, pick = f"t{next(self._numbers):03}", self.random.choice
        marks = self.random.choices("xo", (errs, 1 - errs), k=fails + passes)
        return [
            self.bench.row(
                f"{prefix}-{'fail' if number < fails else 'pass'}-{number:03}{mark}",
                lang=pick(["en", "de"]),
                shop=pick("ab"),
                **fields,
            )
            for number, mark in enumerate(marks)
        ]

    def write(self, rows):
        return write_jsonl(self.bench.root.parent / f"{next(self._numbers)}.jsonl", rows)

    def drawn(self):
        return {one for (one,) in self.read("SELECT trace_id FROM {audit_draws}")}

    def dealt(self):
        return dict(self.read(f"SELECT trace_id, split FROM {{splits}} WHERE mode = '{MODE}'"))

    def blind_within(self, split):
        """Trace -> the label that the two numbers count, or None for a tie."""
        return {
            one: self.ledger.blind_label(one)
            for one, within in self.dealt().items()
            if within == split and not self.ledger.is_apart(one)
        }

    def current_test(self):
        own = [(labels, test) for wording, labels, test in self.tests if wording == self.wording]
        if own and all(self.ledger.label(one) == label for one, label in own[-1][0].items()):
            return own[-1][1]
        return None

    def check(self, operation):
        self._check_labels()
        self._check_splits(operation)
        final_rows = self.read(f"FROM {{final_tests}} WHERE mode = '{MODE}' ORDER BY test_set")
        assert final_rows[: len(self.final_rows)] == self.final_rows, "a test is never rescored"
        assert len(final_rows) == len(self.tests)
        self.final_rows = final_rows

    def checked_status(self):
        status = self.run("status", JUDGE).json["judges"][JUDGE]
        if (test := self.current_test()) is None:
            assert status["state"] == ("out_of_date" if self.tests else "no_final_test")
        elif status["state"] == "drifted":
            assert test["outcome"] == "validated" and self.drawn() & set(self.ledger.labelled)
            self.has_drifted = True
        else:
            assert status["state"] == test["outcome"]
        if "Keep the rate current" in status["next_step"]:
            unfinished = "SELECT 1 FROM {audit_draws} WHERE monitor IS NULL AND trace_id NOT IN "
            assert not self.read(
                unfinished + f"(SELECT trace_id FROM {{labels}}) AND mode = '{MODE}'"
            )
        return status

    def _check_labels(self):
        stored = defaultdict(dict)
        query = "SELECT mode, trace_id, label, blind_label, apart FROM {current_labels}"
        for mode, trace_id, *row in self.read(query):
            stored[mode][trace_id] = tuple(row)
        for mode in stored.keys() | self.ledgers.keys():
            expected = self.ledgers[mode].rows()
            assert not stored[mode].items() ^ expected.items(), "a majority decides"
        rows = self.read("SELECT * EXCLUDE (withdrawn) FROM {labels} ORDER BY label_id")
        assert rows[: len(self.label_rows)] == self.label_rows, "labels are only added"
        given = (votes for ledger in self.ledgers.values() for votes in ledger.given.values())
        assert len(rows) == sum(map(len, given))
        self.label_rows = rows

    def _check_splits(self, operation):
        splits, known = self.dealt(), self.ledger.given.keys() - self.drawn()
        assert self.splits.items() <= splits.items(), "only fresh moves a trace"
        groups = {(self.group.get(one, one), split) for one, split in splits.items()}
        assert len(groups) == len(dict(groups)), "a group stays whole"
        picked = (one for one in splits if self.ledger.given[one][0].picked_by_verdict)
        assert not any(splits[one] in SEALED for one in picked)

        judged = {splits.get(one) for one in known.intersection(self.bench.newly_judged())}
        assert judged <= {"test" if "final" in operation else "tuning"}
        query = f"SELECT trace_id FROM {{verdicts}} WHERE mode = '{MODE}'"
        self.readable = {one for (one,) in self.read(query)}
        shown = {splits.get(one) for one in self.readable & known}
        assert shown <= ({"tuning", "test"} if self.spent else {"tuning"})
        self.splits = splits
