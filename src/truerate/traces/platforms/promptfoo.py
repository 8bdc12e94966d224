"""The results of a promptfoo eval."""

from truerate.traces.platforms.base import Format, Score, apart_from, table, tables
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.layout import SCORES

_READ = frozenset(("prompt", "response", "testCase"))
# A person's rating overwrites these, and a judge must not find its label among the fields.
_GRADES = frozenset(("gradingResult", "success", "score", "error", "failureReason"))


def _plain(row: Record) -> Record | None:
    response, grading = table(row.get("response")), table(row.get("gradingResult"))
    # A failed assertion sets `error` too, but then there is an output.
    if response.get("output") is None and (response.get("error") or row.get("error")):
        return None
    prompt, provider, test = row["prompt"], table(row.get("provider")), table(row.get("testCase"))
    ratings = [
        Score("human", "pass" if one["pass"] else "fail", one.get("comment"))
        for one in tables(grading.get("componentResults"))
        if table(one.get("assertion")).get("type") == "human"
    ]
    return apart_from(row, _READ | _GRADES if ratings else _READ) | {
        "input": response.get("prompt") or prompt["raw"],
        "output": response.get("output"),
        "prompt_label": prompt.get("label"),
        "provider": provider.get("label") or provider.get("id"),
        "vars": row.get("vars") or test.get("vars"),
        "metadata": row.get("metadata") or test.get("metadata") or None,
        SCORES: ratings,
    }


def _is_result(row: Record) -> bool:
    prompt = row.get("prompt")
    return isinstance(prompt, dict) and "raw" in prompt and {"success", "vars"} <= row.keys()


RESULTS = Format("promptfoo results", _is_result, _plain)
