"""The chance of fail, from the log-probabilities of a reply's verdict word."""

import math
from collections.abc import Mapping, Sequence

from truerate.models import Token
from truerate.values import PassFail


def chance_of_fail(
    tokens: Sequence[Token], verdict: PassFail, words: Mapping[str, PassFail]
) -> float | None:
    def meaning(token: str) -> PassFail | None:
        start = token.strip(" \n\"'*:").lower()
        meant = {side for word, side in words.items() if start and word.startswith(start)}
        return meant.pop() if len(meant) == 1 else None

    def spells_a_word(index: int) -> bool:
        text = "".join(token.text for token in tokens[index : index + 8])
        text = text.lstrip(" \n\"'*:").lower()
        return any(text.startswith(w) and not text[len(w) :][:1].isalnum() for w in words)

    places = [i for i, t in enumerate(tokens) if meaning(t.text) is verdict and spells_a_word(i)]
    if not places:
        return None
    # A verdict opens the reply or closes it. The same word in between belongs to the critique.
    token = tokens[0 if places[0] == 0 else places[-1]]
    chances = dict.fromkeys(PassFail, 0.0)
    for text, logprob in (token.others | {token.text: token.logprob}).items():
        if side := meaning(text):
            chances[side] += math.exp(logprob)
    if not token.others:
        return chances[verdict] if verdict is PassFail.FAIL else 1 - chances[verdict]
    total = sum(chances.values())
    return chances[PassFail.FAIL] / total if total else None
