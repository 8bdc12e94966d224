"""Taking forgotten traces out of prompts, their example files and the versions on record."""

from dataclasses import dataclass
from pathlib import Path

import orjson

from truerate.files import read_text, write_text
from truerate.judging.version import Example, JudgeVersion
from truerate.project import Project
from truerate.protocol.example_files import (
    ExampleSet,
    examples_path,
    read_example_file,
    write_example_file,
)
from truerate.store.tables.verdicts import VERSIONS
from truerate.traces.model import Trace

FORGOTTEN = "[forgotten]"
# Anything shorter may be in a prompt by chance.
_SHORTEST_QUOTE = 20


@dataclass(frozen=True)
class Scrub:
    project: Project
    prompts: dict[Path, str]
    example_files: dict[Path, list[ExampleSet]]
    # By the fingerprint that each had. It no longer has it, so it can never pass for validated.
    versions: dict[str, JudgeVersion]

    @property
    def judges(self) -> tuple[str, ...]:
        project = self.project
        return tuple(
            name
            for name, judge in project.settings.judges.items()
            if project.root / judge.prompt in self.prompts
            or examples_path(project, name) in self.example_files
            or self._lost_a_tested_version(name)
        )

    def apply(self) -> None:
        for path, prompt in self.prompts.items():
            write_text(path, prompt)
        for path, sets in self.example_files.items():
            write_example_file(path, sets)
        for fingerprint, version in self.versions.items():
            self.project.store.rewrite(
                VERSIONS,
                "* REPLACE (if(fingerprint = $fingerprint, $body, body) AS body)",
                "fingerprint = $fingerprint",
                fingerprint=fingerprint,
                body=version.model_dump_json(),
            )

    def _lost_a_tested_version(self, judge: str) -> bool:
        query = "SELECT fingerprint FROM {stored.final_tests} WHERE judge = $judge"
        return any(one in self.versions for (one,) in self.project.store.tuples(query, judge=judge))


def plan_scrub(project: Project, chosen: str) -> Scrub:
    """`chosen` is SQL for the rows of trace_id and content_hash that are to go."""
    store = project.store
    labelled = (
        f"SELECT trace_id FROM {{stored.labels}} SEMI JOIN {chosen} USING (trace_id, content_hash)"
    )
    gone = {trace_id for (trace_id,) in store.tuples(labelled)}
    stored = {r.fingerprint: JudgeVersion.model_validate_json(r.body) for r in store.find(VERSIONS)}
    paths = {project.root / judge.prompt for judge in project.settings.judges.values()}
    paths.update((project.root / "prompts").rglob("*.md"))  # Drafts, and former judges' prompts.
    prompts = {path: read_text(path) for path in paths if path.is_file()}
    quotes = _quotes(project, chosen, [*prompts.values(), *(one.prompt for one in stored.values())])

    def cleaned(prompt: str) -> str:
        for quote in quotes:
            prompt = prompt.replace(quote, FORGOTTEN)
        return prompt

    def kept(examples: tuple[Example, ...]) -> tuple[Example, ...]:
        return tuple(example for example in examples if example.trace_id not in gone)

    # A judge that was removed or renamed leaves its examples behind.
    files = {examples_path(project, judge) for judge in project.settings.judges}
    files.update((project.root / "prompts").rglob("*.examples.json"))
    sets = {path: read_example_file(path).sets for path in files}
    versions = {
        name: old.model_copy(update={"prompt": cleaned(old.prompt), "examples": kept(old.examples)})
        for name, old in stored.items()
    }
    return Scrub(
        project,
        {path: cleaned(prompt) for path, prompt in prompts.items() if cleaned(prompt) != prompt},
        {
            path: [one.model_copy(update={"examples": kept(one.examples)}) for one in saved]
            for path, saved in sets.items()
            if any(kept(one.examples) != one.examples for one in saved)
        },
        {fingerprint: new for fingerprint, new in versions.items() if new != stored[fingerprint]},
    )


def _quotes(project: Project, chosen: str, prompts: list[str]) -> list[str]:
    """Messages and reasons that someone pasted into a prompt, and that no other trace has."""
    store, text = project.store, "\n".join(set(prompts))
    same = f"JOIN {chosen} USING (trace_id, content_hash)"
    said = {
        reason for (reason,) in store.tuples(f"SELECT reason FROM {{stored.labels}} SEMI {same}")
    }
    # Only a labelled trace has been read by whoever wrote the prompt.
    for row in store.stream(
        f"SELECT * FROM {{stored.traces}} SEMI {same} WHERE NOT forgotten "
        "AND trace_id IN (SELECT trace_id FROM {stored.labels})"
    ):
        trace = Trace.from_row(row)
        said.update(trace.context, (message.text for message in trace.messages))
        said.update(call.arguments for message in trace.messages for call in message.tool_calls)
    found = (one for one in said if one and len(one) >= _SHORTEST_QUOTE and one in text)
    elsewhere = (
        f"SELECT 1 FROM {{stored.traces}} ANTI {same} WHERE contains(content, $text) LIMIT 1"
    )
    own = [one for one in found if not store.value(elsewhere, text=orjson.dumps(one).decode())]
    return sorted(own, key=len, reverse=True)
