"""Text that a logger shortened before truerate read it."""

import re

# LiteLLM's spend log cuts the middle out of each long string, and its other loggers cut the end.
_MARK = re.compile(
    r"\.\.\.(?: \(litellm_truncated (?:skipped )?\d+ chars|truncated by litellm, this logger)"
)
CUT_IN_LOG = (
    "LiteLLM's log cut some of the text, and a judge that would see a cut gives no verdict. To log "
    "it whole, raise MAX_STRING_LENGTH_PROMPT_IN_DB on the proxy."
)


def is_cut(text: str) -> bool:
    """
    >>> is_cut("Dear... (litellm_truncated skipped 900 chars) ...regards")
    True
    >>> is_cut("What does litellm_truncated mean?")
    False
    """
    return "litellm" in text and bool(_MARK.search(text))
