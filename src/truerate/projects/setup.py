"""Starting a project, or adding a failure mode or a judge to one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from truerate.errors import BadInput
from truerate.files import read_text, write_text
from truerate.judges import asking_for_score, build_version, scripts_in, starter_prompt
from truerate.models import supports_json_schema
from truerate.project_folder import ProjectFolder
from truerate.projects.schema import open_project
from truerate.settings import (
    SETTINGS_FILE,
    Settings,
    edited_settings,
    parse_settings,
    read_settings,
)
from truerate.values import CutOff


def add_judge(
    root: Path,
    *,
    mode: str,
    definition: str | None,
    judge: str,
    options: Mapping[str, Any],
    own_prompt: Path | None = None,
    user_word: str | None = None,
) -> ProjectFolder:
    """`options` are keys of the judge's table. Nothing is written unless all of it is sound."""
    path = root / SETTINGS_FILE
    before = read_settings(path) if path.exists() else Settings()
    _refuse_clash(path, before, mode, definition, judge)
    prompt, prompt_name = "", None
    if options["model"] or own_prompt:
        prompt = read_text(own_prompt) if own_prompt else _starter(options)
        prompt_name = _name_inside(root, own_prompt) or f"prompts/{judge}.md"
    table = {"mode": mode, "model": options["model"], "prompt": prompt_name, **options}
    # Decided once and written down, so that no upgrade can switch a version's reply format.
    by_api = options["model"] and not (options.get("command") or options.get("paste"))
    if by_api and not own_prompt and supports_json_schema(options["model"]):
        table["reply_format"] = table.get("reply_format") or "json_schema"
    if options["model"]:
        # Newer Claude models can refuse a prompt that asks for their reasoning.
        table["batch_critique"] = "a short explanation"

    tables: dict[tuple[str, ...], Mapping[str, Any]] = {}
    if user_word or not path.exists():
        tables["project",] = {"user_word": user_word or before.project.user_word}
    if mode not in before.modes:
        tables["modes", mode] = {"definition": definition}
    tables["judges", judge] = table
    text = edited_settings(path, tables)
    after = parse_settings(text, path)
    if scripts := scripts_in(after.judges[judge].command or "", root.resolve()):
        table["files"] = scripts
        text = edited_settings(path, tables)
        after = parse_settings(text, path)
    build_version(
        after.judges[judge].model_copy(update={"prompt": str(own_prompt or prompt_name)}),
        definition=after.modes[mode].definition,
        user_word=after.project.user_word,
        prompt=prompt,
        examples=(),
        root=root,
    )

    if prompt_name:
        _write_prompt(root / prompt_name, prompt)
    write_text(path, text)
    return open_project(root)


def _starter(options: Mapping[str, Any]) -> str:
    cut_off = CutOff.of(options.get("fail_below"), options.get("fail_above"))
    return asking_for_score(starter_prompt(), cut_off) if cut_off else starter_prompt()


def _write_prompt(prompt_path: Path, prompt: str) -> None:
    if not prompt_path.exists():
        write_text(prompt_path, prompt)
    elif read_text(prompt_path) != prompt:
        raise BadInput(
            f"{prompt_path} is already there. To use it, add: --prompt {prompt_path}. To keep "
            "it out of this judge, move it or give the judge another name with --judge."
        )


def _refuse_clash(
    path: Path, settings: Settings, mode: str, definition: str | None, judge: str
) -> None:
    if judge in settings.judges:
        raise BadInput(
            f"{path} already has the judge {judge}. Edit it there, or add another with --judge ID."
        )
    if mode not in settings.modes:
        if not definition:
            raise BadInput(f'{mode} is a new failure mode. Say what it is: --definition "..."')
    elif definition and definition.strip() != settings.modes[mode].definition:
        raise BadInput(
            f"{path} already defines {mode} in other words. Leave out --definition to add a "
            f"judge for it, or edit modes.{mode}.definition there."
        )


def _name_inside(root: Path, prompt: Path | None) -> str | None:
    """A prompt in the project is used in place. One outside is copied, so the folder can move."""
    if prompt is not None and prompt.resolve().is_relative_to(root.resolve()):
        return prompt.resolve().relative_to(root.resolve()).as_posix()
    return None
