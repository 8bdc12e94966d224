"""Giving labels, and which of them count."""

import pytest

from truerate.settings import edit_settings

from support.projects import ids


def current(bench, trace_id):
    return dict(bench.sql(f"SELECT mode, label FROM current_labels WHERE trace_id = '{trace_id}'"))


def test_a_new_label_replaces_nothing(bench):
    bench.add_traces(["a-fail-0"])
    bench.ok("label", "--trace", "a-fail-0", "--pass", "--reviewer", "first")
    details = ("--why", "Wrong day.", "--close-call", "--reviewer", "first")
    bench.ok("label", "--trace", "a-fail-0", "--fail", *details)
    assert bench.sql(
        "SELECT label, reviewer, reason, close_call, picked, labelled_at IS NOT NULL FROM labels "
        "ORDER BY label_id"
    ) == [
        ("pass", "first", None, False, "by_hand", True),
        ("fail", "first", "Wrong day.", True, "by_hand", True),
    ]
    assert current(bench, "a-fail-0") == {"wrong": "fail"}


def test_a_tie_is_judged_and_joins_the_counts_once_it_is_resolved(bench):
    bench.add(fails=40, passes=40)
    bench.ok("split")
    disputed = bench.within("tuning", "fail")[0]
    bench.label([disputed], "pass", reviewer="second")
    tuned = bench.ok("tune")
    assert (tuned["catches"]["total"], tuned["ties"]) == (17, 1)
    assert disputed in bench.judged_ids
    session = bench.cli("label", "--queue", "conflicts", "--reviewer", "third", stdin="f\n")
    assert "first said fail" in session.err
    tuned = bench.ok("tune")
    assert (tuned["catches"]["total"], tuned["ties"], tuned["relabelled"]) == (18, 0, 0)
    assert tuned["contested"]["catches"] == {"count": 1, "total": 1}


@pytest.mark.parametrize("how", ["queue", "by hand"])
def test_good_overall_keeps_a_fail_in_another_mode_and_the_reason(bench, how):
    bench.add_traces(["a-pass-0"])
    for mode in ("rude", "slow"):
        bench.ok("init", "--mode", mode, "--definition", f"It is {mode}.", *bench.model_flags)
    bench.ok("label", "rude", "--trace", "a-pass-0", "--fail")
    if how == "queue":
        bench.cli("label", "wrong", stdin="g? the date is right\n")
    else:
        said = ("--why", "the date is right", "--close-call")
        bench.ok("label", "--trace", "a-pass-0", "--good-overall", *said)
    assert bench.sql("SELECT mode, label, reason, close_call FROM current_labels ORDER BY 1") == [
        ("rude", "fail", None, False),
        ("slow", "pass", "the date is right", True),
        ("wrong", "pass", "the date is right", True),
    ]


def test_good_overall_passes_only_the_modes_defined_then(bench):
    bench.add_traces(["a-pass-0"])
    bench.ok("init", "--mode", "rude", "--definition", "It is rude.", *bench.model_flags)
    bench.ok("label", "--trace", "a-pass-0", "--good-overall")
    bench.ok("init", "--mode", "slow", "--definition", "It stalls.", *bench.model_flags)
    assert current(bench, "a-pass-0") == {"wrong": "pass", "rude": "pass"}


def test_editing_a_definition_sends_only_implied_labels_to_recheck(bench):
    bench.add(fails=1, passes=1)
    bench.add_traces(["implied-pass-0"])
    bench.ok("label", "--trace", "implied-pass-0", "--good-overall")
    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace("factually", "plainly"))
    status = bench.status()
    assert (status["labels"]["recheck"], status["labels"]["waiting"]["pass"]) == (1, 1)
    assert "--queue recheck" in status["next_step"]
    assert "implied-pass-0" in bench.cli("label", "--queue", "recheck", stdin="g\n").err
    assert bench.status()["labels"]["waiting"]["pass"] == 2


@pytest.mark.parametrize(
    "how", [{"picked": "suspect"}, {"picked": "audit"}, {"verdict_seen": True}]
)
def test_labels_that_follow_from_a_verdict_are_scored_separately_and_never_tested(bench, how):
    bench.add(fails=19, passes=40)
    biased = bench.add("biased", fails=30, passes=0, **how)
    bench.refused("not_ready", "tune")
    bench.add("b", fails=1, passes=0)
    bench.wrong = set(biased[:20])
    tuned = bench.ok("tune")
    assert (tuned["catches"]["count"], tuned["catches"]["total"]) == (9, 9)
    assert (tuned["apart_caught"], tuned["apart_failures"]) == (10, 30)
    assert bench.ok("final", "--yes")["catches"]["total"] == 8
    bench.add("later", fails=10, passes=30, **how)
    assert bench.within("reserve") == []


def test_a_suspect_in_a_test_group_enters_neither_the_test_nor_tuning(bench):
    bench.add(group=lambda one: one)
    bench.ok("split")
    in_test = bench.within("test")[0]
    bench.add("suspect", fails=1, passes=0, group=lambda _: in_test, picked="suspect")
    bench.ok("tune")
    bench.ok("final", "--yes")
    assert "suspect-fail-0" not in bench.judged_ids


def test_a_terminal_session_labels_skips_and_undoes(bench):
    bench.add_traces(ids("a", 0, 4))
    answers = "f? it made up the date\nwhat\ns\nf\nu\np\nq\n"
    ran = bench.cli("label", "--reviewer", "first", "--json", stdin=answers)
    assert ran.json["labels"] == 2
    assert bench.sql(
        "SELECT label, reason, close_call, picked, withdrawn FROM labels ORDER BY label_id"
    ) == [
        ("fail", "it made up the date", True, "random", False),
        ("fail", None, False, "random", True),
        ("pass", None, False, "random", False),
    ]
    assert len(bench.sql("SELECT DISTINCT trace_id FROM labels")) == 2


def test_a_label_for_an_unknown_trace_is_bad_input(bench):
    ran = bench.cli("label", "--trace", "nowhere", "--fail")
    assert ran.code == 2
    assert "'nowhere'" in ran.err


def test_a_typed_reason_is_redacted_before_it_is_stored(bench):
    edit_settings(bench.root / "truerate.toml", {("project",): {"redact": [r"\d{3}-\d{4}"]}})
    bench.add_traces(["a-fail-0"])
    bench.ok("label", "--trace", "a-fail-0", "--fail", "--why", "It gave out 555-0199.")
    assert bench.sql("SELECT reason FROM labels") == [("It gave out [redacted].",)]


def test_a_label_given_after_a_report_showed_its_verdict_is_not_blind(bench):
    bench.validate()
    bench.ok("estimate", "--traces", bench.production(3, 20))
    bench.ok("report", "--html", "--with-text", "--out", bench.root / "page.html")
    bench.add("live", fails=1, passes=0)
    assert bench.sql("SELECT verdict_seen FROM labels WHERE trace_id = 'live-fail-0'") == [(True,)]
