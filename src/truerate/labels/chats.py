"""Finding the rows of one chat, where each row repeats the messages of the one before."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import ceil

from truerate.traces import BRIEF

# Fewer chats than this from one opening are taken for one chat whose user edited a message.
CHATS_OF_A_STOCK_OPENING = 5
CHATS_OF_A_GREETING = 2
# Up to this many rows that end on one question are one chat's retries and steps.
ROWS_A_TURN = 10


def chat_ties(turns: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Pairs of rows that belong to one chat, given each row's `turn_marks`.

    Rows are tied by the first mark they share that is not a stock opening. Rows that merely share
    a question, with no chat that goes on from it, are not tied.
    """
    paths = {row: marks.split() for row, marks in turns.items() if marks}
    openings = {path[0] for path in paths.values() if len(path) != 2}
    paths = {row: path for row, path in paths.items() if path[0] in openings}
    chats = _chats_through(list(paths.values()))
    first_row: dict[str, str] = {}
    for row, path in paths.items():
        for mark in path:
            stock = CHATS_OF_A_GREETING if mark.startswith(BRIEF) else CHATS_OF_A_STOCK_OPENING
            if 0 < chats[mark] < stock:
                yield first_row.setdefault(mark, row), row
                break


def _chats_through(paths: list[list[str]]) -> Counter[str]:
    """How many chats pass through each mark. A last reply starts none: it may be a retry."""
    asked = [path if len(path) % 2 else path[:-1] for path in paths]
    ending = Counter(path[-1] for path in asked)
    above: dict[int, dict[str, str | None]] = defaultdict(dict)
    for path in asked:
        for depth, mark in enumerate(path):
            above[depth][mark] = path[depth - 1] if depth else None
    chats: Counter[str] = Counter()
    for depth in sorted(above, reverse=True):
        for mark, parent in above[depth].items():
            chats[mark] = max(chats[mark], ceil(ending[mark] / ROWS_A_TURN))
            if parent:
                chats[parent] += chats[mark]
    # Nobody retries a greeting, so each reply to one is another chat's.
    for opening, replies in Counter(q for q, _ in {(p[0], p[1]) for p in paths if p[1:]}).items():
        if opening.startswith(BRIEF):
            chats[opening] = max(chats[opening], replies)
    return chats
