"""What a person picked in an upload's preview, and the options of `import_traces` that it means."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from truerate.app.api.importing import Column
from truerate.errors import BadInput

PARTS = ("id", "input", "output", "context", "group", "time")
TICKS = ("labels_only", "for_tuning", "picked_by_verdict", "skip_bad", "reread")
# No failure mode can have this name. A blank means that nobody has chosen yet.
NOT_LABELS = "-"
_TEXTS = (*PARTS, "dates", "accept", "where", "reviewer")
_REASONS = re.compile(r"why|reason|critique", re.I)


@dataclass(frozen=True)
class ImportForm:
    """A column's boxes are named by its place, as `mode-3`, and a value's by both: `means-3-0`."""

    columns: Sequence[Column]
    values: Mapping[str, str]

    @classmethod
    def suggested(cls, columns: Sequence[Column], modes: Collection[str]) -> Self:
        """Only what the file itself says. A person picks the mode, and what 0 and 1 mean."""
        values = {}
        noticed = sum(column.looks_like_labels for column in columns)
        reason = next((one.name for one in columns if _REASONS.fullmatch(one.name)), "")
        for at, column in enumerate(columns):
            own = [mode for mode in modes if mode.casefold() == column.name.casefold()]
            mode = "" if column.looks_like_labels else NOT_LABELS
            if column.named_as_labels and len(own or modes) == 1:
                mode = next(iter(own or modes))
            values[f"mode-{at}"] = mode
            values[f"why-{at}"] = reason if noticed == 1 else ""
            for place, value in enumerate(column.values):
                values[f"means-{at}-{place}"] = value.means or ""
        return cls(columns, values)

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "").strip()

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = {name: self[name] for name in _TEXTS if self[name]}
        options |= {name: True for name in TICKS if self[name]}
        if self["id_part"]:
            if not self["id"]:
                raise BadInput("To tell repeated ids apart, pick --id as well.")
            options["id"] = f"{self['id_part']},{self['id']}"
        by_mode: defaultdict[str, list[int]] = defaultdict(list)
        for at in self._label_columns():
            by_mode[self[f"mode-{at}"]].append(at)
        for mode, places in by_mode.items():
            for name, value in self._of_mode(mode, places).items():
                options.setdefault(name, {})[mode] = value
        if not by_mode and self.columns and options.keys() & set(TICKS[:3]):
            raise BadInput("A box about labels is ticked, so pick the column that holds them.")
        return options | self._reviewers(list(by_mode.values()))

    def _label_columns(self) -> Iterator[int]:
        for at, column in enumerate(self.columns):
            if column.looks_like_labels and not self[f"mode-{at}"]:
                raise BadInput(
                    f"{column.name!r} looks like labels. Pick the failure mode that people "
                    "labelled in it, or say that it holds no labels."
                )
            if self[f"mode-{at}"] not in ("", NOT_LABELS):
                yield at

    def _of_mode(self, mode: str, places: Sequence[int]) -> dict[str, Any]:
        options: dict[str, Any] = {"label": [self.columns[at].name for at in places]}
        if any(reasons := [self[f"why-{at}"] for at in places]):
            options["why"] = reasons[0] if len(set(reasons)) == 1 else ",".join(reasons)
        (side, cut_off), *others = {self._cut_off(at) for at in places}
        if others:
            raise BadInput(f"The columns of {mode} are read alike, so give them one cut-off.")
        if side:
            options[f"label_fail_{side}"] = cut_off
        for at in places:
            column = self.columns[at]
            for place, value in enumerate(column.values):
                if side and value.is_number:
                    continue
                if (means := self[f"means-{at}-{place}"]) not in ("pass", "fail"):
                    raise BadInput(
                        f"Say whether {value.text!r} in {column.name!r} is pass or fail."
                    )
                options.setdefault(f"{means}_value", []).append(value.text)
        return options

    def _cut_off(self, at: int) -> tuple[str, str]:
        side, cut_off = self[f"side-{at}"], self[f"cut-off-{at}"]
        column = self.columns[at]
        if side in ("below", "above") and cut_off:
            return side, cut_off
        if side or column.needs_cut_off:
            raise BadInput(f"Give the cut-off at which a rating in {column.name!r} fails.")
        return "", ""

    def _reviewers(self, by_mode: Sequence[Sequence[int]]) -> dict[str, Any]:
        named: dict[str, str] = {}
        for places in by_mode:
            given = {self.columns[at].name: self[f"reviewer-{at}"] for at in places}
            if len(places) > 1 and len(set(given.values()) - {""}) < len(places):
                raise BadInput(
                    "Each column of one failure mode is one person's vote. Say who gave "
                    f"{' and '.join(map(repr, given))}, with a different name for each."
                )
            named |= {column: name for column, name in given.items() if name}
        if by_mode and self["reviewer_field"]:
            if named:
                raise BadInput("Give --reviewer-field or --reviewer, but not both.")
            return {"reviewer_field": self["reviewer_field"]}
        if len(named) == sum(map(len, by_mode)) and len(set(named.values())) == 1:
            return {"reviewer": named.popitem()[1]}
        return {"reviewer": named} if named else {}
