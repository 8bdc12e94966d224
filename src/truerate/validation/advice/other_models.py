"""A judge's prompt on another model, without changing the project's settings."""

from dataclasses import replace

from truerate.judges import JudgeVersion
from truerate.models import CallOptions


def on_model(version: JudgeVersion, model: str) -> JudgeVersion:
    # A price in the parameters is the old model's.
    params = {name: value for name, value in version.params.items() if "cost_per" not in name}
    other = {"model": model, "model_version": None, "command": None, "paste": False}
    return version.model_copy(update=other | {"params": params})


def options_for_model(
    options: CallOptions, own_model: str, model: str, api_base: str | None
) -> CallOptions:
    """The judge's address is kept only for its own provider: another's key must not go there."""
    provider = [name.partition("/")[0] for name in (own_model, model) if "/" in name]
    same_provider = len(provider) == 2 and provider[0] == provider[1]
    return replace(options, api_base=api_base or (options.api_base if same_provider else None))
