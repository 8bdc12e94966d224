"""Operations that tune and test the judge."""

from collections import ChainMap, Counter

from support.histories.judges import Prompted, is_flagged
from support.model_server import server_error
from support.projects import JUDGE, MODE


def reword(history):
    history.wording = 1 - history.wording
    history.bench.reword(history.wording)


def split(history):
    history.run("split", MODE)


def tune(history):
    ran = history.run("tune", JUDGE)
    if ran.code == 0:
        labels = history.blind_within("tuning")
        history.rounds.append(ran.json)
        _assert_counts(ran.json, labels)
        assert ran.json["ties"] == list(labels.values()).count(None)


def final(history):
    ran = history.run("final", JUDGE, "--yes", "--below-minimum")
    if ran.code != 3:
        assert not history.spent
        history.claimed = history.claimed or (history.wording, history.blind_within("test"))
        wording, labels = history.claimed
        assert wording == history.wording
        assert all(labels.values()), "a test waits for its ties"
    if ran.code == 0:
        earlier = [labels for of, labels, _ in history.tests if of == wording]
        # An earlier pass is left out of the sum once the judge has drifted.
        sums = [earlier[n:] for n in range(len(earlier) + 1)] if history.has_drifted else [earlier]
        assert _counts_in(ran.json) in [_counts_of(ChainMap(labels, *some)) for some in sums]
        history.tests.append((wording, labels, ran.json))
        history.spent, history.claimed = True, None


def interrupted_final(history):
    if type(history.bench) is Prompted and not history.claimed:
        first = list(history.blind_within("test"))[:1]
        history.bench.replies = dict.fromkeys(first, server_error())
    final(history)
    history.bench.replies = {}


def abandon(history):
    assert (history.run("final", JUDGE, "--abandon").code == 0) == bool(history.claimed)
    history.claimed = None


def fresh(history):
    reserve = Counter(filter(None, history.blind_within("reserve").values()))
    enough = reserve.total() >= 30 and min(reserve["fail"], reserve["pass"]) >= 8
    assert (history.run("fresh", MODE).code == 0) == (history.spent and enough)
    if history.spent and enough:
        moves = {"reserve": "test", "test": "tuning"}
        history.splits = {one: moves.get(split, split) for one, split in history.splits.items()}
        history.spent = False


def gate(history):
    passed = history.run("gate", JUDGE).code == 0
    assert passed == (history.checked_status()["state"] == "validated")


def _assert_counts(result, labels):
    assert _counts_in(result) == _counts_of(labels)


def _counts_in(result):
    return [(result[name]["count"], result[name]["total"]) for name in ("catches", "agrees")]


def _counts_of(labels):
    cells = Counter((label, is_flagged(one)) for one, label in labels.items())
    return [
        (cells[label, flag], cells[label, True] + cells[label, False])
        for label, flag in (("fail", True), ("pass", False))
    ]
