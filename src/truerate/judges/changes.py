"""What differs between two versions, as stored keys and as words."""

from collections.abc import Mapping, Sequence

from truerate.wording import listed

# A part's key is frozen. Messages use it as it is, unless it has other words here.
_WORDS = {"copy and paste": "the use of copy and paste"}


def changed_parts(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[str, ...]:
    """The keys of what differs between two versions' `parts`."""
    return tuple(key for key in {**before, **after} if before.get(key) != after.get(key))


def describe_changes(keys: Sequence[str]) -> str:
    """
    >>> describe_changes(["the prompt", "copy and paste"])
    'the prompt and the use of copy and paste'
    """
    return listed([_WORDS.get(key, key) for key in keys])
