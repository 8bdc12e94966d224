"""OpenAI's chat completions, Responses and batch files."""

from collections.abc import Iterator

from truerate.traces.platforms.base import Format, Step, apart_from, table, tables
from truerate.traces.platforms.steps import UNANSWERED
from truerate.traces.readers.field_names import GROUPS, IDS, TIMES, Record, plain_name

_REPLIES = ("chat.completion", "response", "text_completion")
# Settings that a Responses object echoes, under names that usually mean content.
_ECHOES = frozenset(("conversation", "text", "prompt"))


def _reply(row: Record) -> Record:
    """The API's reply, which is the row itself or its `response`."""
    found = (one for one in (row, table(row.get("response"))) if one.get("object") in _REPLIES)
    return next(found, {})


def _plain(row: Record) -> Record:
    reply = _reply(row)
    plain = apart_from(row, _ECHOES) if row.get("object") == "response" else dict(row)
    from_reply = (
        (IDS, reply.get("id")),
        (TIMES, reply.get("created") or reply.get("created_at")),
        (GROUPS, table(reply.get("conversation")).get("id")),
    )
    own = set(map(plain_name, plain))
    return plain | {names[0]: value for names, value in from_reply if own.isdisjoint(names)}


def _batch_steps(row: Record) -> Iterator[Step]:
    if "body" in row:
        yield Step(row["custom_id"], "request", input=row["body"], fields={UNANSWERED: True})
    elif (reply := table(row["response"])).get("status_code") == 200:
        body = reply["body"]
        created = body.get("created") or body.get("created_at")
        yield Step(row["custom_id"], "reply", "request", "llm", start=created, output=body)


BATCH = Format(
    "OpenAI batch",
    lambda row: (
        "custom_id" in row and ("url" in row or "status_code" in table(row.get("response")))
    ),
    steps=_batch_steps,
)
REPLIES = Format(
    "OpenAI replies",
    lambda row: bool(_reply(row)),
    _plain,
)
CHAT = Format(
    "OpenAI chat",
    lambda row: any("role" in message for message in tables(row.get("messages"))),
    free_form=True,
)
