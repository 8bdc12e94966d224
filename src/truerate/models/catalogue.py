"""What LiteLLM's bundled map says of a model, read without the seconds that its import takes."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson

# These servers hold any model to a schema, so the map has no entry to say so.
_SCHEMA_PROVIDERS = ("ollama", "ollama_chat", "hosted_vllm", "lm_studio")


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
    return provider_of(model) in _SCHEMA_PROVIDERS or bool(
        _entry(model).get("supports_response_schema")
    )


def price_of(model: str) -> Price | None:
    entry = _entry(model)
    if "input_cost_per_token" in entry and "output_cost_per_token" in entry:
        cached = entry.get("cache_read_input_token_cost")
        return Price(entry["input_cost_per_token"], entry["output_cost_per_token"], cached)
    return None


@cache
def _entry(model: str) -> dict[str, Any]:
    package = find_spec("litellm")
    assert package and package.origin
    path = Path(package.origin).with_name("model_prices_and_context_window_backup.json")
    models: dict[str, dict[str, Any]] = orjson.loads(path.read_bytes())
    if model in models:
        return models[model]
    provider, _, name = model.partition("/")
    entry = models.get(name, {})
    # The same name at another provider has another price.
    return entry if entry.get("litellm_provider", "").startswith(provider) else {}
