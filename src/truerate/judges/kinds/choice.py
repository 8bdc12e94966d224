"""Which kind of judge some settings, or a stored version, describe."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import orjson

from truerate.judges.kinds.api import ApiVersion
from truerate.judges.kinds.command import CommandVersion
from truerate.judges.kinds.function import FunctionVersion
from truerate.judges.kinds.paste import PasteVersion
from truerate.judges.kinds.recorded import RecordedVersion
from truerate.judges.own_files import files_digest
from truerate.judges.version import Example, JudgeVersion, as_typed
from truerate.settings import JudgeSettings
from truerate.values import CutOff

# The first that fits is chosen. The last three name a model, so the API comes last.
KINDS: list[type[JudgeVersion]] = [
    RecordedVersion,
    FunctionVersion,
    PasteVersion,
    CommandVersion,
    ApiVersion,
]


def build_version(
    judge: JudgeSettings,
    *,
    definition: str,
    user_word: str,
    prompt: str,
    examples: Sequence[Example],
    root: Path = Path(),
) -> JudgeVersion:
    kind = _kind(dict(judge))
    return kind(
        definition=as_typed(definition),
        user_word=user_word,
        model_version=judge.model_version,
        inputs=judge.inputs,
        cut_off=CutOff.of(judge.fail_below, judge.fail_above),
        files=judge.files,
        files_digest=files_digest(judge.files, root),
        **kind.own_fields(judge, prompt, examples),
        **kind.fields_on_disk(judge, root),
    )


def parse_version(body: str) -> JudgeVersion:
    return _kind(orjson.loads(body)).model_validate_json(body)


def _kind(values: Mapping[str, object]) -> type[JudgeVersion]:
    return next(kind for kind in KINDS if values.get(kind.chosen_by))
