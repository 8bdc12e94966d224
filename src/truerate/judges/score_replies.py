"""Asking a model for a score, and reading it. When in doubt it reads none."""

import re

from truerate.errors import BadInput
from truerate.judges.replies import Reading, _critique, is_quoted, own_parts
from truerate.values import CutOff, as_score

_KEYS = ("score", "rating", "grade", "result", "verdict")
_KEY, _MARK = "|".join(_KEYS), r"[*_`\"'# \t]"
# A number counts only where its clause ends, so not in "1-5", "3 or 4" or "2 errors".
_STATED = re.compile(
    rf"(?:\A{_MARK}*+(?=[^\s]++(?: ?(?:/|out of) ?\d++)?{_MARK}*+$)"
    rf"|\b(?:{_KEY}){_MARK}*+(?:[:=]|is\b:?){_MARK}*+\[*|<(?:{_KEY})>\s*+|\[\[)"
    rf"(-?(?:\d++(?:\.\d++)?+|\.\d++))(?: ?(?:/|out of) ?\d++|%)?"
    rf"(?={_MARK}*+(?:$|[.,](?!\d)|[;!<(\]]))",
    re.IGNORECASE | re.MULTILINE,
)


def read_score(reply: str, shown: str, cut_off: CutOff) -> tuple[Reading, float | None]:
    """`shown` is the trace as it was sent: a score copied from it is not the judge's."""
    prose, objects = own_parts(reply, shown)
    in_objects = {as_score(item) for value in objects for item in value.values_of(*_KEYS)}
    in_prose = [found for found in _STATED.finditer(prose) if not is_quoted(found, shown)]
    scores = (in_objects | {as_score(found[1]) for found in in_prose}) - {None}
    critique = next(filter(None, map(_critique, objects)), prose or None)
    if len(scores) != 1 or (score := scores.pop()) is None:
        return Reading(critique=critique), None
    return Reading(cut_off.verdict(score), critique), score


def asking_for_score(starter: str, cut_off: CutOff) -> str:
    """The starter prompt, on the usual scale that holds the cut-off."""
    scales = ((0, 1), (1, 5), (0, 10), (0, 100))
    scale = next(((low, high) for low, high in scales if low <= cut_off.value <= high), None)
    if scale is None:
        raise BadInput(
            f"No usual scale holds {cut_off}. Give a prompt that has one, with --prompt."
        )
    fails, passes = scale if cut_off.fails_below else reversed(scale)
    return (
        starter.replace("- Fail: it", f"- Score {fails}: it surely")
        .replace("- Pass: it", f"- Score {passes}: it surely")
        .replace(
            "still passes.", "still gets this score.\n- A score in between: you are less sure."
        )
        .replace('"result": "<Pass or Fail>"', f'"score": <from {scale[0]} to {scale[1]}>')
    )
