"""The [judges.ID] table."""

import re
import shlex
from collections.abc import Iterator
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, StringConstraints, field_validator, model_validator

from truerate.values import Frozen
from truerate.verdict_pattern import pattern_fault

BUILT_IN_INPUTS = ("conversation", "tools", "context", "system")
DEFAULT_INPUTS = ("conversation", "tools", "context")

# LiteLLM arguments that would change who answers, or how often, behind the fingerprint's back.
_RESERVED_PARAMS = frozenset(
    {"model", "messages", "stream", "n", "api_base", "base_url", "timeout", "mock_response"}
    | {"num_retries", "max_retries", "drop_params", "fallbacks", "context_window_fallback_dict"}
)
_SECRET = re.compile(r"api[-_]?key|secret|password|authorization|credentials|[-_]token$", re.I)

# The key that chooses a kind of judge -> the keys that not every kind has.
_KEYS_OF = {
    "verdict_field": ("version_field", "explanation_field", "verdict_pattern"),
    "function": ("inputs", "python"),
    "model": (
        *("prompt", "api_base", "command", "paste", "params", "inputs", "slots"),
        *("reply_format", "batch", "batch_critique", "verdict_pattern"),
    ),
}

# Judges that do not set it were measured with these words, so they never change.
DEFAULT_BATCH_CRITIQUE = "your reasoning"

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class JudgeSettings(Frozen):
    mode: str
    model: str | None = Field(default=None, min_length=1)
    prompt: str | None = None
    model_version: str | None = None
    api_base: str | None = None
    command: str | None = None
    paste: bool = False
    # In place of a model and a prompt: the field in which another system left its verdict.
    verdict_field: Word | None = None
    version_field: Word | None = None
    explanation_field: Word | None = None
    # Or a Python function, as `package.module:name`.
    function: Word | None = None
    # The interpreter that runs it, if its libraries are not installed beside truerate.
    python: Word | None = None
    # Those that a command or a function runs or reads, relative to the project.
    files: tuple[Word, ...] = ()
    fail_below: float | None = Field(default=None, allow_inf_nan=False)
    fail_above: float | None = Field(default=None, allow_inf_nan=False)
    params: dict[str, JsonValue] = Field(default_factory=dict)
    # Built-in inputs, or the names of fields (`a.b.c` reaches inside one).
    inputs: tuple[Word, ...] = Field(default=DEFAULT_INPUTS, min_length=1)
    # Placeholder in the prompt -> `input`, `output`, a built-in input or a field.
    slots: dict[str, Word] = Field(default_factory=dict)
    pass_words: tuple[Word, ...] = ()
    fail_words: tuple[Word, ...] = ()
    # A regular expression whose one group holds a reply's verdict word or score.
    verdict_pattern: str | None = None
    reply_format: Literal["text", "json_schema"] = "text"
    batch: int = Field(default=1, ge=1, le=50)
    # What a batch's instructions ask for as each trace's critique.
    batch_critique: Word = DEFAULT_BATCH_CRITIQUE
    concurrency: int = Field(default=16, ge=1, le=4096)
    timeout: float = Field(default=120, gt=0, allow_inf_nan=False)

    @field_validator("params")
    @classmethod
    def _params_are_for_the_model(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if reserved := sorted(_RESERVED_PARAMS & params.keys()):
            raise ValueError(f"{reserved[0]} cannot be a parameter: truerate sets it")
        if secret := next(filter(_SECRET.search, _text_keys(params)), None):
            raise ValueError(
                f"{secret} would be stored with the judge. Set it in the environment instead"
            )
        return params

    @field_validator("api_base")
    @classmethod
    def _api_base_is_an_address(cls, api_base: str | None) -> str | None:
        if api_base is not None:
            parts = urlsplit(api_base)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError("must be an address that starts with http:// or https://")
        return api_base

    @field_validator("command")
    @classmethod
    def _command_names_a_program(cls, command: str | None) -> str | None:
        if command is not None and not shlex.split(command):
            raise ValueError("must name a program")
        return command

    @field_validator("function")
    @classmethod
    def _function_names_its_module(cls, function: str | None) -> str | None:
        if function is not None:
            module, _, name = function.partition(":")
            names = (*module.split("."), *name.split("."))
            if module.endswith(".py") or not all(map(str.isidentifier, names)):
                raise ValueError("must be MODULE:NAME, such as checks:judge for judge in checks.py")
        return function

    @field_validator("verdict_pattern")
    @classmethod
    def _pattern_finds_one_thing(cls, pattern: str | None) -> str | None:
        if pattern is not None and (fault := pattern_fault(pattern)):
            raise ValueError(fault)
        return pattern

    @field_validator("model_version", "pass_words", "fail_words", mode="before")
    @classmethod
    def _numbers_are_text(cls, given: object) -> object:
        """People write `model_version = 3` and `fail_words = [0]`."""
        if isinstance(given, list):
            return list(map(cls._numbers_are_text, given))
        return str(given).lower() if isinstance(given, int) else given

    @model_validator(mode="after")
    def _keys_fit_one_kind(self) -> Self:
        kind = next((name for name in _KEYS_OF if getattr(self, name)), None)
        if kind is None:
            raise ValueError("model is required, or else verdict_field or function")
        others = {key for name, keys in _KEYS_OF.items() for key in (name, *keys)}
        others -= {kind, *_KEYS_OF[kind]}
        if stray := sorted(key for key in others & self.model_fields_set if getattr(self, key)):
            raise ValueError(f"{stray[0]} does not go with {kind}: remove one of them")
        if self.verdict_field and not (self.model_version or self.version_field):
            raise ValueError(
                "say which version of the judge wrote the field, with model_version (any name, "
                "such as 1) or version_field"
            )
        if self.model and not self.prompt:
            raise ValueError("prompt is required")
        return self

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        cut_offs = [one for one in (self.fail_below, self.fail_above) if one is not None]
        if len(cut_offs) + bool(self.fail_words or self.pass_words) > 1:
            raise ValueError(
                "fail_below, fail_above and verdict words each say what fails: keep one"
            )
        ways = [name for name in ("api_base", "command", "paste") if getattr(self, name)]
        if len(ways) > 1:
            raise ValueError(f"{' and '.join(ways)} are different ways to reach a model: keep one")
        if self.params and (self.command or self.paste):
            raise ValueError(f"params cannot reach a model through {ways[0]}: remove them")
        if self.files and not (self.command or self.function):
            raise ValueError("files are those that a command or a function reads: remove them")
        if "response_format" in self.params and self.reply_format == "json_schema":
            raise ValueError('params.response_format needs reply_format = "text"')
        if self.verdict_pattern and (self.batch > 1 or self.paste):
            raise ValueError(
                "verdict_pattern reads the reply to one trace, so it needs batch = 1 and no paste"
            )
        if self.model and bool(self.pass_words) != bool(self.fail_words):
            raise ValueError("pass_words and fail_words go together: set both")
        failing = {word.casefold() for word in self.fail_words}
        if both := [word for word in self.pass_words if word.casefold() in failing]:
            raise ValueError(f"{both[0]!r} is in both pass_words and fail_words")
        return self


def _text_keys(table: dict[str, JsonValue]) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, str):
            yield key
        elif isinstance(value, dict):
            yield from _text_keys(value)
