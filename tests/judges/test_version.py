import pytest
from pydantic import ValidationError

from truerate.judges import Example, parse_version
from truerate.models import price_of, supports_json_schema

from support.judging import make_version

PROMPT = "{{definition}}\n{{examples}}\n{{trace}}\n{{input}}\n"
EXAMPLE = Example(trace_id="e", label="fail", reason="Wrong town.", text="It is in Hull.")


def version(prompt=PROMPT, examples=(EXAMPLE,), **settings):
    return make_version(prompt, examples, **settings)


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"prompt": PROMPT + "Be strict."}, "the prompt"),
        ({"examples": [EXAMPLE.model_copy(update={"reason": "No."})]}, "the examples"),
        ({"definition": "It is rude."}, "the definition"),
        ({"model": "openai/other"}, "the model"),
        ({"model_version": "2"}, "the model version"),
        ({"params": {"temperature": 0}}, "the parameters"),
        ({"inputs": ["conversation"]}, "the inputs"),
        ({"slots": {"input": "output"}}, "the slots"),
        ({"batch": 10}, "the batch size"),
        ({"reply_format": "json_schema"}, "the reply format"),
        ({"pass_words": ["Yes"], "fail_words": ["No"]}, "the verdict words"),
        ({"command": "judge"}, "the command"),
        ({"paste": True, "batch": 1}, "copy and paste"),
    ],
)
def test_whatever_can_change_a_verdict_is_named(change, part):
    before, after = version(), version(**change)
    assert before.fingerprint != after.fingerprint
    assert [name for name in before.parts if before.parts[name] != after.parts[name]] == [part]
    assert parse_version(after.model_dump_json()).fingerprint == after.fingerprint


@pytest.mark.parametrize(
    "change",
    [
        {"prompt": "\ufeff" + PROMPT.replace("\n", "\r\n")},
        {"mode": "renamed", "api_base": "http://localhost:1", "concurrency": 2, "timeout": 5},
        {"slots": {"unused": "output"}},
    ],
)
def test_nothing_else_moves_the_fingerprint(change):
    assert version(**change).fingerprint == version().fingerprint


def test_examples_count_only_where_the_prompt_shows_them():
    assert version("{output}").fingerprint == version("{output}", examples=()).fingerprint


@pytest.mark.parametrize(
    ("model", "model_version", "pinned"),
    [
        ("anthropic/claude-haiku-4-5-20251001", None, True),
        ("openai/gpt-4o-2024-08-06", None, True),
        ("gpt-4-0613", None, True),
        ("vertex_ai/claude-3-5-sonnet@20240620", None, True),
        ("bedrock/anthropic.claude-3-haiku-20240307-v1:0", None, True),
        ("mistral/mistral-large-2411", None, True),
        ("ollama_chat/llama3", "sha256:365c0bd3c000", True),
        ("openai/gpt-4o", None, False),
        ("anthropic/claude-haiku-4-5", None, False),
        ("anthropic/claude-opus-4-6", None, True),
        ("anthropic/claude-haiku-5-5", None, True),
        ("openai/gpt-6-sol", None, True),
        ("gemini/gemini-3.5-flash", None, True),
        ("openai/ours", None, True),
        ("gemini/gemini-flash-latest", None, False),
        ("deepseek/deepseek-chat", None, False),
        ("ollama_chat/llama3", None, False),
        ("ollama_chat/model-2025-01-01:latest", None, False),
        ("openai/gpt-4o", "latest", False),
        ("openai/gpt-4o", " ", False),
    ],
)
def test_only_a_name_that_is_known_to_float_needs_a_pin(model, model_version, pinned):
    assert version(model=model, model_version=model_version).is_pinned is pinned


def test_a_models_price_and_schema_support_are_looked_up_by_provider():
    assert supports_json_schema("anthropic/claude-haiku-4-5-20251001")
    assert supports_json_schema("ollama_chat/anything")
    assert not supports_json_schema("openai/unheard-of")
    assert not supports_json_schema("deepseek/deepseek-v4-pro")
    assert price_of("openai/gpt-4o-mini") == price_of("gpt-4o-mini") is not None
    assert price_of("hosted_vllm/gpt-4o-mini") is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"params": {"api_key": "x"}}, "environment"),
        ({"params": {"extra_headers": {"Authorization": "x"}}}, "environment"),
        ({"params": {"fallbacks": ["other"]}}, "truerate sets it"),
        ({"model": None}, "model is required"),
        ({"api_base": "localhost:8000"}, "http://"),
        ({"command": "judge 'unclosed"}, "quotation"),
        ({"command": "judge", "paste": True}, "keep one"),
        ({"command": "judge", "params": {"temperature": 0}}, "cannot reach"),
        ({"pass_words": ["Yes"]}, "set both"),
        ({"pass_words": ["Yes"], "fail_words": ["yes"]}, "in both"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        version(**settings)


def test_a_new_judge_is_asked_for_a_short_explanation_and_not_its_reasoning(bench):
    bench.add(fails=20, passes=20)
    bench.set_judge(batch=5)
    request = bench.ok("tune", "--dry-run")["request"]
    assert '"id": "<the id>", "critique": "<a short explanation>"' in request
    assert "reasoning" not in request
    old, new = (version(batch=5, **own) for own in ({}, {"batch_critique": "a short explanation"}))
    assert old.fingerprint != new.fingerprint
