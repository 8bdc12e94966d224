"""Writes conversations.jsonl: one generated conversation, as each provider's SDK dumps it.

Run it in an environment that has openai, anthropic, google-genai and langchain-core.
"""

import json
from importlib.metadata import version
from pathlib import Path

ASKED, ANSWER = "Are rooms 4 and 5 free?", "Only room 5 is."
CALLS = {"a": {"room": 4}, "b": {"room": 5}}
# The second call finishes first.
RESULTS = {"b": {"state": "free"}, "a": {"state": "booked"}}
USER = {"role": "user", "content": ASKED}


def text(value):
    return json.dumps(value, separators=(",", ":"))


def openai_chat():
    from openai.types.chat import ChatCompletionMessage as Said

    calls = [
        {"id": one, "type": "function", "function": {"name": "status", "arguments": text(given)}}
        for one, given in CALLS.items()
    ]
    results = [{"role": "tool", "tool_call_id": k, "content": text(v)} for k, v in RESULTS.items()]
    asking, answer = (
        Said(role="assistant", tool_calls=calls),
        Said(role="assistant", content=ANSWER),
    )
    return {"messages": [USER, asking.model_dump(), *results, answer.model_dump()]}


def openai_responses():
    from openai.types import responses as types

    calls = [
        types.ResponseFunctionToolCall(
            type="function_call", call_id=one, name="status", arguments=text(given)
        ).model_dump()
        for one, given in CALLS.items()
    ]
    results = [
        {"type": "function_call_output", "call_id": one, "output": text(found)}
        for one, found in RESULTS.items()
    ]
    thought = types.ResponseReasoningItem(id="r", type="reasoning", summary=[])
    answer = types.ResponseOutputMessage(
        id="m",
        type="message",
        role="assistant",
        status="completed",
        content=[{"type": "output_text", "text": ANSWER, "annotations": []}],
    )
    return {
        "input": [USER, *calls, *results],
        "output": [thought.model_dump(), answer.model_dump()],
    }


def anthropic_messages():
    from anthropic import types

    blocks = [types.ThinkingBlock(type="thinking", thinking="Look first.", signature="s")]
    blocks += [
        types.ToolUseBlock(type="tool_use", id=one, name="status", input=given)
        for one, given in CALLS.items()
    ]
    results = [
        types.ToolResultBlockParam(type="tool_result", tool_use_id=one, content=text(found))
        for one, found in RESULTS.items()
    ]
    asking = {"role": "assistant", "content": [block.model_dump() for block in blocks]}
    answer = types.Message(
        id="m",
        type="message",
        role="assistant",
        model="m",
        content=[types.TextBlock(type="text", text=ANSWER)],
        usage=types.Usage(input_tokens=1, output_tokens=1),
    )
    messages = [USER, asking, {"role": "user", "content": results}]
    return {"messages": messages, "response": answer.model_dump()}


def gemini(**how):
    from google.genai.types import Candidate, Content, GenerateContentResponse, Part

    calls = [Part(function_call={"id": k, "name": "status", "args": v}) for k, v in CALLS.items()]
    results = [
        Part(function_response={"id": one, "name": "status", "response": found})
        for one, found in RESULTS.items()
    ]
    turns = [("user", [Part(text=ASKED)]), ("model", calls), ("user", results)]
    said = Content(role="model", parts=[Part(text="Say so.", thought=True), Part(text=ANSWER)])
    reply = GenerateContentResponse(candidates=[Candidate(content=said, finish_reason="STOP")])
    contents = [Content(role=role, parts=parts) for role, parts in turns]
    return {
        "contents": [one.model_dump(mode="json", **how) for one in contents],
        "response": reply.model_dump(mode="json", **how),
    }


def langchain():
    from langchain_core import load, messages

    calls = [{"id": one, "name": "status", "args": given} for one, given in CALLS.items()]
    said = [
        messages.HumanMessage(ASKED),
        messages.AIMessage("", tool_calls=calls),
        *(messages.ToolMessage(text(found), tool_call_id=one) for one, found in RESULTS.items()),
        messages.AIMessage(ANSWER),
    ]
    forms = (load.dumpd(said), messages.messages_to_dict(said), [x.model_dump() for x in said])
    return [{"messages": form} for form in forms]


if __name__ == "__main__":
    made = {
        "openai": [openai_chat(), openai_responses()],
        "anthropic": [anthropic_messages()],
        "google-genai": [gemini(), gemini(by_alias=True, exclude_none=True)],
        "langchain-core": langchain(),
    }
    rows = (
        json.dumps({"id": f"{sdk} {version(sdk)} ({number})", **row}) + "\n"
        for sdk, forms in made.items()
        for number, row in enumerate(forms, 1)
    )
    Path(__file__).with_name("conversations.jsonl").write_text("".join(rows))
