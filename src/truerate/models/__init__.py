"""Calls to a model: transports, faults, retries, limits and the reply cache."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.models.by_cluster import Chunks, send_chunk
    from truerate.models.by_command import ByCommand
    from truerate.models.by_function import ByFunction
    from truerate.models.by_http import ByHttp
    from truerate.models.by_litellm import ByLiteLLM
    from truerate.models.cache import Answer, Cache, Question, forget_replies, spent_from
    from truerate.models.calls import (
        CallOptions,
        Cluster,
        Endpoint,
        Fault,
        NoVerdict,
        Outcome,
        Reply,
        Request,
        Token,
        storable,
    )
    from truerate.models.catalogue import Price, is_floating, price_of, supports_json_schema
    from truerate.models.event_loop import in_background, soon
    from truerate.models.limits import CHARACTERS_PER_TOKEN, REPLY_TOKENS
    from truerate.models.retries import CARRY_ON, Caller
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
