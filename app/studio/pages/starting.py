"""Starting a project from an empty folder, or adding a failure mode or a judge to one.

A judge that runs a command or a function is not offered. A link to the studio, which may be open to
a network, must never be a way to run code on its machine.
"""

import math
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, ConfigDict

from truerate.app.api import init
from truerate.app.api.calls import shown_by
from truerate.app.api.starting import faults_of_new_judge
from truerate.app.api.wording import Watcher
from truerate.app.studio.guard import is_at_this_machine
from truerate.app.studio.links import judge_page
from truerate.app.studio.rendering import go_to, page
from truerate.app.studio.workspace import Visit, Visiting
from truerate.errors import BadInput

router = APIRouter()
_one_at_a_time = Lock()


class StartForm(BaseModel):
    """All text, so that whatever was typed can be shown again."""

    model_config = ConfigDict(str_strip_whitespace=True)

    known_mode: str = ""
    mode: str = ""
    definition: str = ""
    judge: str = ""
    kind: Literal["model", "recorded"] = "model"
    model: str = ""
    api_base: str = ""
    prompt: str = ""
    verdict_field: str = ""
    fails: Literal["words", "below", "above"] = "words"
    fail_word: str = ""
    pass_word: str = ""
    cut_off: str = ""
    explanation_field: str = ""
    model_version: str = "1"

    def options(self) -> dict[str, Any]:
        """For `init`, from the boxes that the chosen kind shows."""
        boxes = ["model", "api_base"]
        if self.kind == "recorded":
            boxes = ["verdict_field", "explanation_field", "model_version"]
        given: dict[str, Any] = {name: getattr(self, name) or None for name in boxes}
        if self.kind == "recorded" and self.fails == "words":
            given |= {"fail_word": _items(self.fail_word), "pass_word": _items(self.pass_word)}
        elif self.kind == "recorded":
            given[f"fail_{self.fails}"] = self._number()
        return given | {
            "mode": self.known_mode or _as_id(self.mode),
            "definition": None if self.known_mode else self.definition.replace("\r\n", "\n"),
            "judge": _as_id(self.judge) or None,
        }

    def unfilled(self) -> dict[str, str]:
        is_new, is_recorded = not self.known_mode, self.kind == "recorded"
        needed = {
            "mode": (is_new, "Give the failure mode a name."),
            "definition": (is_new, "Say what counts as this failure."),
            "model": (not is_recorded, "Name the model that judges."),
            "verdict_field": (is_recorded, "Name the field that holds the verdict or the score."),
            "model_version": (is_recorded, "Give this version of the judge any name, such as 1."),
        }
        faults = {box: say for box, (is_needed, say) in needed.items() if is_needed}
        faults = {box: say for box, say in faults.items() if not getattr(self, box)}
        if is_recorded and self.fails != "words" and self._number() is None:
            faults["cut_off"] = "The cut-off is a number, such as 0.5."
        return faults

    def _number(self) -> float | None:
        with suppress(ValueError):
            return number if math.isfinite(number := float(self.cut_off)) else None
        return None


@router.get("/start")
def start_page(visit: Visiting) -> Response:
    return _form_page(visit, StartForm(), {})


@router.post("/start")
def start(visit: Visiting, form: Annotated[StartForm, Form()]) -> Response:
    root, options = visit.workspace.root, form.options()
    with _one_at_a_time:
        faults = faults_of_new_judge(root, options) | form.unfilled()
        if options.get("api_base") and not is_at_this_machine(visit.request):
            faults["model"] = "A model's address can be set only at the studio's own machine."
        faults = faults or _add(root, form, options)
    if faults:
        return _form_page(visit, form, faults)
    judge = options["judge"] or options["mode"]
    visit.workspace.notify(f"Added the judge {judge}.")
    return go_to(judge_page(judge, "tune") if visit.project.count_traces() else "/import")


def _add(root: Path, form: StartForm, options: dict[str, Any]) -> dict[str, str]:
    """Gives any fault that only `init` itself can find."""
    with TemporaryDirectory() as folder, shown_by(Watcher()):
        prompt = Path(folder, "prompt") if form.kind == "model" and form.prompt else None
        if prompt:
            prompt.write_text(form.prompt.replace("\r\n", "\n") + "\n", encoding="utf-8")
        try:
            init(root, prompt=prompt, **options)
        except BadInput as error:
            said = error.message.replace(str(prompt), "The prompt") if prompt else error.message
            # The remedies are options and settings that this page does not have.
            cause = re.split(r"(?<=\.) (?=[^.]*(?:--[a-z]|truerate\.toml))", said)[0]
            cause += " Use {{trace}}, or {{input}} and {{output}}." * ("nothing fills" in cause)
            is_of_prompt = prompt and str(prompt) in error.message
            return {"prompt" if is_of_prompt else "judge": cause.replace(f"{root}/", "")}
    return {}


def _form_page(visit: Visit, form: StartForm, faults: dict[str, str]) -> Response:
    is_local = is_at_this_machine(visit.request)
    return page(visit, "start.html", form=form, faults=faults, is_local=is_local)


def _as_id(name: str) -> str:
    return "-".join(name.split())


def _items(text: str) -> list[str]:
    return [one.strip() for one in text.split(",") if one.strip()]
