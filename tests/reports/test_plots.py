from datetime import datetime, timedelta
from xml.etree import ElementTree

import pytest

from truerate.reports import agreement_by_round
from truerate.reports.plots import RatePoint, rate_over_time
from truerate.stats import share

from support.plots import AMBER, BLUE, GREEN, RED, Plot

START = datetime(2026, 3, 1)


def day(number, rate):
    return RatePoint(START + timedelta(number), rate, rate - 0.02, rate + 0.04, rate + 0.1)


@pytest.mark.parametrize("rates", [[0.05], [0.05, 0.2, 0.11]])
def test_each_rate_is_drawn_at_its_height_within_its_range(rates):
    plot = Plot(rate_over_time(tuple(day(*one) for one in enumerate(rates))))
    assert plot.markers(BLUE) == rates
    assert plot.ranges(BLUE) == [(round(rate - 0.02, 3), round(rate + 0.04, 3)) for rate in rates]


def test_a_long_history_is_one_line_with_no_markers():
    rates = [0.05, 0.2] * 30
    plot = Plot(rate_over_time(tuple(day(*one) for one in enumerate(rates))))
    assert (plot.lines(BLUE), plot.markers(BLUE)) == ([rates], [])


def test_the_line_breaks_at_a_period_with_no_rate():
    points = (day(0, 0.1), day(1, 0.2), day(3, 0.15), day(4, 0.05))
    plot = Plot(rate_over_time(points, gaps=(START + timedelta(2),)))
    assert plot.lines(BLUE) == [[0.1, 0.2], [0.15, 0.05]]


def test_the_limit_alerts_and_audits_are_marked():
    points = (day(0, 0.1), day(1, 0.2))
    alerts = tuple(point.time for point in points)
    plot = Plot(rate_over_time(points, limit=0.15, alerts=alerts, audits=points[1:]))
    assert plot.lines(AMBER) == [[0.15, 0.15]]
    assert len(plot.markers(RED)) == 2
    assert (plot.markers(GREEN), plot.ranges(GREEN)) == ([0.2], [(0.18, 0.24)])


def test_each_round_has_both_numbers():
    rounds = (("1", share(15, 25), share(45, 50)), ("2", share(20, 25), share(49, 50)))
    plot = Plot(agreement_by_round(rounds))
    assert (plot.markers(BLUE), plot.markers(GREEN)) == ([0.6, 0.8], [0.9, 0.98])


def test_a_name_on_the_axis_stays_text():
    name = "<script>$x_1$"
    svg = agreement_by_round(((name, share(20, 25), share(45, 50)),))
    assert name in {text.strip() for text in ElementTree.fromstring(svg).itertext()}
