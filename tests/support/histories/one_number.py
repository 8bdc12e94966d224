"""The SQL views, the command line, the Python API and the studio give the same numbers."""

import json
from contextlib import contextmanager

import duckdb

from truerate.wording import percent, span

from support.projects import JUDGE

ENDS = ("rate", "low", "high")
NUMBERS = ("catches", "agrees")


@contextmanager
def dashboard(history):
    with duckdb.connect(history.bench.root / "data/truerate.duckdb", read_only=True) as views:
        yield views


def read_views(views):
    """Call it before any other command, which might bring them up to date."""
    queries = {
        "headline": "SELECT rate, low, high, basis FROM headlines WHERE judge = $1",
        "slices": "SELECT slice, rate, low, high FROM slices WHERE judge = $1 AND newest",
        "differences": "SELECT change, low, high FROM differences WHERE judge = $1",
        "rounds": "SELECT caught, failures, agreed, good FROM rounds WHERE judge = $1",
        "tests": "SELECT caught, failures, agreed, good FROM final_tests WHERE judge = $1",
    }
    return {name: views.execute(query, [JUDGE]).fetchall() for name, query in queries.items()}


def assert_views_agree(history, viewed, status, after_labels):
    headline = status["headline"]
    assert viewed["headline"] == ([_pick(headline, *ENDS, "basis")] if headline else [])
    if status["final_test"] and len(history.tests) == 1:
        assert viewed["tests"] == [_counts(status["final_test"])]
    assert all(_counts(one) in viewed["rounds"] for one in history.rounds)
    if not after_labels:
        return
    slices = [(json.loads(name), *ends) for name, *ends in viewed["slices"]]
    tables = history.api.slices(JUDGE) if slices else ()
    given = [(one.slice, one.rate, one.low, one.high) for table in tables for one in table.slices]
    assert sorted(slices, key=str) == sorted(given, key=str)
    for found in history.api.differences(JUDGE) if viewed["differences"] else ():
        assert (found.change, found.low, found.high) in viewed["differences"]


def assert_pages_agree(history, visitor, status):
    assert history.api.status(JUDGE).to_dict()["judges"][JUDGE] == status
    overview = visitor.open("/")
    assert overview.status == 200
    measured = status["final_test"] if history.current_test() else status["round"]
    for share in (measured[name] for name in NUMBERS) if measured else ():
        counts = f"{share['count']:.0f} of {share['total']:.0f}"
        shown = f"{percent(share['rate'])} {counts} 95% range {span(share['low'], share['high'])}"
        assert shown in overview.text
    if headline := status["headline"]:
        for page in (overview, visitor.open(f"/judges/{JUDGE}/production")):
            _assert_shown(page.text, *_pick(headline, *ENDS))
    if tables := history.api.slices(JUDGE):
        page = visitor.open(f"/judges/{JUDGE}/slices")
        for one in (one for table in tables for one in table.slices):
            _assert_shown(page.text, one.rate, one.low, one.high)


def ask_again(history):
    """A question that is put again is worked out anew, and must give what was kept for it."""
    for command in [one for one in history.questions if "--by" in one or "difference" in one][-2:]:
        slices, differences = history.api.slices(JUDGE), history.api.differences(JUDGE)
        ran, first = history.run(*command), history.questions[command]
        if ran.code != 0 or ran.json.get("run_id") != first.get("run_id"):
            continue
        if "difference" in command:
            kept = [(one.change, one.low, one.high) for one in differences]
            assert _pick(ran.json, "change", "low", "high") in kept
        for table in slices:
            if table.run_id == ran.json.get("run_id") and table.by == ("shop",):
                assert table.to_dict()["slices"] == ran.json["slices"]


def _counts(result):
    return tuple(result[name][part] for name in NUMBERS for part in ("count", "total"))


def _pick(result, *names):
    return tuple(result[name] for name in names)


def _assert_shown(text, rate, low, high):
    if rate is None:
        assert "Unknown" in text
    else:
        assert span(low, high) in text
        assert (
            f"under {percent(high)}" if low == 0 and high <= 0.25 else percent(rate)
        ) in text.lower()
