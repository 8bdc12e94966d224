"""The pages' addresses, and the page on which each next step is taken."""

import json
from dataclasses import dataclass
from urllib.parse import urlencode

from truerate.steps import Step

_JUDGE_PAGES = {
    "tune": ("Tune the judge", "tune"),
    "run": ("Tune the judge", "tune"),
    "disagreements": ("Read the disagreements", "disagreements"),
    "final": ("Go to the final test", "final"),
    "audit": ("Go to the audit", "production#audit"),
    "estimate": ("Estimate the rate", "production"),
    "compare": ("Change the model", "tune#editor"),
    "suggest": ("Edit the judge", "tune#editor"),
}
# Steps that need no form: /step says what one does, and takes it as it stands.
ONE_CLICK = {
    "audit": ("Draw the audit", "It draws traces for people to label. It may call the judge."),
    "backfill": ("Fill in the windows", "It calls the judge on a sample of each missing window."),
    "difference": (
        "Measure the difference",
        "It uses judged traces, and may draw some to label.",
    ),
    "examples": ("Update the examples", "Other examples make a new version of the judge."),
    "monitor": ("Run the monitor now", "It calls the judge on each window that is due."),
    "plan": ("Plan the labels", "It works out how many labels a narrower range takes."),
    "suggest": ("Draft a prompt", "A model drafts and scores a prompt. Accepting it saves it."),
}
_IN_AUDIT_FORM = {"labels", "traces", "sample", "estimate"}
# A person must choose these, so an address never carries them.
_CHOSEN = {"traces", "model", "api_base"}


@dataclass(frozen=True)
class Button:
    text: str
    link: str


def link(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


def judge_page(judge: str, name: str, /, **query: object) -> str:
    return link(f"/judges/{judge}/{name}", **query)


def is_one_click(step: Step) -> bool:
    return step.action in ONE_CLICK and _CHOSEN.isdisjoint(step.arguments)


def button(step: Step) -> Button | None:
    """None for a step that only the command line can take."""
    match step.action, step.arguments:
        case "status", _:
            text, to = "See the overview", "/"
        case "import_traces", _:
            text, to = "Add traces", "/import"
        case "label", {"queue": ("recheck" | "conflicts" | "audit") as tab}:
            text, to = "Open the queue", link("/label", tab=tab, mode=step.arguments.get("mode"))
        case "label", arguments if set(arguments) <= {"mode"}:
            text, to = "Label traces", link("/label", **arguments)
        case "fresh", arguments:
            text, to = "Start a fresh test", link("/label", tab="reserve", **arguments)
        case "init", _:
            text, to = "Add a judge", "/start"
        case "paste", _:
            text, to = "Give the answers", "/run"
        case "audit", {"judge": str(judge), **more} if set(more) <= _IN_AUDIT_FORM:
            to = judge_page(judge, "production", estimate=more.get("estimate")) + "#audit"
            text = _JUDGE_PAGES["audit"][0]
        case "audit", {"any": True, **more} if not more:
            text, to = "See the result", "/"
        case "tune", {"judge": str(judge), "restore": True}:
            text, to = "See what changed", judge_page(judge, "final#changes")
        case action, arguments if is_one_click(step):
            given = json.dumps(dict(arguments), separators=(",", ":"))
            text, to = ONE_CLICK[action][0], link("/step", action=action, arguments=given)
        case "difference", {"judge": str(judge), **more}:
            asked = {name: one for name, one in more.items() if name != "traces" and one != "FIELD"}
            text, to = "Compare them", judge_page(judge, "difference", **asked) + "#ask"
        case action, {"judge": str(judge), **more} if action in _JUDGE_PAGES:
            text, page = _JUDGE_PAGES[action]
            asked = {name: 1 for name in ("test", "below_minimum") if more.get(name)}
            to = judge_page(judge, page, **asked)
        case _:
            return None
    return Button(step.purpose[0].upper() + step.purpose[1:] if step.purpose else text, to)
