from pathlib import Path

import pytest

from truerate.errors import BadInput
from truerate.settings import parse_settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[fields]\ninputs = []", "fields.inputs: unknown key. It belongs under [judges.ID]"),
        ("redact = []", "redact: unknown key. It belongs under [project]"),
        ("[monitor.daily]", "monitor: unknown key. Did you mean monitors?"),
        ("[project]\nredact = 'a'", "project.redact: write a list in square brackets"),
        ("[fields]\nid = 1", "fields.id: write this as text, in quotes."),
    ],
)
def test_a_mistake_in_the_settings_says_how_to_mend_it(text, message):
    with pytest.raises(BadInput) as error:
        parse_settings(text, Path("truerate.toml"))
    assert message in str(error.value)
