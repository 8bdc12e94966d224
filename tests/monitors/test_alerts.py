from support.monitoring import day, webhook


def test_a_rise_and_a_limit_each_alert_once_an_episode(daily, bench):
    daily.set(limit=0.1, labels=0)
    days = [(2, 38), (3, 37), (32, 8), (31, 9), (2, 38), (1, 39), (2, 38), (2, 38), (33, 7)]
    with webhook() as hook:
        alerts = [daily.live(number, *counts) for number, counts in enumerate(days)]
        assert daily.run(8).alerts == []
    both = ["over_limit", "rate_rose"]
    assert alerts == [[], [], both, [], [], [], [], [], both]
    assert len(hook.texts) == 4
    assert "flagged 32 of 40 traces (80.0%) in the last window, against 6.2%" in hook.texts[1]
    open_now = "SELECT ended_at IS NULL, count(webhook_sent_at) FROM alerts GROUP BY 1 ORDER BY 1"
    assert bench.sql(open_now) == [(False, 2), (True, 2)]


def test_windows_that_overlap_are_not_new_evidence(daily):
    daily.set(window="7d", limit=0.1)
    daily.log(0, 16, 24)
    assert [daily.run(number).alerts for number in range(5)] == [[]] * 5


def test_no_verdicts_alert_once_and_a_failed_webhook_is_tried_again(daily, bench):
    bench.replies = {f"day{d}-pass-{n}": "Hmm." for d in (0, 1) for n in range(5)}
    with webhook() as hook:
        hook.status = 500
        assert daily.live(0, 2, 18) == ["no_verdicts_rose"]
        assert "it answered 500" in daily.notes[-1]
        assert "secret-path" not in "".join(daily.notes)
        hook.status = 200
        assert daily.live(1, 2, 18) == []
    (text,) = hook.texts
    assert "no verdict on 5 of the last 20" in text
    assert bench.sql("SELECT DISTINCT state, rate FROM windows") == [("too_many_no_verdicts", None)]


def test_drift_is_checked_past_the_cache_once_a_day_on_tuning_traces(daily, bench):
    daily.run(0)  # Its logs are empty, which is an alert of its own.
    daily.set(drift_traces=24)
    bench.server.requests.clear()
    assert daily.run(0).alerts == daily.run(0).alerts == []
    assert len(bench.judged_ids) == 4 * 24
    checked = set(bench.judged_ids)
    assert checked <= set(bench.within("tuning"))

    bench.wrong = set(sorted(checked)[:1])
    assert daily.run(1).alerts == []
    bench.wrong = set(bench.within("tuning", "fail"))
    (alert,) = daily.run(2).alerts
    assert alert.kind == "judge_drifted"
    assert daily.run(3).alerts == []
    assert set(bench.judged_ids) == checked


def test_drift_since_tuning_shows_on_the_first_day(daily, bench):
    daily.log(0, 1, 1)
    daily.set(drift_traces=24)
    bench.wrong = set(bench.within("tuning", "fail"))
    assert [alert.kind for alert in daily.run(0).alerts] == ["judge_drifted"]


def test_after_an_audit_shows_drift_the_limit_is_judged_by_the_audit(daily, bench):
    # The judge now flags half of all good traces, which its final test would read as failures.
    bench.wrong = {f"day{d}-pass-{n}" for d in range(3) for n in range(70)}
    daily.live(0, 20, 140)
    bench.ok("audit", "--labels", 120)
    bench.label([row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")], picked="audit")
    assert bench.ok("audit")["drift"] == "drifted"
    daily.set(limit=0.25)
    assert daily.live(1, 20, 140) == []
    assert bench.sql("SELECT basis, rate < 0.2 FROM windows ORDER BY window_end") == [
        ("own_audit", True),
        ("recent_audits", True),
    ]
    assert bench.ok("difference")["basis"] == "recent_audits"
    assert "over_limit" in daily.live(2, 60, 0)


def test_copies_of_one_trace_that_flips_are_no_drift(daily, bench):
    original = bench.within("tuning", "fail")[0]
    copies = [f"copy-fail-{number}" for number in range(15)]
    bench.add_traces(copies, same_as=lambda _: original)
    bench.label(copies)
    daily.log(0, 1, 1)
    daily.set(drift_traces=200)
    assert daily.run(0).alerts == []
    bench.wrong = {original}
    assert daily.run(1).alerts == []


def test_a_rate_that_stays_over_its_limit_unproved_is_in_doubt_once(daily, bench):
    daily.set(limit=0.05)
    alerts = [daily.live(number, 30, 130) for number in range(5)]
    assert alerts == [[], [], ["limit_in_doubt"], [], []]
    assert "over_limit" in daily.live(5, 80, 20)
    assert bench.sql("SELECT ended_at NOTNULL FROM alerts WHERE kind = 'limit_in_doubt'") == [
        (True,)
    ]


def test_an_alert_names_the_day_on_which_the_change_began(daily):
    for number in range(9):
        daily.log(number, *((2, 38) if number < 6 else (19, 21)))
    daily.run(0)
    (alert,) = daily.run(8).alerts
    assert alert.began_at == day(6)
    assert "most likely since 2026-03-07 00:00 UTC" in alert.message
    assert "57 of 120 traces" in alert.message
