"""Rates, gates and monitors from Python."""

import subprocess
import sys
from datetime import date

import pandas as pd
import pytest

import truerate
from truerate.errors import BadInput

from support.projects import ids, record


def rows(fails, passes, prefix="live", **fields):
    return [record(one, **fields) for one in ids(prefix, fails, passes)]


@pytest.fixture
def project(bench):
    bench.validate()
    return truerate.Project(bench.root)


def test_a_frame_and_a_list_give_the_rate_that_their_file_gives(bench, project):
    filed = project.estimate(traces=bench.production(20, 80))
    assert (filed.flagged, filed.sampled) == (20, 100)
    assert filed.low < 0.2 < filed.high
    for data in (rows(20, 80), pd.DataFrame(rows(20, 80))):
        found = project.estimate(traces=data)
        assert (found.rate, found.low, found.high) == (filed.rate, filed.low, filed.high)


def test_a_sample_that_contradicts_the_test_has_no_rate(bench):
    bench.add(fails=100, passes=100)
    bench.ok("split")
    bench.wrong = set(bench.within("test", "pass")[:6])
    project = truerate.Project(bench.root)
    project.tune()
    project.final(yes=True)
    found = project.estimate(traces=rows(0, 400))
    assert (found.rate, found.contradiction) == (None, "too_few")


def test_a_failed_gate_is_a_result_and_is_false(project):
    frame = pd.DataFrame(rows(50, 50))
    failed = project.gate(traces=frame, limit=0.1, sample=100)
    assert (failed.passed, bool(failed), failed.outcome) == (False, False, "over_limit")
    assert failed.low > 0.1
    assert project.gate(traces=frame, limit="90%")


def test_an_audit_of_a_frame_has_no_rate_until_it_has_labels(bench):
    project = truerate.Project(bench.root)
    drawn = project.audit(traces=pd.DataFrame(rows(20, 80)), labels=40, sample=100)
    assert (drawn.rate, drawn.to_label) == (None, 40)
    bench.label([row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")], picked="audit")
    assert project.audit().rate == pytest.approx(0.2)


def test_two_releases_in_one_frame_are_compared(project):
    frame = pd.DataFrame([*rows(5, 95, "old", release="a"), *rows(50, 50, "new", release="b")])
    found = project.difference(traces=frame, field="release", before="a", after="b")
    assert (found.direction, found.before.flagged, found.after.flagged) == ("worse", 5, 50)


def test_a_backfill_takes_dates(daily):
    daily.log(0, 10, 40)
    project = truerate.Project(daily.bench.root)
    (window,) = project.backfill(since=date(2026, 3, 1), until=date(2026, 3, 2)).windows
    assert (window.flagged, window.sampled) == (10, 50)


def test_status_and_report_load_no_heavy_library(bench, project):
    project.estimate(traces=rows(20, 80))
    script = """
import sys, truerate
truerate.Project().status(), truerate.Project().report()
print({"numpy", "scipy", "pyarrow", "prefect", "litellm"} & sys.modules.keys())
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=bench.root, text=True)
    assert loaded.strip() == "set()"


def test_a_monitor_records_a_mistake_in_the_settings_as_an_alert(daily):
    path = daily.bench.root / "truerate.toml"
    sound = path.read_text()
    path.write_text(f"{sound}\n[oops")
    with pytest.raises(BadInput, match=r"truerate\.toml"):
        truerate.Project(daily.bench.root).monitor()
    path.write_text(sound)
    assert len(daily.bench.sql("SELECT * FROM alerts")) == 1
