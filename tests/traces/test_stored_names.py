"""Ids and hashes that projects have stored. No change of JSON library may alter them."""

from datetime import UTC, datetime

import pytest

from truerate.traces import ReadOptions, draw_sample, read_source, staged_traces
from truerate.values import digest

ROWS = r"""
{"input": "Où est mon colis ? 📦\u2028", "output": "Ici.\u007f", "time": "2026-01-02T03:04:05Z"}
{"input": "Sum?", "output": {"b": 1e16, "a": [1.0, -0.0, 1e-7, 0.1, 18446744073709551615]}}
{"input": "Sum?", "output": {"past_64_bits": 123456789012345678901234567890}}
{"id": 123456789012345678901234567890, "input": "Half \ud83d", "output": "a", "cost": NaN}
{"id": 7.0, "input": "q", "output": "first", "output": "last"}
"""


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(ROWS.lstrip(), encoding="utf-8")
    return str(path)


def test_a_digest_never_changes():
    time = datetime(2026, 1, 2, 3, 4, 5, 6)
    parts = ("é\n", {"b": 1e16, "a": 1e-7}, None, True, 2**63, time, time.replace(tzinfo=UTC))
    assert digest(*parts) == "7effca5ce9b330eda4f0cb23"


def test_ids_and_content_hashes_never_change(source, tmp_path):
    staged = read_source(source, ReadOptions(), scratch=tmp_path)
    assert {trace.id: trace.content_hash for trace in staged_traces(staged.path)} == {
        "t-1956ae5e2c5e0566": "3d6b1855492cf2a2db29eca9",
        "t-7696d14d12940cfd": "50ba667fe09f204e2159aff1",
        "t-8b79a3566eafd356": "a92d8d62f3ec2b5a76c754e8",
        "123456789012345678901234567890": "0aa082b648387f8a1d481095",
        "7": "1277030e8d768370a84a5273",
    }


def test_a_seed_always_draws_the_same_traces(source, tmp_path):
    drawn = draw_sample(source, ReadOptions(), size=4, seed="s", scratch=tmp_path)
    assert [trace.id for trace in staged_traces(drawn.path)] == [
        "t-1956ae5e2c5e0566",
        "123456789012345678901234567890",
        "t-8b79a3566eafd356",
        "7",
    ]
