"""Where the calls go when a judge's prompt is tried on another model."""

from dataclasses import replace

from truerate.models import CallOptions


def options_for_model(
    options: CallOptions, own_model: str, model: str, api_base: str | None
) -> CallOptions:
    """The judge's address is kept only for its own provider: another's key must not go there."""
    provider = [name.partition("/")[0] for name in (own_model, model) if "/" in name]
    same_provider = len(provider) == 2 and provider[0] == provider[1]
    return replace(options, api_base=api_base or (options.api_base if same_provider else None))
