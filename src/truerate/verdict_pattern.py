"""Finding a reply's verdict with the user's regular expression. In doubt it finds none."""

import re

_THINKING = re.compile(r"<(/?)(?:think|thinking|thought|scratchpad)>", re.IGNORECASE)


def pattern_fault(pattern: str) -> str | None:
    """Why it cannot serve, if it cannot."""
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return f"is no regular expression ({error})"
    if compiled.groups != 1:
        return (
            f"has {compiled.groups} groups in parentheses, and needs exactly one, around the "
            r"verdict, as in 'Output \((a|b)\) is better'. Write any other as (?:...)"
        )
    return None


def statements(pattern: str, reply: str) -> list[re.Match[str]]:
    """The matches outside the model's thinking, or none unless they all say the same."""
    for tag in list(_THINKING.finditer(reply))[-1:]:
        reply = reply[tag.end() :] if tag[1] else ""
    found = [match for match in re.finditer(pattern, reply) if (match[1] or "").strip()]
    return found if len({match[1].strip().casefold() for match in found}) == 1 else []


def stated_in(pattern: str, reply: str) -> str | None:
    """
    >>> stated_in(r"([AB]) wins", "A wins, as I said: A wins."), stated_in("(A|B)", "A or B")
    ('A', None)
    """
    return next((match[1].strip() for match in statements(pattern, reply)), None)
