from datetime import datetime, timedelta
from xml.etree import ElementTree

import pytest

from truerate.reports import RatePoint, agreement_by_round, rate_over_time
from truerate.stats import share

START = datetime(2026, 3, 1)


def words(svg):
    return {text.strip() for text in ElementTree.fromstring(svg).itertext()}


@pytest.mark.parametrize("days", [0, 1, 400])
def test_the_rate_is_drawn_with_its_range_limit_alerts_and_audits(days):
    points = [RatePoint(START + timedelta(day), 0.05, 0.01, 0.1, 0.12) for day in range(days)]
    svg = rate_over_time(points, limit=0.1, alerts=[START], audits=[RatePoint(START, 0.1, 0, 0.2)])
    assert words(svg) >= {"True failure rate", "95% range", "Limit", "Alert", "Audit"}


def test_a_name_on_the_axis_stays_text():
    name = "<script>$x_1$"
    assert name in words(agreement_by_round([(name, share(20, 25), share(45, 50))]))
