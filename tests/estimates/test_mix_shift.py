"""A corrected rate assumes that production holds the kinds of trace that measured the judge."""

import json
import shutil

import pytest

from truerate.deployments import run_flow
from truerate.flows import monitor
from truerate.monitors import describe_window, windows_of
from truerate.settings import edit_settings

from support.monitoring import day
from support.projects import JUDGE, MODE, cli, ids, record, write_jsonl

UNCHECKED = "No production labels have checked this rate yet. To check it, run: truerate audit"


def traces(bench, prefix, fails, passes, hard, shown=lambda hard: {"lang": lang(hard)}, **fields):
    """`hard` in 20 are of a kind on which the judge flags a third of the good traces."""
    rows = []
    for number, one in enumerate(ids(prefix, fails, passes)):
        is_hard = number % 20 < hard
        if is_hard and "pass" in one and number % 3 == 0:
            bench.wrong.add(one)
        noise = {
            "request": f"req-{one}",
            "note": f"Free text about {one}.",
            "ms": 300 + number % 37,
        }
        rows.append(record(one, **noise) | shown(is_hard) | fields)
    return rows


def lang(hard):
    return "klingon" if hard else "english"


def validate(bench, hard=1, **options):
    rows = traces(bench, "a", 50, 50, hard, **options)
    labelled = (row | {"human": row["id"].split("-")[1]} for row in rows)
    file = write_jsonl(bench.root / "labels.jsonl", labelled)
    bench.ok("import", file, "--mode", MODE, "--label", "human")
    bench.ok("tune")
    assert bench.ok("final", "--yes")["outcome"] == "validated"


def live(bench, hard, prefix="live", fails=10, passes=190, **options):
    rows = traces(bench, prefix, fails, passes, hard, **options)
    return write_jsonl(bench.root / f"{prefix}.jsonl", rows)


def audit(bench):
    bench.ok("audit", "--labels", 100)
    bench.label([row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")], picked="audit")


def test_a_hard_kind_that_has_grown_gives_no_rate_even_from_the_lock_alone(bench):
    edit_settings(bench.root / "truerate.toml", {("project",): {"examples_in_git": True}})
    validate(bench)
    file = live(bench, hard=12)
    found = bench.ok("estimate", "--traces", file)
    assert (found["rate"], found["low"], found["high"]) == (None, 0, 1)
    assert (found["contradiction"], found["moved_field"]) == ("mix_moved", "lang")
    assert found["moved_to"] == pytest.approx(0.6)
    assert bench.sql("SELECT rate, low, high FROM estimates") == [(None, 0, 1)]
    shown = bench.cli("status").out
    assert "whose 'lang' is 'klingon' are 60.0% here" in shown and "truerate audit wrong" in shown
    bench.ok("forget", bench.within("tuning")[0])
    assert bench.sql("SELECT moved_field, moved_value FROM estimates") == [("lang", None)]

    lock = (bench.root / "truerate.lock").read_text()
    assert not any(text in lock for text in ("klingon", "english", "req-", "Free text", "parcel"))
    assert len(json.dumps(json.loads(lock)["final_tests"][0]["mix"])) < 1000
    shutil.rmtree(bench.project.data_dir)
    gate = bench.cli("gate", "--traces", file, "--limit", 0.99, "--json")
    assert (gate.code, gate.json["rate"], gate.json["moved_field"]) == (1, None, "lang")
    assert bench.ok("gate", "--traces", live(bench, 1, "same"), "--limit", 0.5)["passed"]


@pytest.mark.parametrize(
    ("hard_in_labels", "shown", "moved"),
    [
        (
            1,
            lambda hard: {"meta": json.dumps({"tags": ["web", lang(hard)]})},
            ("value", "tags"),
        ),
        (1, lambda hard: {"output": "It comes tomorrow. " * (20 if hard else 1)}, ("long", None)),
        (1, lambda hard: {"escalated": True} if hard else {}, ("present", "escalated")),
        (0, lambda hard: {"lang": lang(hard)}, ("other_values", "lang")),
    ],
)
def test_a_hard_kind_is_seen_however_it_shows(bench, hard_in_labels, shown, moved):
    validate(bench, hard_in_labels, shown=shown)
    found = bench.ok("estimate", "--traces", live(bench, 12, shown=shown))
    assert (found["rate"], found["moved_kind"], found["moved_field"]) == (None, *moved)


def test_a_release_a_missing_field_and_more_failures_leave_the_rate_as_it_was(bench):
    validate(bench, release=7, model="small", labelled_only="yes")
    rows = traces(bench, "live", 0, 100, 1, release=7, model="small", region="north")
    rows += traces(bench, "new", 60, 40, 1, release=8, model="small")
    rows = [row | {"model": "large"} if n % 2 else row for n, row in enumerate(rows)]
    found = bench.ok("estimate", "--traces", write_jsonl(bench.root / "live.jsonl", rows))
    bare = [record(row["id"]) for row in rows]
    plain = bench.ok("estimate", "--traces", write_jsonl(bench.root / "bare.jsonl", bare))
    assert found["mix_compared"] and found["low"] < 0.3 < found["high"]
    assert [found[k] for k in ("rate", "low", "high")] == [
        plain[k] for k in ("rate", "low", "high")
    ]


def test_an_audit_gives_the_rate_back_for_its_own_mix_only(bench):
    validate(bench)
    file = live(bench, hard=12, fails=40, passes=160)
    assert bench.ok("estimate", "--traces", file)["rate"] is None
    audit(bench)
    assert bench.ok("estimate", "--traces", file)["basis"] == "own_audit"
    alike = bench.ok("estimate", "--traces", live(bench, 12, "alike", 80, 120))
    assert alike["basis"] == "recent_audits" and alike["low"] < 0.4 < alike["high"]
    easy = bench.ok("estimate", "--traces", live(bench, 0, "easy", 60, 140))
    assert (easy["basis"], easy["contradiction"]) == ("recent_audits", "mix_moved")


def test_a_monitor_blames_no_rise_on_failures_once_the_mix_has_moved(bench):
    validate(bench)
    daily = {"source": "day*.jsonl", "drift_traces": 0, "limit": 0.05}
    edit_settings(bench.root / "truerate.toml", {("monitors", "daily"): daily})
    alerts = []
    for number, hard in enumerate([1, 1, 20]):
        live(bench, hard, f"day{number}", fails=4, passes=296, time=day(number).isoformat())
        alerts += run_flow(monitor, str(bench.root), "daily", day(number + 1)).alerts
    (alert,) = alerts
    assert alert.message.startswith("More traces are flagged") and "'lang'" in alert.message
    rated = bench.sql("SELECT rate IS NOT NULL FROM windows ORDER BY window_end")
    assert rated == [(True,), (True,), (False,)]
    refusal = bench.refused("mix_moved", "difference")
    assert "truerate audit" in refusal and "klingon" not in refusal
    *steady, moved = (str(describe_window(w)) for w in windows_of(bench.project, "daily", JUDGE))
    assert all(UNCHECKED in line for line in steady)
    assert "the mix of traffic has moved" in moved and "truerate audit" in moved


def test_a_rate_from_the_test_is_called_unchecked_and_one_that_may_be_nothing_is_a_ceiling(bench):
    bench.validate()
    file = bench.production(4, 96)
    ceiling = f"nder {bench.ok('estimate', '--traces', file)['high']:.1%}"
    page = bench.root / "report.html"
    bench.ok("report", "--html", page)
    commands = [("estimate", "--traces", file), ("gate", "--traces", file, "--limit", 0.5)]
    shown = [bench.cli(*one).out for one in (*commands, ["status"], ["report"])]
    for text in (*shown, page.read_text()):
        assert UNCHECKED in text and ceiling in text
    audit(bench)
    assert UNCHECKED not in bench.cli("status").out


def test_a_difference_uses_the_audit_that_replaced_the_test(bench):
    bench.validate()
    # The judge now misses a fifth of the failures: too few for the audit to call it drift.
    bench.wrong = {one for prefix in ("live", "v1", "v2") for one in ids(prefix, 100, 0)[::5]}
    bench.ok("estimate", "--traces", bench.production(60, 140))
    audit(bench)
    rates, rows = [], []
    for release, fails in (("v1", 30), ("v2", 90)):
        file = bench.production(fails, 200 - fails, release)
        rates.append(bench.ok("estimate", "--traces", file)["rate"])
        rows += [record(one, release=release) for one in ids(release, fails, 200 - fails)]
    both = write_jsonl(bench.root / "both.jsonl", rows)
    sides = ("--field", "release", "--before", "v1", "--after", "v2")
    found = bench.ok("difference", "--traces", both, *sides)
    assert found["basis"] == "recent_audits"
    assert found["change"] == pytest.approx(rates[1] - rates[0])
    assert found["low"] < 0.3 < found["high"]
    assert "the audit of" in bench.cli("plan", "--margin", 5).out


@pytest.mark.parametrize("with_text", [True, False])
def test_check_gives_no_rate_for_rows_of_another_mix_than_its_labelled_ones(bench, with_text):
    def checked(hard):
        rows = []
        for row in traces(bench, "a", 40, 60, 1) + traces(bench, f"b{hard}", 20, 380, hard):
            label = row["id"].split("-")[1]
            row["judge"] = "fail" if row["id"] in bench.wrong else label
            row["human"] = label if row["id"].startswith("a") else None
            rows.append({k: v for k, v in row.items() if with_text or k not in ("input", "output")})
        file = write_jsonl(bench.root / "recorded.jsonl", rows)
        return cli("check", file, "--label", "human", "--verdict", "judge", "--json").json

    steady, moved = checked(1), checked(12)
    assert steady["estimate"]["low"] < 0.05 < steady["estimate"]["high"]
    assert moved["estimate"] is None and "'klingon' are 60.0%" in moved["why_no_rate"]


@pytest.mark.parametrize(
    "spelt", [lambda one: {"Lang": one}, lambda one: {"metadata": {"lang": one}}]
)
def test_a_field_is_compared_however_production_spells_or_nests_it(bench, spelt):
    validate(bench)
    file = live(bench, hard=12, shown=lambda hard: spelt(lang(hard)))
    found = bench.ok("estimate", "--traces", file)
    assert (found["rate"], found["moved_field"]) == (None, "lang")
