"""How much of a source was not understood, whatever its format. Too much of it is refused."""

from collections import Counter
from collections.abc import Iterable

from truerate.errors import BadInput
from truerate.traces.readers.options import ReadOptions
from truerate.wording import counted

# What it is, and the name by which `accept` knows it: ("role", "planner").
Doubt = tuple[str, str]
BLANK: Doubt = ("trace", "blank")
NO_ANSWER: Doubt = ("trace", "no-answer")
# A closing "Thanks" looks the same as a question that the product dropped, so this is only noted.
USER_LAST: Doubt = ("trace", "user-last")

_MOST_UNKNOWN = 0.2
# Saying nothing can be the failure, so it takes more of that to point to a fault in the reading.
_MOST_EMPTY = 0.5
_FEWEST = 3
# A quiet hour of a log may hold a few empty rows and no others.
TOO_MANY_TO_BE_CHANCE = 10
_MOST_NAMED = 5


class Understanding:
    def __init__(self, options: ReadOptions) -> None:
        self._accepted = {*options.fields.accept, *options.saved.accept}
        self._rows = 0
        self._doubts: Counter[Doubt] = Counter()
        self._not_understood = 0

    def count(self, doubts: Iterable[Doubt]) -> None:
        """Once for each row that should hold a trace."""
        self._rows += 1
        if doubts:
            found = {one for one in doubts if one == BLANK or one[1] not in self._accepted}
            self._doubts.update(found)
            self._not_understood += any(kind != "trace" for kind, _ in found)

    def check(self, source: str, *, live: bool) -> list[str]:
        """Refuses what is common, and gives notes on the rest."""
        unknown = [pair for pair in self._doubts.most_common() if pair[0][0] != "trace"]
        named = ", ".join(
            f"the {kind} {name!r} ({n:,})" for (kind, name), n in unknown[:_MOST_NAMED]
        )
        fields = "`input` and `output` under [fields]" if live else "--input and --output"
        if self._is_common(self._not_understood, _MOST_UNKNOWN, _FEWEST):
            raise BadInput(
                f"{source}: {self._not_understood:,} of the {self._rows:,} traces read hold a "
                "role, a part or a wrapper that truerate does not know, so a judge might not see "
                f"what was said. Name the fields that hold the text with {fields} (a.b reaches "
                f"inside one), or convert the file. {_to_accept('NAME', live)}",
                excerpt=f"Not understood: {named}",
            )
        empty = [one for one in (BLANK, NO_ANSWER) if self._doubts[one]]
        empty = [one for one in empty if one[1] not in self._accepted]
        total = sum(self._doubts[one] for one in empty)
        if self._is_common(total, _MOST_EMPTY, TOO_MANY_TO_BE_CHANCE if live else _FEWEST):
            what = " or ".join("are blank" if one == BLANK else "have no answer" for one in empty)
            raise BadInput(
                f"{source}: {total:,} of the {self._rows:,} traces read {what}. Check that the "
                f"file keeps the messages, and name their fields with {fields}. "
                + _to_accept(",".join(name for _, name in empty), live)
            )
        notes = (
            (self._not_understood, f"Not understood in {{}}, and kept as text: {named}."),
            (self._doubts[NO_ANSWER], "There is no answer in {}."),
            (self._doubts[USER_LAST], "The user's last message has no reply in {}."),
        )
        return [text.replace("{}", counted(n, "trace"), 1) for n, text in notes if n]

    def _is_common(self, count: int, share: float, fewest: int) -> bool:
        return count >= fewest and count > share * self._rows


def _to_accept(names: str, live: bool) -> str:
    listed = ", ".join(f'"{name}"' for name in names.split(","))
    way = (
        f"set accept = [{listed}] under [fields] in truerate.toml"
        if live
        else f"add --accept {names}"
    )
    return f"If they are right as they are, {way}."
