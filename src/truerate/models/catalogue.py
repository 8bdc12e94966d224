"""What LiteLLM's bundled map says of a model, read without the seconds that its import takes."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson

# These servers hold any model to a schema, so the map has no entry to say so.
_SCHEMA_PROVIDERS = ("ollama", "ollama_chat", "hosted_vllm", "lm_studio")
# The map says that it takes a schema, but its chat API takes only "any JSON".
_NO_SCHEMA_PROVIDERS = ("deepseek",)
# Ollama reads a name with no tag as `latest`. DeepSeek moves these names to each new model.
_FLOATING = re.compile(r"latest|^ollama(_chat)?/[^:]+$|^deepseek/deepseek-[a-z]+$|openrouter/auto$")
# Claude's ids are snapshots from 4.6 on, though the map also lists some of them with a date.
_DATELESS_SNAPSHOT = re.compile(r"claude-[a-z]+-(4-[6-9]|[5-9])")


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for one token."""

    input: float
    output: float
    cached_input: float | None = None

    def of(self, input_tokens: float, output_tokens: float, cached_tokens: float = 0) -> float:
        saving = 0 if self.cached_input is None else self.input - self.cached_input
        return input_tokens * self.input - cached_tokens * saving + output_tokens * self.output


def provider_of(model: str) -> str:
    return model.partition("/")[0]


def supports_json_schema(model: str) -> bool:
    if provider_of(model) in _NO_SCHEMA_PROVIDERS:
        return False
    return provider_of(model) in _SCHEMA_PROVIDERS or bool(
        _entry(model).get("supports_response_schema")
    )


def is_floating(model: str) -> bool:
    """Whether the name is known to be one that its provider moves to newer models.

    >>> is_floating("openai/gpt-5.4"), is_floating("openai/gpt-5.4-2026-03-05")
    (True, False)
    """
    name = model.lower().rpartition("/")[2]
    is_alias = name in _names_with_snapshots() and not _DATELESS_SNAPSHOT.match(name)
    return is_alias or _FLOATING.search(model.lower()) is not None


def price_of(model: str) -> Price | None:
    entry = _entry(model)
    if "input_cost_per_token" in entry and "output_cost_per_token" in entry:
        cached = entry.get("cache_read_input_token_cost")
        return Price(entry["input_cost_per_token"], entry["output_cost_per_token"], cached)
    return None


def _models() -> dict[str, dict[str, Any]]:
    package = find_spec("litellm")
    assert package and package.origin
    path = Path(package.origin).with_name("model_prices_and_context_window_backup.json")
    models: dict[str, dict[str, Any]] = orjson.loads(path.read_bytes())
    return models


@cache
def _names_with_snapshots() -> frozenset[str]:
    return frozenset(
        dated[1]
        for name, entry in _models().items()
        if entry.get("litellm_provider") in ("openai", "anthropic")
        and (dated := re.fullmatch(r"(.+)-20\d\d-?\d\d-?\d\d", name))
    )


@cache
def _entry(model: str) -> dict[str, Any]:
    models = _models()
    if model in models:
        return models[model]
    provider, _, name = model.partition("/")
    entry = models.get(name, {})
    # The same name at another provider has another price.
    return entry if entry.get("litellm_provider", "").startswith(provider) else {}
