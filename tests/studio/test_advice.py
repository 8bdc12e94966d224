import pytest

from truerate.app.studio.advice import advice


@pytest.mark.parametrize(
    ("message", "text", "link"),
    [
        ("It is ready. Run: truerate final tone", "It is ready.", "/judges/tone/final"),
        (
            "Poor. To see why, run: truerate disagreements tone --test",
            "Poor. To see why:",
            "/judges/tone/disagreements?test=1",
        ),
        (
            "Import 3 more, or give them with: truerate label tone",
            "Import 3 more, or give them on the Label page.",
            "/label?mode=tone",
        ),
        (
            "Label 4 new traces with `truerate label tone`, then run: truerate fresh tone",
            "Label 4 new traces on the Label page.",
            "/label?mode=tone",
        ),
        ("Add one with: truerate init", "Add one with: truerate init", None),
        ("Run: truerate tune '../x", "Run: truerate tune '../x", None),
    ],
)
def test_a_command_becomes_a_link_where_it_has_a_page(message, text, link):
    said = advice(message)
    assert "".join(piece.text for piece in said.pieces) == text
    assert (said.action and said.action.link) == link
