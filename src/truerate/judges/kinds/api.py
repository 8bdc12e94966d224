"""A judge whose model is reached through its provider's API, or at an address of the user's."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from truerate.judges.kinds.called import CalledVersion
from truerate.judges.kinds.prompted import prompted
from truerate.judges.prompt import Prompt
from truerate.judges.version import Example, JudgeVersion
from truerate.models import ByHttp, ByLiteLLM, CallOptions, Endpoint, Price, price_of
from truerate.settings import JudgeSettings


class ApiVersion(CalledVersion):
    chosen_by = "model"

    @classmethod
    def own_fields(
        cls, judge: JudgeSettings, prompt: str, examples: Sequence[Example]
    ) -> dict[str, Any]:
        # Only an API takes a schema.
        return super().own_fields(judge, prompt, examples) | {"reply_format": judge.reply_format}

    def endpoint(self, options: CallOptions) -> Endpoint:
        endpoint = Endpoint(
            ByLiteLLM,
            self.model,
            options.api_base,
            params=self.params,
            schema=Prompt(self).schema,
            timeout=options.timeout,
            price=self.price,
        )
        return replace(endpoint, transport=ByHttp) if ByHttp.serves(endpoint) else endpoint

    @property
    def price(self) -> Price | None:
        match self.params:
            case {
                "input_cost_per_token": int() | float() as sent,
                "output_cost_per_token": int() | float() as received,
            }:
                return Price(sent, received)
        return price_of(self.model)

    def address(self, options: CallOptions) -> str | None:
        """LiteLLM also takes it from the environment."""
        provider, prefixed, _ = self.model.partition("/")
        if not prefixed:
            provider = "anthropic" if "claude" in self.model else "openai"
        stem = provider.removesuffix("_chat").upper()
        from_environment = os.environ.get(f"{stem}_BASE_URL") or os.environ.get(f"{stem}_API_BASE")
        return options.api_base or from_environment or None


def on_model(version: JudgeVersion, model: str) -> JudgeVersion:
    """A judge's prompt on another model, which is reached through its API."""
    old = prompted(version)
    # A price in the parameters is the old model's.
    params = {name: value for name, value in old.params.items() if "cost_per" not in name}
    other = {"model": model, "model_version": None, "command": None, "paste": False}
    return ApiVersion.model_validate(dict(old) | other | {"params": params})
