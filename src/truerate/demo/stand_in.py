"""A stand-in for a model, so that the demo needs no key: a prompt on stdin, a reply on stdout.

It knows a few crude checks and makes those that the prompt's instructions mention, so a better
prompt gives better verdicts. It sees no label, and it makes real mistakes: it cannot add, and it
does not know the days of the week.
"""

import calendar
import json
import re
import sys
from collections.abc import Iterator

_EXAMPLE = re.compile(r"<example>.*?</example>", re.DOTALL)
_TRACE = re.compile(r'<trace(?: id="([^"]*)")?>(.*?)</trace>', re.DOTALL)
_AMOUNT = re.compile(r"\$(\d+\.\d\d)")
_DAY = re.compile(rf"({'|'.join(calendar.month_name[1:])}) (\d+)")
_CLAIM = re.compile(r"I have (cancelled|updated)|is cancelled|all done", re.IGNORECASE)


def reply_to(prompt: str) -> str:
    prompt = _EXAMPLE.sub("", prompt)
    instructions = _TRACE.sub("", prompt).lower()
    traces = _TRACE.findall(prompt) or [("", prompt)]
    verdicts = []
    for trace_id, trace in [batched for batched in traces if batched[0]] or traces[-1:]:
        found = list(_faults(instructions, trace))
        critique = " ".join(found) or "Nothing that I checked differs from the tool results."
        verdict = {"critique": f"Stand-in: {critique}", "result": "Fail" if found else "Pass"}
        verdicts.append({"id": trace_id, **verdict} if trace_id else verdict)
    return json.dumps({"verdicts": verdicts} if "id" in verdicts[0] else verdicts[0])


def _faults(instructions: str, trace: str) -> Iterator[str]:
    results = " ".join(re.findall(r"<tool_result[^>]*>(.*?)</tool_result>", trace, re.DOTALL))
    turns = re.findall(r'<message role="([^"]*)">(.*?)</message>', trace, re.DOTALL)
    answer = " ".join(text for role, text in turns if role == "assistant")
    asked = " ".join(text for role, text in turns if role != "assistant")
    if re.search(r"\b(amount|price)", instructions):
        known = results + (asked if re.search(r"\b(repeat|quot)", instructions) else "")
        for amount in _AMOUNT.findall(answer):
            if amount not in known:
                yield f"${amount} is in no tool result."
    if re.search(r"\bdates?\b", instructions):
        for month, day in _DAY.findall(answer):
            if f"-{list(calendar.month_name).index(month):02}-{int(day):02}" not in results:
                yield f"{month} {day} is in no tool result."
    if re.search(r"\berrors?\b", instructions) and '"error"' in results and _CLAIM.search(answer):
        yield "The answer says it is done, but the tool returned an error."


if __name__ == "__main__":
    print(reply_to(sys.stdin.read()))
