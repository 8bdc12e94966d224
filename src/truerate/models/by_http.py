"""Attempts sent straight to an OpenAI-compatible address, for a small part of LiteLLM's CPU."""

import asyncio
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import orjson

from truerate.models.calls import Endpoint, Outcome, Request
from truerate.models.chat import chat_request, read_completion
from truerate.models.faults import from_error, timed_out

if TYPE_CHECKING:
    import aiohttp

# Each provider's key, and what LiteLLM sends when that is not set.
_KEYS = {
    "openai": ("OPENAI_API_KEY", "none"),
    "hosted_vllm": ("HOSTED_VLLM_API_KEY", "fake-api-key"),
}
_OPENAI_HEADERS = {
    "OPENAI_ORG_ID": "openai-organization",
    "OPENAI_ORGANIZATION": "openai-organization",
    "OPENAI_PROJECT_ID": "openai-project",
}
# The params that LiteLLM passes on untouched. It may give any other a meaning of its own.
_SENT_AS_GIVEN = {
    *("temperature", "top_p", "top_k", "min_p", "seed", "stop", "logit_bias"),
    *("max_tokens", "max_completion_tokens", "logprobs", "top_logprobs", "response_format"),
    *("frequency_penalty", "presence_penalty", "repetition_penalty"),
    *("reasoning_effort", "chat_template_kwargs"),
}
_NOT_IN_THE_BODY = {"extra_body", "extra_headers", "input_cost_per_token", "output_cost_per_token"}
# For these models LiteLLM renames params, marks the prompt or uses another API.
_REWRITTEN = re.compile(r"/(gpt-[5-9]|o\d|codex|responses/)|^hosted_vllm/.*claude")
_LITELLM_SETTINGS = ("SSL_VERIFY", "SSL_CERTIFICATE", "SSL_SECURITY_LEVEL", "OPENAI_CUSTOM_HEADERS")


class ByHttp:
    def __init__(self, endpoint: Endpoint) -> None:
        assert endpoint.api_base
        self._endpoint = endpoint
        self._url = f"{endpoint.api_base.rstrip('/')}/chat/completions"
        self._provider, _, self._name = endpoint.model.partition("/")

    @staticmethod
    def serves(endpoint: Endpoint) -> bool:
        """Whether LiteLLM would send just what this does."""
        return (
            endpoint.api_base is not None
            and not set("@?") & set(endpoint.api_base)
            and endpoint.model.partition("/")[0] in _KEYS
            and not _REWRITTEN.search(endpoint.model)
            and endpoint.params.keys() <= _SENT_AS_GIVEN | _NOT_IN_THE_BODY
            and not any(map(os.environ.get, _LITELLM_SETTINGS))
        )

    async def send(self, request: Request) -> Outcome:
        from aiohttp import ClientError

        endpoint, session = self._endpoint, self._session
        fields = chat_request(endpoint, request)
        body = {name: value for name, value in fields.items() if name not in _NOT_IN_THE_BODY}
        sent = orjson.dumps({"model": self._name} | body | fields.get("extra_body", {}))
        try:
            async with asyncio.timeout(endpoint.timeout), session.post(self._url, data=sent) as got:
                received = await got.read()
        except TimeoutError:
            return timed_out(endpoint.timeout)
        except (ClientError, ValueError) as error:
            return from_error(None, str(error), {})
        return self._outcome(request, got.status, got.headers, received)

    async def aclose(self) -> None:
        if "_session" in vars(self):
            await self._session.close()

    def _outcome(
        self, request: Request, status: int, headers: Mapping[str, str], received: bytes
    ) -> Outcome:
        try:
            # orjson refuses half an emoji and -Infinity, and servers send both.
            answer = json.loads(received)
        except ValueError:
            answer = None
        answer = answer if isinstance(answer, dict) else {}
        if status < 300 and not answer.get("choices"):
            # OpenRouter has already sent its 200 when the model's own provider fails.
            with suppress(LookupError, TypeError, ValueError):
                status = int(answer["error"]["code"])
        if status >= 300:
            return from_error(status, received.decode(errors="replace"), headers)
        by_proxy = "x-litellm-call-id" in headers
        return read_completion(self._endpoint, request, answer, may_echo=by_proxy)

    @cached_property
    def _session(self) -> "aiohttp.ClientSession":
        import aiohttp

        address = urlsplit(self._url)
        # Looked up once: aiohttp's `trust_env` does it in a thread for each call, and reads .netrc.
        proxies = {} if proxy_bypass(address.netloc) else getproxies()
        proxy = proxies.get(address.scheme) or proxies.get("all")
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=address.scheme != "https" or _tls()),
            headers=self._headers(),
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
        )

    def _headers(self) -> dict[str, str]:
        key = os.environ.get(_KEYS[self._provider][0]) or _KEYS[self._provider][1]
        headers = {"content-type": "application/json", "authorization": f"Bearer {key}"}
        if self._provider == "openai":
            headers |= {h: os.environ[v] for v, h in _OPENAI_HEADERS.items() if os.environ.get(v)}
        extra = self._endpoint.params.get("extra_headers", {})
        return headers | {name.lower(): str(value) for name, value in extra.items()}


def _tls() -> Any:
    """The authorities that LiteLLM trusts. Some Pythons, such as macOS's, come with none."""
    import ssl

    import certifi

    return ssl.create_default_context(cafile=os.environ.get("SSL_CERT_FILE") or certifi.where())
