import json
from datetime import timedelta
from itertools import count

import httpx
import pytest

import truerate

from support.platform_replies import LONG_NOTE
from support.platform_servers import free_port
from support.platform_traffic import FIRST_DAY

WRONG_KEY = "wrong-key-that-must-not-show"
# What each client asks for when it wants steps or scores, and not the project's name.
PAGES = ("observations", "scores", "query", "feedback", "search", "traces", "spans")


def stored(bench):
    return dict(bench.sql("SELECT trace_id, content FROM traces"))


def is_page(request):
    return request.url.path.endswith(PAGES)


def failed_import(bench, address, code):
    ran = bench.cli("import", address, "--label", "correct")
    assert ran.code == code, ran.out + ran.err
    assert stored(bench) == {}
    assert WRONG_KEY not in ran.out + ran.err
    return " ".join(ran.err.split())


def test_import_reads_every_trace_whole_with_its_label_and_only_reads(live, bench):
    bench.ok("import", live.address, "--label", "correct")

    found = stored(bench)
    assert found.keys() == {one.id for one in live.traces}
    for one in live.traces:
        assert all(text in found[one.id] for text in (one.question, one.answer, "in a van"))
    assert dict(bench.sql("SELECT trace_id, label FROM current_labels")) == {
        one.id: one.label for one in live.traces if one.label
    }
    posts = {one.url.path for one in live.server.requests if one.method != "GET"}
    assert all(path.endswith(("/search", "/query")) for path in posts)

    bench.ok("import", live.address, "--label", "correct")
    assert stored(bench) == found
    assert bench.sql("SELECT count(*) FROM labels") == [(100,)]


def test_a_judges_scores_are_fields_and_never_labels(live, bench):
    truerate.Project(bench.root).import_traces(live.address)

    fields = {
        key: json.loads(text) for key, text in bench.sql("SELECT trace_id, fields FROM traces")
    }
    assert {key: one["scores"]["grounded"] for key, one in fields.items()} == {
        one.id: one.score for one in live.traces
    }
    if live.scheme == "langfuse":
        assert {one["metadata"]["note"] for one in fields.values()} == {LONG_NOTE}
    assert bench.cli("import", live.address, "--label", "grounded").code == 2


def test_a_period_holds_the_whole_traces_that_began_in_it(live, bench):
    since, until = (FIRST_DAY + timedelta(days=days) for days in (1, 2))
    bench.ok("import", f"{live.address}?since={since.date()}&until={until.date()}")

    found = stored(bench)
    assert found.keys() == {one.id for one in live.traces if since <= one.time < until}
    assert all("in a van" in text for text in found.values())


def test_a_sample_is_drawn_from_all_the_traces(live, bench):
    bench.ok("import", live.address, "--sample", 50)

    found = stored(bench)
    assert len(found) == 50
    assert len({one.time.date() for one in live.traces if one.id in found}) == 5


def test_a_rate_limit_is_waited_out(live, bench):
    pages = count(1)
    slow_down = httpx.Response(429, headers={"Retry-After": "1"}, json={})
    live.server.interrupt = lambda one: (
        slow_down if is_page(one) and next(pages) in (2, 5) else None
    )

    bench.ok("import", live.address, "--label", "correct")

    assert next(pages) > 5
    assert len(stored(bench)) == 250
    assert bench.sql("SELECT count(*) FROM labels") == [(100,)]


def test_a_failure_half_way_stores_nothing(live, bench, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    pages = count(1)
    broken = httpx.Response(500, headers={"Retry-After": "0.01"}, text=WRONG_KEY)
    live.server.interrupt = lambda one: broken if is_page(one) and next(pages) > 3 else None

    assert "Nothing was stored" in failed_import(bench, live.address, 4)


def test_a_wrong_key_names_its_variable_and_is_not_shown(live, bench, monkeypatch):
    monkeypatch.setenv(live.key_variable, WRONG_KEY)
    if live.scheme == "mlflow":  # It leaves keys to a proxy in front of it.
        live.server.interrupt = lambda one: httpx.Response(401, text=one.headers["authorization"])

    said = failed_import(bench, live.address, 2)

    assert "refused the key" in said
    assert live.key_variable in said


def test_a_wrong_project_is_named(live, bench):
    assert "'suport' that this key can read" in failed_import(bench, f"{live.scheme}://suport", 2)


def test_a_server_that_is_down_is_named_without_its_password(live, bench, monkeypatch):
    place = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv(live.server_variable, f"http://lead:{WRONG_KEY}@{place}")

    said = failed_import(bench, live.address, 4)

    assert f"at http://{place}" in said
    assert live.server_variable in said


@pytest.mark.parametrize("status", [200, 404])
def test_a_server_of_another_kind_is_a_wrong_address(live, bench, status):
    live.server.interrupt = lambda request: httpx.Response(status, html="<p>Sign in</p>")

    assert f"{live.server_variable} is the server's own" in failed_import(bench, live.address, 2)


def test_check_measures_a_recorded_judge_with_no_project(live):
    found = truerate.check(live.address, label="correct", verdict="scores.grounded", fail_below=0.5)

    for label, number in (("fail", found.catches), ("pass", found.agrees)):
        right = [one.flagged == one.fails for one in live.traces if one.label == label]
        assert (number.count, number.total) == (sum(right), len(right))
