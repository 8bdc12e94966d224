"""Samples of several windows from one reading of a log."""

import json
from datetime import datetime, timedelta

import pytest

from truerate.traces import ReadOptions, draw_windows

START = datetime(2026, 1, 10)


@pytest.mark.parametrize(
    ("time_format", "fields"), [("%Y-%m-%dT%H:%M", {"output": None}), ("%d/%m/%Y %H:%M", {})]
)
def test_broken_lines_count_only_in_their_own_window(tmp_path, time_format, fields):
    lines = []
    for number in range(4000):
        roles = ["user", "assistant", *["user"] * (number % 5 == 0)]
        row = {
            "id": str(number),
            "timestamp": f"{START + timedelta(days=number / 1000):{time_format}}",
            "messages": [{"role": role, "content": f"text {number}"} for role in roles],
        }
        lines.append(json.dumps(row | fields))
    lines[-50:-50] = ['{"id": oops'] * 3
    log = tmp_path / "log.jsonl"
    log.write_text("\n".join([*lines, ""]))
    seeds = {(START + timedelta(day), START + timedelta(day + 1)): str(day) for day in range(4)}
    samples, _ = draw_windows(str(log), ReadOptions(), size=100, seeds=seeds, scratch=tmp_path)
    assert [one.population for one in samples] == [1000] * 4
    assert [one.unreadable for one in samples] == [0, 0, 0, 3]
