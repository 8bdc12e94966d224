from datetime import datetime, timedelta

import numpy as np
import pytest

from truerate.stats import Batch, Demand, Drawn, Tier, draw_window, labels_due, last_weeks

START, HOUR, DAY = datetime(2026, 1, 5), timedelta(hours=1), timedelta(days=1)


def test_an_hourly_monitor_draws_a_weeks_labels_and_each_trace_by_its_chance():
    rng, tiers = np.random.default_rng(0), np.array([[Tier.FLAGGED] * 2 + [Tier.PASSED] * 8])
    hours = [Demand(START + n * HOUR, START + (n + 1) * HOUR, 1 + n % 2) for n in range(168)]
    due = [labels_due(25, one, hours) for one in hours]
    assert (sum(due), due[1]) == pytest.approx((25, 2 * due[0]))
    flagged = []
    for _ in range(1000):
        drawn, chances, _ = draw_window(tiers, due[1], (rng.random(), rng.random()))
        flagged.append(drawn[:2].mean())
    assert np.mean(flagged) == pytest.approx(chances[0], abs=0.015)
    total, carried = 0, (0.3, 0.8)
    for one in due:
        drawn, _, carried = draw_window(tiers, one, carried)
        total += drawn.sum()
    assert 24 <= total <= 26


def days(labelled):
    good, waiting = Drawn(Tier.PASSED, 0.02, may_pass=True), Drawn(Tier.PASSED, 0.02)
    return [
        Batch(START + n * DAY, START + (n + 1) * DAY, 10, {Tier.PASSED: 200}, [one] * 4)
        for n, one in enumerate(good if mark == "x" else waiting for mark in labelled)
    ]


def test_the_period_waits_under_a_week_for_labels_and_then_covers_what_has_none():
    waiting = last_weeks(days("x" * 30 + "." * 6))
    assert (waiting.span, waiting.unlabelled) == ((START + 2 * DAY, START + 30 * DAY), [])
    assert waiting.rate()[2] < 0.03
    missed = last_weeks(days("x" * 10 + "." * 7 + "x" * 11))
    assert missed.unlabelled == [(START + 10 * DAY, START + 17 * DAY)]
    assert 0.25 < missed.rate()[2] < 0.28
