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

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return input_tokens * self.input + output_tokens * self.output


def supports_json_schema(model: str) -> bool:
    provider = model.partition("/")[0]
    return provider in _SCHEMA_PROVIDERS or bool(_entry(model).get("supports_response_schema"))


def price_of(model: str) -> Price | None:
    entry = _entry(model)
    if "input_cost_per_token" in entry and "output_cost_per_token" in entry:
        return Price(entry["input_cost_per_token"], entry["output_cost_per_token"])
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
