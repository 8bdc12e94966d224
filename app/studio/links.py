"""The pages' addresses, and the page on which each next step is taken."""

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
}


@dataclass(frozen=True)
class Button:
    text: str
    link: str


def link(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


def judge_page(judge: str, name: str, /, **query: object) -> str:
    return link(f"/judges/{judge}/{name}", **query)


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
        case action, {"judge": str(judge), **more} if action in _JUDGE_PAGES:
            text, page = _JUDGE_PAGES[action]
            to = judge_page(judge, page, test=1 if more.get("test") else None)
        case _:
            return None
    return Button(step.purpose[0].upper() + step.purpose[1:] if step.purpose else text, to)
