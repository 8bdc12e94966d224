"""Which traces are so alike that they stay in one split and count as one in a range."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from truerate.labels.chats import chat_ties

# Duplicates may tie fewer sessions than this. More would soon chain a whole log into one group.
TOO_MANY_SESSIONS = 5

# Content hash, the group that the import gave it, its `turn_marks` and its `copy_key`.
GroupKeys = tuple[str, str | None, str | None, str | None]


def name_groups(traces: Collection[GroupKeys]) -> dict[str, str]:
    """Content hash -> the name of its group, which is the lowest content hash in it.

    Copies, and the rows of one chat, always stay together. They tie their sessions into
    one group, unless that would tie too many: then they leave them and are a group of their own.
    """
    first: dict[str, str] = {}
    copies = [(first.setdefault(key or content, content), content) for content, *_, key in traces]
    chats = chat_ties({content: turns for content, _, turns, _ in traces if turns})
    alike = _Sets([*(pair for pair in copies if pair[0] != pair[1]), *chats])
    sessions: dict[str, set[str]] = defaultdict(set)
    for content, session, *_ in traces:
        if session is not None:
            sessions[alike.name(content)].add(session)
    # Drop the commonest duplicates first, such as a greeting, so that rarer ones still tie.
    ties = {one: held for one, held in sessions.items() if len(held) < TOO_MANY_SESSIONS}
    chains = _Sets((min(held), other) for held in ties.values() if len(held) > 1 for other in held)
    lengths = Counter(map(chains.name, set().union(*ties.values())))
    first_in: dict[str, str] = {}
    groups = _Sets(
        (first_in.setdefault(session, one), one)
        for one, held in ties.items()
        if len(held) == 1 or lengths[chains.name(min(held))] < TOO_MANY_SESSIONS
        for session in held
    )
    return {content: groups.name(alike.name(content)) for content, *_ in traces}


class _Sets:
    """The sets that these pairs tie together, each named by its lowest member."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._above: dict[str, str] = {}
        for pair in pairs:
            lower, higher = sorted(map(self.name, pair))
            self._above[higher] = lower

    def name(self, member: str) -> str:
        while (above := self._above.get(member, member)) != member:
            self._above[member] = self._above.get(above, above)
            member = above
        return member
