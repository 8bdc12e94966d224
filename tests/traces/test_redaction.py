import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truerate.errors import BadInput
from truerate.traces import Redactor, redaction

EMAIL = r"[\w.+-]+@[\w-]+\.[\w.]+"


def test_a_long_hex_string_is_redacted_around_and_not_cut_off():
    blob = "0123456789abcdef" * 12_500
    assert Redactor([EMAIL]).text(f"{blob} josé@example.com") == f"{blob} [redacted]"


@given(text=st.text("aé1.@- ", max_size=30))
@pytest.mark.parametrize("pattern", [EMAIL, r"\w+1", r"[a1]+?@|-", r"\d+(?<!a1)\.", r"[^@]+?1\b"])
def test_patterns_match_what_pythons_own_engine_does(pattern, text):
    assert Redactor([pattern]).text(text) == re.sub(pattern, "[redacted]", text)


def test_a_pattern_that_would_never_finish_is_cut_off(monkeypatch):
    monkeypatch.setattr(redaction, "_SECONDS", 0.05)
    with pytest.raises(BadInput, match="pattern 2 of `redact`"):
        Redactor([EMAIL, r"(a|aa)+$"]).text("a" * 200 + "b")
