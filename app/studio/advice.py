"""The library's messages in a page's terms: boxes for options, and buttons for commands."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from truerate.errors import BadInput

# An option of the command line, or a form's field -> the label of its box.
BOXES = {
    "id": "The trace's id",
    "input": "The question or the messages",
    "output": "The product's answer",
    "context": "Retrieved documents",
    "group": "What must stay in one split",
    "time": "When it happened",
    "label": "The labels",
    "mode": "Failure mode",
    "fail_value": "Fail",
    "pass_value": "Pass",
    "label_fail_below": "Under a cut-off",
    "label_fail_above": "Over a cut-off",
    "why": "Column with the reason",
    "reviewer_field": "Column that says who gave each label",
    "dates": "A date such as 01/02/2026",
    "accept": "Keep as text",
    "reread": "Take the new reading",
    "reviewer": "Who gave them",
    "labels_only": "Take only the labels",
    "skip_bad": "Skip broken rows",
    "size": "Traces to judge",
    "sample": "Traces to judge",
    "max_cost": "Stop at this cost",
    "labels": "Traces to label",
    "below_minimum": "Test it even so",
    "cut_off": "Cut-off",
    "monitor": "Monitor",
    "field": "Field",
    "before": "Before",
    "after": "After",
    "pair_on": "Pair on",
    "by": "Slice by",
    "where": "Only where",
}
_RESTART = "The studio reads its environment once, when it starts. So stop it, "
_PHRASES = {
    r"Set the provider's key in the environment (\(.*?\)), then run it again": (
        rf"{_RESTART}set the provider's key in its terminal \1, and start it again"
    ),
    r"(or unset the address to work without it\.) Then run the command again": (
        rf"\1 {_RESTART}make any change in its terminal, and start it again"
    ),
    r"(Stopped at .*?\. Replies so far are kept): run it again to carry on": (
        r"\1. Carrying on may spend as much again"
    ),
    r" `--below-minimum` spends the test even so\.": "",
    r"To show one, set inputs = .*?\[judges\.ID\]": "The Tune page can show one to a judge",
    r"Say which with --dates day-first or --dates month-first": "Say which with --dates",
    r" \(in truerate\.toml, `\w+` under \[fields\]\)": "",
    r"Name it with --input and --output \(or, for labels, --mode and --label\)": (
        "Pick --input and --output, or a column under --label"
    ),
    r"No labels were read\. To read them, add --label with one of": "Not read as labels",
    r"name the fields that tell them apart, as in --id [\w,]+(?: or --id [\w,]+)?": (
        "pick them under “Where ids repeat”"
    ),
    r"tested with --below-minimum": "tested despite tuning",
    r"Set fail_\w+ = (\S+) in truerate\.toml and tune again, which": r"Moving the cut-off to \1",
    r"Limit the number of calls instead": "Leave that box empty, and judge fewer traces instead",
    r"and api_base in truerate\.toml": "and its address on the Tune page",
    r"Check verdict_field in truerate\.toml": "Check the field's name on the Tune page",
    r"^(.*)truerate\.toml: judges\.\S+\.prompt: there is no file \1(.*)": (
        r"The judge's prompt is missing: there is no file \2 Its Tune page can write it again."
    ),
    r"Name it with `input` and `output` under \[fields\] in truerate\.toml": (
        "Name its columns as in the files that you added, or “input” and “output”"
    ),
    r" \(--rate gives your own guess\)": "",
    r"\brun (?:the (?:same )?command|it|this) again": "try again",
    r"\bRun (?:the (?:same )?command|it|this) again": "Try again",
}
# The API words an option as `name` where no front end watches. In quotes it is a person's text.
_OPTION = re.compile(
    r"(?<!\w)'[^'\n]*'(?!\w)|`(?P<name>[a-z_]+)`(?! (?:column|under|and `\w+` under))"
    r"|(?<![^\s(])`?--(?P<flag>[a-z]+(?:-[a-z]+)*)`?(?: (?:[A-Z]+\.\.)?[A-Z]+\b(?!\.\w))?"
)
_CAUSES = {
    "missing": "is empty. Fill it in",
    "int_parsing": "must be a whole number",
    "int_from_float": "must be a whole number",
    "float_parsing": "must be a number",
    "finite_number": "must be a number",
    "greater_than_equal": "must be {ge:,g} or more",
    "greater_than": "must be over {gt:,g}",
    "less_than_equal": "must be {le:,} or less",
    "enum": "must be {expected}",
    "literal_error": "must be {expected}",
}


def on_a_page(text: str) -> str:
    """
    >>> on_a_page("--max-cost must be 0 or more. Mend it, then run the command again.")
    '“Stop at this cost” must be 0 or more. Mend it, then try again.'
    """
    for phrase, words in _PHRASES.items():
        text = re.sub(phrase, words, text)
    return _OPTION.sub(_box, text)


def invalid_request(problems: Sequence[Mapping[str, Any]]) -> BadInput:
    """For a form or an address that its page could not read."""
    return BadInput(" ".join(map(_problem, problems)))


def _box(found: re.Match[str]) -> str:
    name = (found["flag"] or found["name"] or "").replace("-", "_")
    if name in BOXES:
        return f"“{BOXES[name]}”"
    if found["flag"] or "_" in name:
        return f"the command line's “{name.replace('_', ' ')}” option"
    return found[0]


def _problem(problem: Mapping[str, Any]) -> str:
    place, name = problem["loc"][0], str(problem["loc"][-1])
    cause = _CAUSES.get(problem["type"], "cannot be read").format(**problem.get("ctx", {}))
    if place == "body":
        return f"“{BOXES.get(name, name.replace('_', ' ').capitalize())}” {cause}."
    return f"This address is wrong: its “{name}” {cause.partition('. ')[0]}."
