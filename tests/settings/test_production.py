from datetime import timedelta

import pytest
from pydantic import ValidationError

from truerate.settings import MonitorSettings, Settings


def test_lengths_of_time_are_written_as_people_say_them():
    monitor = MonitorSettings(source="logs", window="6h", delay="15m")
    assert (monitor.window, monitor.delay) == (timedelta(hours=6), timedelta(minutes=15))


@pytest.mark.parametrize(
    "monitor, cause",
    [
        ({"source": None}, "either source"),
        ({"command": "export"}, "not both"),
        ({"source": None, "command": "export 'open"}, "No closing quotation"),
        ({"schedule": "daily"}, "five cron fields"),
        ({"schedule": "0 25 * * *"}, "bad hour"),
        ({"timezone": "Mars/Olympus"}, "not a time zone"),
        ({"window": 24}, "such as 15m"),
        ({"window": "0h"}, "greater than"),
        ({"limit": 10}, "0.1 for 10%"),
        ({"judges": ["tone"]}, r"no \[judges.tone\]"),
        ({"limits": {"tone": 0.1}}, r"no \[judges.tone\]"),
    ],
)
def test_a_mistaken_monitor_is_refused_with_its_cause(monitor, cause):
    with pytest.raises(ValidationError, match=cause):
        Settings.model_validate({"monitors": {"daily": {"source": "logs", **monitor}}})
