"""A judge's prompt and settings as a form, saved to the files that people also edit by hand."""

from typing import Any, Self

from pydantic import BaseModel

from truerate.errors import BadInput
from truerate.files import write_text
from truerate.judges.example_files import prompt_paths
from truerate.judges.kinds.choice import build_version
from truerate.judges.stored_versions import read_prompt
from truerate.project_folder import ProjectFolder
from truerate.settings import BUILT_IN_INPUTS, edit_settings, edited_settings, parse_settings
from truerate.values import CutOff, as_score, digest


class JudgeForm(BaseModel):
    prompt: str = ""
    definition: str = ""
    model: str = ""
    model_version: str = ""
    # Empty for a judge that gives no score.
    cut_off: str = ""
    built_in: list[str] = []
    # Field names, with commas between them.
    named: str = ""
    # What the files held when the form was filled, so that a save never undoes another edit.
    based_on: str = ""

    @classmethod
    def of(cls, project: ProjectFolder, judge: str) -> Self:
        settings = project.judge(judge)
        path = prompt_paths(project).get(judge)
        cut_off = CutOff.of(settings.fail_below, settings.fail_above)
        form = cls(
            prompt=read_prompt(project, judge) if path and path.exists() else "",
            definition=project.definition(settings.mode),
            model=settings.model or "",
            model_version=settings.model_version or "",
            cut_off=f"{cut_off.value:.12g}" if cut_off else "",
            built_in=[name for name in settings.inputs if name in BUILT_IN_INPUTS],
            named=", ".join(name for name in settings.inputs if name not in BUILT_IN_INPUTS),
        )
        return form.model_copy(update={"based_on": digest(form.model_dump())})

    def save(self, project: ProjectFolder, judge: str) -> None:
        """Writes only what differs, and nothing unless the judge would work."""
        before, settings = JudgeForm.of(project, judge), project.judge(judge)
        if self.based_on != before.based_on:
            raise BadInput(
                "This judge's files changed since the form was filled, so nothing was saved. "
                "Copy your edits, then open it again."
            )
        # Browsers send every line break as CRLF.
        prompt, definition = (text.replace("\r\n", "\n") for text in (self.prompt, self.definition))
        keys: dict[str, Any] = {}
        if self.model.strip() != before.model:
            keys["model"] = self.model.strip()
        if self.model_version.strip() != before.model_version:
            keys["model_version"] = self.model_version.strip() or None
        cut_off = CutOff.of(settings.fail_below, settings.fail_above)
        if cut_off and self.cut_off.strip() != before.cut_off:
            if (value := as_score(self.cut_off)) is None:
                raise BadInput(f"The cut-off must be a number, not {self.cut_off!r}.")
            keys[cut_off.setting] = value
        built_in = self.built_in if settings.prompt else before.built_in
        # Their order is part of the version, so it stays unless they really changed.
        if (set(built_in), self.named.strip()) != (set(before.built_in), before.named):
            named = [name.strip() for name in self.named.split(",") if name.strip()]
            wanted = [*built_in, *named]
            kept = [name for name in settings.inputs if name in wanted]
            keys["inputs"] = list(dict.fromkeys([*kept, *wanted]))
        tables: dict[tuple[str, ...], dict[str, Any]] = {("judges", judge): keys}
        if definition.strip() != before.definition:
            tables["modes", settings.mode] = {"definition": definition.strip()}
        path = project.settings_path
        after = parse_settings(edited_settings(path, tables), path)
        build_version(
            after.judges[judge],
            definition=definition,
            user_word=after.project.user_word,
            prompt=prompt,
            examples=(),
            root=project.root,
        )
        if settings.prompt and prompt != before.prompt:
            write_text(project.root / settings.prompt, prompt)
        edit_settings(path, tables)
