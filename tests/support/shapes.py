"""One generated conversation, written in each shape that truerate reads."""

import json
from dataclasses import dataclass

_WORDS = [
    "kiln",
    "zwölf",
    "窯",
    "it's",
    '"so"',
    "a\\b",
    "35",
    "x, y",
    "<b>",
    "two\nlines",
    "{a}",
    "🙂",
]


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: dict
    result: dict


@dataclass(frozen=True)
class Exchange:
    question: str
    calls: list[Call]
    # The same calls, in the order in which their results came.
    finished: list[Call]
    answer: str


def generate(random):
    def words():
        return f"No. {random.randrange(10**6)} " + " ".join(random.choices(_WORDS, k=4))

    def exchange(number):
        count, one_tool = random.randrange(4), random.random() < 0.5
        calls = [
            Call(
                f"c{number}{n}", "look" if one_tool else f"look_{n}", {"q": words()}, {"r": words()}
            )
            for n in range(count)
        ]
        return Exchange(words(), calls, random.sample(calls, count) if one_tool else calls, words())

    return [exchange(number) for number in range(random.randint(1, 3))]


def text(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _turns(talk, say, tools):
    return [
        turn
        for one in talk
        for turn in (
            say("user", one.question),
            *(tools(one) if one.calls else ()),
            say("assistant", one.answer),
        )
    ]


def _say(role, content):
    return {"role": role, "content": content}


def openai(talk):
    def tools(one):
        calls = [
            {"id": c.id, "function": {"name": c.name, "arguments": text(c.arguments)}}
            for c in one.calls
        ]
        yield _say("assistant", None) | {"tool_calls": calls}
        yield from (_say("tool", text(c.result)) | {"tool_call_id": c.id} for c in one.finished)

    return _turns(talk, _say, tools)


def responses(talk):
    def tools(one):
        for c in one.calls:
            yield {
                "type": "function_call",
                "call_id": c.id,
                "name": c.name,
                "arguments": c.arguments,
            }
        for c in one.finished:
            yield {"type": "function_call_output", "call_id": c.id, "output": text(c.result)}

    return _turns(talk, _say, tools)


def _in_parts(talk, said, call, result, *, by="user", key="content", model="assistant", ids=True):
    def say(role, parts):
        return {"role": model if role == "assistant" else role, key: parts}

    def tools(one):
        results = map(result, one.finished if ids else one.calls)
        return say("assistant", list(map(call, one.calls))), say(by, list(results))

    return _turns(talk, lambda role, words: say(role, said(words)), tools)


def anthropic(talk):
    return _in_parts(
        talk,
        lambda words: [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": words}],
        lambda c: {"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments},
        lambda c: {"type": "tool_result", "tool_use_id": c.id, "content": text(c.result)},
    )


def bedrock(talk):
    return _in_parts(
        talk,
        lambda words: [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": words}],
        lambda c: {"toolUse": {"toolUseId": c.id, "name": c.name, "input": c.arguments}},
        lambda c: {"toolResult": {"toolUseId": c.id, "content": [{"json": c.result}]}},
    )


def gemini(talk, call="functionCall", result="functionResponse", nulls=()):
    empty = dict.fromkeys(nulls)
    return _in_parts(
        talk,
        lambda words: [empty | {"text": words}],
        lambda c: empty | {call: {"name": c.name, "args": c.arguments}},
        lambda c: empty | {result: {"name": c.name, "response": c.result}},
        key="parts",
        model="model",
        ids=False,
    )


def vercel_model(talk):
    def about(c):
        return {"toolCallId": c.id, "toolName": c.name}

    return _in_parts(
        talk,
        str,
        lambda c: about(c) | {"type": "tool-call", "input": c.arguments},
        lambda c: about(c) | {"type": "tool-result", "output": {"type": "json", "value": c.result}},
        by="tool",
    )


def under_value(talk):
    return _in_parts(
        talk,
        lambda words: [{"type": "text", "value": words}],
        lambda c: {"type": "tool_call", "value": text({"name": c.name, "arguments": c.arguments})},
        lambda c: {"type": "tool_result", "name": c.name, "value": text(c.result)},
        by="tool",
        ids=False,
    )


def vercel_ui(talk):
    def turns(one):
        steps = [
            {"type": f"tool-{c.name}", "toolCallId": c.id, "input": c.arguments, "output": c.result}
            for c in one.calls
        ]
        start, answer = {"type": "step-start"}, {"type": "text", "text": one.answer}
        yield {"role": "user", "parts": [{"type": "text", "text": one.question}]}
        yield {"role": "assistant", "parts": [start, *steps, start, answer]}

    return [turn for one in talk for turn in turns(one)]


def sharegpt(talk):
    def tools(one):
        calls = [{"name": c.name, "arguments": c.arguments} for c in one.calls]
        yield {"from": "function_call", "value": text(calls)}
        for c in one.calls:
            yield {"from": "observation", "name": c.name, "value": text(c.result)}

    names = {"user": "human", "assistant": "gpt"}
    return _turns(talk, lambda role, words: {"from": names[role], "value": words}, tools)


def _split(turns, request, reply):
    return {"input": request(turns[:-1]), "output": reply(turns[-1])}


_SNAKE = ("function_call", "function_response")
SHAPES = {
    **{
        write.__name__: lambda talk, write=write: {"messages": write(talk)}
        for write in (
            *(openai, responses, anthropic, bedrock, gemini),
            *(vercel_model, vercel_ui, under_value, sharegpt),
        )
    },
    "gemini with nulls": lambda talk: {
        "contents": gemini(talk, *_SNAKE, nulls=("text", "inline_data", *_SNAKE))
    },
    "JSON in a cell": lambda talk: {"messages": json.dumps(openai(talk))},
    "Python in a cell": lambda talk: {"messages": repr(openai(talk))},
    "NumPy in a cell": lambda talk: {"messages": "[" + "\n ".join(map(repr, openai(talk))) + "]"},
    "echoed request": lambda talk: {
        "request": {"messages": openai(talk)[:-1]},
        "response": {"messages": [_say("system", "Be brief."), *openai(talk)]},
    },
    "reply in a list": lambda talk: {"messages": [*openai(talk)[:-1], openai(talk)[-1:]]},
    "Bedrock Converse": lambda talk: _split(
        bedrock(talk),
        lambda turns: {"system": [{"text": "Be brief."}], "messages": turns},
        lambda last: {"output": {"message": last}, "stopReason": "end_turn"},
    ),
    "promptfoo": lambda talk: _split(
        openai(talk),
        lambda turns: {"raw": json.dumps(turns), "label": "chat.json"},
        lambda last: {"output": last["content"], "tokenUsage": {"total": 1}},
    ),
    "MLflow agent": lambda talk: _split(
        responses(talk),
        lambda turns: {"request": {"input": turns, "custom_inputs": None}},
        lambda last: {"object": "response", "output": [last]},
    ),
    "Google ADK": lambda talk: _split(
        gemini(talk),
        lambda turns: (
            {"contents": turns} if turns[1:] else {"user_id": "u", "new_message": turns[0]}
        ),
        lambda last: {"content": last, "finish_reason": "STOP"},
    ),
}
