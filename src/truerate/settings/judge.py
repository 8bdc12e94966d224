"""The [judges.ID] table."""

from typing import Literal

from pydantic import Field, JsonValue

from truerate.values import Frozen

BUILT_IN_INPUTS = ("conversation", "tools", "context", "system")
DEFAULT_INPUTS = ("conversation", "tools", "context")


class JudgeSettings(Frozen):
    mode: str
    model: str = Field(min_length=1)
    prompt: str
    model_version: str | None = None
    api_base: str | None = None
    command: str | None = None
    paste: bool = False
    params: dict[str, JsonValue] = Field(default_factory=dict)
    # Built-in inputs, or the names of fields (`a.b.c` reaches inside one).
    inputs: tuple[str, ...] = DEFAULT_INPUTS
    # Placeholder in the prompt -> `input`, `output`, a built-in input or a field.
    slots: dict[str, str] = Field(default_factory=dict)
    pass_words: tuple[str, ...] = ()
    fail_words: tuple[str, ...] = ()
    reply_format: Literal["text", "json_schema"] = "text"
    batch: int = Field(default=1, ge=1, le=50)
    concurrency: int = Field(default=16, ge=1, le=4096)
    timeout: float = Field(default=120, gt=0)
