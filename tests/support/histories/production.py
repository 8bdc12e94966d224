"""Operations on production traffic, with each rate worked out again from the ledger."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest

from truerate import Refused
from truerate.deployments import run_flow
from truerate.flows import monitor
from truerate.settings import edit_settings

from support.histories.judges import RUDE, is_flagged, truth_in
from support.histories.ledger import Vote
from support.monitoring import day
from support.projects import JUDGE, write_jsonl

WHERE = "--where", "lang = de"
BY = "--by", "shop"
SIDES = "--field", "shop", "--before", "a", "--after", "b"


def new_traffic(history):
    rows = _a_week(history)
    history.traffic, history.questions = (history.write(rows), rows), {}


def estimate(history, *flags):
    path, rows = _traffic(history, flags)
    ran, test = _ask(history, "estimate", JUDGE, "--traces", path, *flags), history.current_test()
    if test is None:
        assert ran.json["refused"] == ("out_of_date" if history.tests else "no_final_test")
    elif ran.code == 0:
        found, flagged = ran.json, sum(is_flagged(row["id"]) for row in rows)
        assert (found["flagged"], found["sampled"]) == (flagged, len(rows))
        _assert_slices(found["slices"], rows if BY[0] in flags else [])
        if found["rate"] is not None:
            assert found["low"] <= found["rate"] <= found["high"]
        if found["basis"] == "final_test" and found["rate"] is not None and WHERE[0] not in flags:
            caught, alarms = test["catches"]["rate"], 1 - test["agrees"]["rate"]
            corrected = (flagged / len(rows) - alarms) / (caught - alarms)
            assert found["rate"] == pytest.approx(min(max(0, corrected), 1))


def estimate_by(history):
    estimate(history, *BY)


def estimate_where(history):
    estimate(history, *WHERE)


def audit(history, *flags):
    path, rows = _traffic(history, flags)
    ran = _ask(history, "audit", JUDGE, "--traces", path, "--labels", 40, *flags)
    assert ran.code == 0
    assert sum(one["size"] for one in ran.json["strata"]) == len(rows)
    if BY[0] in flags:
        _assert_slices(ran.json["slices"], rows)


def audit_by(history):
    audit(history, *BY)


def audit_where(history):
    audit(history, *WHERE)


def audit_any(history):
    _add_second_mode(history)
    path, _ = _traffic(history)
    assert _ask(history, "audit", "--any", "--traces", path, "--labels", 40).code == 0


def estimate_any(history):
    _add_second_mode(history)
    path, _ = _traffic(history)
    ran = _ask(history, "estimate", "--any", "--traces", path)
    assert history.current_test() or ran.code == 3
    if ran.code == 0 and ran.json["basis"] == "each_mode":
        rates = [one["rate"] or 0 for one in ran.json["modes"].values()]
        assert ran.json["rate"] is None and ran.json["high"] >= max(rates)


def difference(history):
    path, rows = _traffic(history)
    ran = _ask(history, "difference", JUDGE, "--traces", path, *SIDES, "--labels", 40)
    assert ran.code == 0
    for side, shop in (("before", "a"), ("after", "b")):
        flags = [is_flagged(row["id"]) for row in rows if row["shop"] == shop]
        assert (ran.json[side]["flagged"], ran.json[side]["sampled"]) == (sum(flags), len(flags))


def plan(history):
    found = history.run("plan", JUDGE).json
    if found.get("rate_from", "").startswith("from the current rate"):
        assert (found["expected_rate"],) in history.read("SELECT rate FROM {headlines}")


def monitor_a_week(history):
    root = history.bench.root
    keys = {"source": "logs/*.jsonl", "schedule": "0 0 * * 0", "labels": 35, "by": "lang"}
    keys |= {"drift_traces": 0, "catch_up": 0, "judges": [JUDGE]}
    edit_settings(root / "truerate.toml", {("monitors", "weekly"): keys})
    (root / "logs").mkdir(exist_ok=True)
    rows = _a_week(history)
    write_jsonl(root / "logs" / f"{history.day}.jsonl", rows)
    before = history.drawn()
    with suppress(Refused):
        run_flow(monitor, str(root), "weekly", day(history.day))
    query = f"SELECT flagged, sampled FROM {{windows}} WHERE window_end = '{day(history.day)}'"
    windows, new = history.read(query), history.drawn() - before
    history.done["monitor", len(windows)] += 1
    if windows or (history.current_test() or {}).get("outcome") == "validated":
        assert windows == [(sum(is_flagged(row["id"]) for row in rows), len(rows))]
        assert new <= {row["id"] for row in rows} and abs(len(new) - 35) <= 1


def assert_audited_rates(history, views):
    """Once every drawn trace has one clear label, a rate is their mean, weighted by chance."""
    query = """SELECT audit_id, rate, [mode] FROM audits WHERE monitor IS NULL AND rate NOTNULL
               UNION ALL SELECT audit_id, rate, modes FROM any_failure WHERE rate NOTNULL"""
    # An audit of any failure has the draws of each of its modes' own audits.
    drawn_as = dict(history.read("SELECT audit_id, audit_ids[1] FROM {stored.any_audits}"))
    if not (draws := history.read("SELECT audit_id, trace_id, 1 / chance FROM {audit_draws}")):
        return
    for audit_id, rate, modes in views.sql(query).fetchall():
        own = drawn_as.get(audit_id, audit_id)
        weights = {one: weight for of, one, weight in draws if of == own}
        labels = {one: [history.ledgers[m].blind_label(one) for m in modes] for one in weights}
        if all(map(all, labels.values())):
            failing = sum(weight for one, weight in weights.items() if "fail" in labels[one])
            assert rate == pytest.approx(failing / sum(weights.values()))
            history.done["audited rate", len(modes)] += 1


def _ask(history, *command):
    ran = history.run(*command)
    if ran.code == 0:
        history.questions[command] = ran.json
    return ran


def _a_week(history):
    history.day += 7
    time = (day(history.day) - timedelta(days=3)).isoformat()
    errs = history.random.choice([0.05, 0.05, 0.05, 0.3])
    return history.new_rows(history.random.randint(15, 35), 65, errs, time=time)


def _traffic(history, flags=()):
    if history.traffic is None:
        new_traffic(history)
    path, rows = history.traffic
    return path, [row for row in rows if WHERE[0] not in flags or row["lang"] == "de"]


def _assert_slices(slices, rows):
    sizes = Counter(row["shop"] for row in rows)
    flags = Counter(row["shop"] for row in rows if is_flagged(row["id"]))
    found = Counter({(one["flagged"], one["sampled"]): 1 for one in slices})
    assert found.keys() == {(flags[shop], size) for shop, size in sizes.items()}


def _add_second_mode(history):
    """It is validated on traces of its own, which the first mode has yet to label."""
    if RUDE in history.bench.project.settings.modes:
        return
    bench, rows = history.bench, history.new_rows(10, 56)
    flags = "--verdict-field", "tone", "--model-version", "1"
    bench.ok("init", "--mode", RUDE, "--definition", "It is rude.", *flags)
    rows = [row | {"human": truth_in(RUDE, row["id"])} for row in rows]
    bench.ok("import", history.write(rows), "--mode", RUDE, "--label", "human")
    bench.ok("tune", RUDE)
    bench.ok("final", RUDE, "--yes")
    for row in rows:
        history.ledgers[RUDE].add(row["id"], Vote("unnamed", row["human"]))
