"""A pmstack project file, as far as truerate reads it."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from truerate.errors import BadInput
from truerate.files import read_text
from truerate.labels import NewLabel, Picked, Split
from truerate.traces import BadRow, parse_json, read_time
from truerate.values import PassFail

FORMAT = "pmstack.project/1"
_FORMAT_KEY = re.compile(rb'"format"\s*:\s*"pmstack\.project/')
# The key comes first, unless a tool has sorted the keys.
_SEARCHED_BYTES = 4 << 20

Time = Annotated[datetime, BeforeValidator(lambda value: read_time(value) or datetime.min)]


class _Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, defer_build=True, alias_generator=to_camel, coerce_numbers_to_str=True
    )


class Mode(_Part):
    id: str
    kind: Literal["failure", "success", "ignore"]
    name: str | None = None
    definition: str | None = None
    created_at: Time = datetime.min
    definition_updated_at: Time = datetime.min


class Review(_Part):
    verdict: Literal["pass", "fail", "skip"] | None = None
    modes: list[str] | None = None
    note: str | None = None
    good: str | None = None
    at: Time = datetime.min
    reviewed_at: Time = datetime.min


class Splits(_Part):
    assign: dict[str, Split] = Field(default_factory=dict)
    revealed_at: Any = None


class Check(_Part):
    id: str
    type: str
    mode_id: str | None = None
    prompt: str | None = None
    model: str | None = None
    inputs: list[str] | None = None
    run_mode: str | None = None
    test: Any = None


class Experience(_Part):
    user_label: str | None = None
    field_map: dict[str, str | None] | None = None
    # The keys of `metadata` that its judges see.
    filters: list[Any] | None = None


class PmstackProject(_Part):
    format: str
    traces_file: str | None = None
    experience: Experience = Field(default_factory=Experience)
    modes: list[Mode] = Field(default_factory=list)
    reviews: dict[str, Review] = Field(default_factory=dict)
    labels: dict[str, dict[str, PassFail | None]] = Field(default_factory=dict)
    critiques: dict[str, dict[str, str | None]] = Field(default_factory=dict)
    close_calls: dict[str, list[str]] = Field(default_factory=dict)
    splits: dict[str, Splits] = Field(default_factory=dict)
    checks: list[Check] = Field(default_factory=list)

    @property
    def failure_modes(self) -> list[Mode]:
        return [mode for mode in self.modes if mode.kind == "failure"]

    def judges(self, mode: Mode) -> list[Check]:
        return [one for one in self.checks if one.type == "judge" and one.mode_id == mode.id]

    def is_spent(self, mode: Mode) -> bool:
        revealed = self.splits.get(mode.id, Splits()).revealed_at
        return bool(revealed) or any(judge.test is not None for judge in self.judges(mode))

    def labels_of(self, mode: Mode, name: str, reviewer: str) -> Iterator[NewLabel]:
        """A label given outright, else a review that names the mode, else "good overall"."""
        given = self.labels.get(mode.id, {})
        failures = {one.id for one in self.failure_modes}
        close_calls = set(self.close_calls.get(mode.id, ()))
        for trace_id in {**self.reviews, **given}:
            review = self.reviews.get(trace_id, Review())
            reviewed = review.at if review.reviewed_at == datetime.min else review.reviewed_at
            label, implied = given.get(trace_id), False
            found = failures.intersection(review.modes or ()) if review.verdict == "fail" else set()
            if label is None and mode.id in found:
                label = PassFail.FAIL
            elif label is None:
                defined = max(mode.created_at, mode.definition_updated_at)
                if review.verdict != "pass" or reviewed < defined:
                    continue
                label, implied = PassFail.PASS, True
            # A review's note is a reason only if it can be about no other failure.
            note = review.note if label is PassFail.FAIL and found == {mode.id} else None
            note = review.good if label is PassFail.PASS and review.verdict == "pass" else note
            reason = self.critiques.get(mode.id, {}).get(trace_id) or note or ""
            yield NewLabel(
                mode=name,
                trace_id=trace_id,
                label=label,
                reviewer=reviewer,
                picked=Picked.IMPORTED,
                reason=reason.strip() or None,
                close_call=trace_id in close_calls,
                implied=implied,
                from_file=True,
                labelled_at=None if reviewed == datetime.min else reviewed,
            )


def find_pmstack(source: str) -> Path | None:
    """The project file that `source` is, or that this folder holds."""
    given = Path(source).expanduser()
    for path in (given, given / "project.json", given / "pmstack" / "project.json"):
        if path.suffix.lower() == ".json" and path.is_file():
            with path.open("rb") as file:
                if _FORMAT_KEY.search(file.read(_SEARCHED_BYTES)):
                    return path
    return None


def read_pmstack(path: Path) -> PmstackProject:
    try:
        project = PmstackProject.model_validate(parse_json(read_text(path)))
    except BadRow as fault:
        line = f", line {fault.line}" if fault.line else ""
        raise BadInput(f"{path}{line}: {fault}. Mend it, or download it again.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise BadInput(f"{path}: {key}: {problem['msg']}. Mend it, or download it again.") from None
    if project.format != FORMAT:
        raise BadInput(f"{path} is in the format {project.format}, and truerate reads {FORMAT}.")
    return project
