"""A judge's prompt and settings as a form, saved to the files that people also edit by hand."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel

from truerate.errors import BadInput
from truerate.files import write_text
from truerate.judges.example_files import prompt_paths
from truerate.judges.kinds.choice import build_version
from truerate.judges.stored_versions import read_prompt, stored_version
from truerate.judges.tables import RUNS, Purpose
from truerate.project_folder import ProjectFolder
from truerate.settings import BUILT_IN_INPUTS, edit_settings, edited_settings, parse_settings
from truerate.traces import Trace, flat_fields
from truerate.values import CutOff, as_score, digest

# The labelled traces, which a round judges, and enough of the others to stand for the rest.
_SOME_TRACES = """
    (FROM {stored.traces} SEMI JOIN {stored.labels} USING (trace_id) WHERE NOT forgotten LIMIT 5000)
    UNION ALL
    (FROM {stored.traces} ANTI JOIN {stored.labels} USING (trace_id) WHERE NOT forgotten LIMIT 1000)
"""


class JudgeForm(BaseModel):
    prompt: str = ""
    definition: str = ""
    model: str = ""
    model_version: str = ""
    api_base: str = ""
    verdict_field: str = ""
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
            api_base=settings.api_base or "",
            verdict_field=settings.verdict_field or "",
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
        if not definition.strip():
            raise BadInput("The definition is empty. Say what counts as a failure.")
        if settings.model and not self.model.strip():
            raise BadInput(f"The model is empty. Name one, such as {settings.model}.")
        if settings.verdict_field and not (self.model_version.strip() or settings.version_field):
            raise BadInput("The model version is empty. Say which version wrote the verdicts.")
        if settings.verdict_field and not self.verdict_field.strip():
            raise BadInput("The field is empty. Name the one that holds the verdict or the score.")
        for name in ("model", "model_version", "api_base", "verdict_field"):
            if (typed := getattr(self, name).strip()) != getattr(before, name):
                keys[name] = typed or None
        if keys.get("api_base") and not keys["api_base"].startswith(("http://", "https://")):
            raise BadInput("An address starts with http:// or https://.")
        if keys.get("verdict_field"):
            _refuse_unknown_fields(project, [keys["verdict_field"]])
        cut_off = CutOff.of(settings.fail_below, settings.fail_above)
        if cut_off and self.cut_off.strip() != before.cut_off:
            if (value := as_score(self.cut_off)) is None:
                raise BadInput(f"The cut-off must be a number, not {self.cut_off!r}.")
            keys[cut_off.setting] = value
        built_in = self.built_in if settings.prompt else before.built_in
        # Their order is part of the version, so it stays unless they really changed.
        if (set(built_in), self.named.strip()) != (set(before.built_in), before.named):
            named = [name.strip() for name in self.named.split(",") if name.strip()]
            added = [name for name in named if name not in (*settings.inputs, *BUILT_IN_INPUTS)]
            _refuse_unknown_fields(project, added)
            keys["inputs"] = _in_known_order(project, judge, [*built_in, *named])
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


def _in_known_order(project: ProjectFolder, judge: str, inputs: Sequence[str]) -> list[str]:
    """Inputs that the judge has had before come back in their order, and so as that version."""
    if not inputs:
        raise BadInput("The judge would see nothing. Tick the conversation, at least.")
    runs = project.store.find(RUNS, f"purpose = '{Purpose.FINAL_TEST}', finished_at", judge=judge)
    for fingerprint in dict.fromkeys(run.fingerprint for run in reversed(runs)):
        if set(known := stored_version(project, fingerprint).inputs) == set(inputs):
            return list(known)
    return list(dict.fromkeys(inputs))


def _refuse_unknown_fields(project: ProjectFolder, names: Sequence[str]) -> None:
    if fault := missing_field(project, names):
        raise BadInput(f"Nothing was saved. {fault}")


def missing_field(project: ProjectFolder, names: Sequence[str]) -> str | None:
    """Says so if the project has traces, and one of these fields is in none of them."""
    rows = project.store.stream(_SOME_TRACES) if names else ()
    traces = [Trace.from_row(row) for row in rows]
    for name in names:
        if traces and all(trace.field_value(name) is None for trace in traces):
            known = sorted({field for trace in traces for field, _ in flat_fields(trace.fields)})
            close = get_close_matches(name, known, n=1)
            hint = f"Their fields are: {', '.join(known[:20])}." if known else "They have none."
            return (
                f"None of the {len(traces):,} traces checked has a field {name!r}. "
                f"{f'Did you mean {close[0]}?' if close else hint}"
            )
    return None
