import pytest

from truerate.errors import BadInput
from truerate.traces import Condition, NotComparable

ROW = {
    "system": "gpt-4 turbo",
    "tier": "1.0",
    "release": "1.10",
    "score": 0.5,
    "zip": "007",
    "paid": "TRUE",
    "tags": ["billing", "urgent"],
    "printed": "['billing', 'urgent']",
    "Session Kind": "it's new",
    "topic": "terms and conditions",
    "at": "2026-03-02T10:00:00+02:00",
    "blank": " ",
}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("system=gpt-4 turbo", True),
        ("system == 'gpt-4'", False),
        ("system != gpt-4", True),
        ("system contains GPT", True),
        ("system not contains GPT", False),
        ("tier = 1", True),
        ("release = 1.1", False),
        ("release = 1.10", True),
        ("score = .50", True),
        ("zip = 7", False),
        ("paid = true", True),
        ("tags = urgent", True),
        ("tags != urgent", False),
        ("printed in (urgent, late)", True),
        ("tier NOT IN [2, '3']", True),
        ("Session Kind = it's new", True),
        ("\"Session Kind\" = 'it''s new'", True),
        ("topic = 'terms and conditions' AND tier<2", True),
        ("score < 0.5", False),
        ("score <= 0.5", True),
        ("at >= 2026-03-02 and at < 2026-03-02T08:00:01", True),
        ("at > 2026-03-02 09:00", False),
        ("blank = '' and missing = \"\"", True),
        ("missing != prod", True),
        ("missing > 3", False),
        ("tier = 2 and score = 9 or paid = true", True),
        ("paid = true and score = 9 or tier = 2", False),
        ("'or' in ('and', 'null') or 'a=b' = 'null' or 'not in' contains ' x'", False),
        ("system = __import__('os')", False),
    ],
)
def test_a_condition_means_what_it_says(text, holds):
    condition = Condition.parse(text)
    assert condition.holds_for(ROW.get) is holds
    assert Condition.parse(condition.text) == condition


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a field"),
        ("system", "a field"),
        ("system =", "one value"),
        ("system = a, tier = 2", "one value"),
        ("system = a && tier = 2", "one value"),
        ("system = 'a", "one value"),
        ("system = 'a' tier = 2", "one value"),
        ("topic = terms and conditions", "a field"),
        ("system = a and", "a field"),
        ("(system = a or tier = 2)", "a field"),
        ("tier in (1, 2", "a list"),
        ("tier = null", "missing or blank"),
        ("tier < high", "a number or a date"),
        ("a = b or " * 3000, "at most"),
    ],
)
def test_a_condition_that_could_be_misread_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        Condition.parse(text)


@pytest.mark.parametrize(("text", "value"), [("x < 1", "1,250"), ("x < 2026-03-01", "01/02/2026")])
def test_a_value_that_cannot_be_compared_is_neither_in_nor_out(text, value):
    with pytest.raises(NotComparable):
        Condition.parse(text).holds_for({"x": value}.get)
