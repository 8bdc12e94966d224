"""One trace from its steps."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from truerate.traces.platforms.base import Step
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.layout import SCORES
from truerate.traces.readers.messages import Conversation
from truerate.traces.readers.times import read_time

# The field through which a label on one step finds its trace.
STEP_IDS = "span_ids"
# A batch file's rows have no ids of their own.
BATCH_STEPS = frozenset(("request", "reply"))
# Set on a request that is a trace only once its reply is found.
UNANSWERED = "\0unanswered"
# Set on a run that is still going. What its model calls have said so far is not its answer.
UNFINISHED = "\0unfinished"


def trace_of_steps(steps: Sequence[Step]) -> Record | None:
    """The outermost step has what the user asked and saw; the others add tools and context."""
    steps = sorted(steps, key=lambda step: (read_time(step.start) or datetime.min, str(step.id)))
    steps = list({step.id or index: step for index, step in enumerate(steps)}.values())
    ids = {step.id for step in steps if step.id}
    root = next((step for step in steps if step.parent not in ids), steps[0])
    calls = [step for step in steps if step.kind == "llm"]
    wrappers = [step for step in steps if step.kind == "other" and step is not root]
    # A web server's span, say, holds nothing. The last model call has the conversation so far.
    sources = [*([root] if root.kind == "other" else []), *reversed(calls), *wrappers]
    asked = next((step for step in sources if _filled(step.input)), None)
    answered = next((step for step in sources if _filled(step.output)), None)
    if (answered is None and asked is None) or (
        root.fields.get(UNFINISHED) and answered is not root
    ):
        return None
    if answered is None and root.fields.get(UNANSWERED):
        return None
    if asked is root and root.fields.get("error"):
        answered = root  # The user never saw what a model said on the way to a crash.
    system, tools = asked.system if asked else None, _tools(steps)
    if calls and asked is not calls[-1]:
        system, tools = _from_call(calls[-1], system, tools)
    trace = {
        "id": root.trace_id,
        "timestamp": next((step.start for step in (root, *steps) if step.start), None),
        "group": next((step.group for step in (root, *steps) if step.group), None),
        "system": system,
        "input": _arguments(asked.input) if asked else None,
        "tool_calls": tools or root.fields.get("tool_calls") or [],
        "output": answered.output if answered else None,
        "retrieved_context": [
            document
            for step in steps
            if step.kind == "retrieval"
            for document in _documents(step.output)
        ],
        STEP_IDS: sorted(map(str, ids - BATCH_STEPS)) or None,
        SCORES: [score for step in steps for score in step.scores],
    }
    taken = trace.keys() | {UNANSWERED, UNFINISHED}
    return trace | {key: value for key, value in root.fields.items() if key not in taken}


def _filled(value: Any) -> bool:
    return _arguments(value) not in (None, "", {}, [])


def _arguments(value: Any) -> Any:
    """A traced function's one argument, without the args and kwargs around it."""
    if not (isinstance(value, dict) and value.keys() == {"args", "kwargs"}):
        return value
    if not value["args"]:
        return value["kwargs"]
    return value["args"][0] if len(value["args"]) == 1 and not value["kwargs"] else value


def _tools(steps: Sequence[Step]) -> list[Record]:
    return [
        {"name": step.name, "arguments": _arguments(step.input), "result": step.output}
        for step in steps
        if step.kind == "tool"
    ]


def _from_call(call: Step, system: Any, tools: list[Record]) -> tuple[Any, list[Record]]:
    """The system prompt and the tool calls, where only the model's own input shows them."""
    sent = Conversation()
    sent.add(call.system, "system")
    sent.add(call.input, "user")
    system = system or next((m.text for m in sent.messages if m.role == "system"), None)
    if tools:
        return system, tools
    made: list[Record] = []
    for message in sent.messages:
        if message.role == "user":
            made = []
        made += [{"name": one.name, "arguments": one.arguments} for one in message.tool_calls]
        if message.role == "tool":
            waiting = (x for x in made if "result" not in x and message.name in (None, x["name"]))
            next(waiting, {})["result"] = message.text
    return system, made


def _documents(found: Any) -> list[Any]:
    if isinstance(found, dict):
        found = found.get("documents", found.get("output", found))
    return found if isinstance(found, list) else [] if found is None else [found]
