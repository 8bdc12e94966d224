"""Taking forgotten traces out of prompts, their example files and the versions on record."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import orjson

from truerate.exchange.relied_on import versions_relied_on
from truerate.files import read_text, write_text
from truerate.judges import (
    VERSIONS,
    Example,
    ExampleSet,
    JudgeVersion,
    examples_in,
    examples_path,
    parse_version,
    prompt_paths,
    read_example_file,
    record_version,
    saved_set,
    write_example_file,
)
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace, load_traces

FORGOTTEN = "[forgotten]"
# Anything shorter may be in a prompt by chance.
_SHORTEST_QUOTE = 20


@dataclass(frozen=True)
class Scrub:
    project: ProjectFolder
    prompts: dict[Path, str]
    example_files: dict[Path, list[ExampleSet]]
    # By the fingerprint that each had. It no longer has it, so it can never pass for validated.
    versions: dict[str, JudgeVersion]
    # Judges that become a new version, or lose one that they rely on.
    judges: tuple[str, ...]
    # Judge -> the chosen traces that its validation, or its unfinished final test, needs.
    needed: dict[str, set[str]]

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


def plan_scrub(project: ProjectFolder, chosen: str) -> Scrub:
    """`chosen` is SQL for the rows of trace_id and content_hash that are to go."""
    store = project.store
    labelled = (
        f"SELECT trace_id FROM {{stored.labels}} SEMI JOIN {chosen} USING (trace_id, content_hash)"
    )
    gone = {trace_id for (trace_id,) in store.tuples(labelled)}
    relied_on = versions_relied_on(project)
    # One that was validated in another data folder goes on record, so that its loss does too.
    for one in relied_on:
        record_version(project, one.version)
    stored = {r.fingerprint: parse_version(r.body) for r in store.find(VERSIONS)}
    own_prompts = prompt_paths(project)
    paths = set(own_prompts.values())
    paths.update((project.root / "prompts").rglob("*.md"))  # Drafts, and former judges' prompts.
    prompts = {path: read_text(path) for path in paths if path.is_file()}
    quotes = _quotes(
        project, chosen, [*prompts.values(), *(one.wording for one in stored.values())]
    )

    def cleaned(prompt: str) -> str:
        for quote in sorted(quotes, key=len, reverse=True):
            prompt = prompt.replace(quote, FORGOTTEN)
        return prompt

    def kept(examples: tuple[Example, ...]) -> tuple[Example, ...]:
        return tuple(example for example in examples if example.trace_id not in gone)

    def scrubbed(old: JudgeVersion) -> JudgeVersion:
        reworded = old.reworded(cleaned(old.wording))
        return reworded.model_copy(update={"examples": kept(old.examples)})

    def without_gone(saved: ExampleSet) -> ExampleSet:
        examples = examples_in(project, saved) or ()
        if kept(examples) == examples:
            return saved
        return saved.holding(kept(examples), with_text=saved.digest is None)

    def is_changed(judge: str) -> bool:
        saved, path = saved_set(project, judge), own_prompts[judge]
        return path in new_prompts or (saved is not None and without_gone(saved) != saved)

    needed: dict[str, set[str]] = defaultdict(set)
    for one in relied_on:
        shown = {example.trace_id for example in one.version.examples}
        shown.update(*(ids for quote, ids in quotes.items() if quote in one.version.wording))
        needed[one.judge] |= gone & load_traces(project, {*shown, *one.unfinished_test}).keys()

    # A judge that was removed or renamed leaves its examples behind.
    files = {examples_path(project, judge) for judge in own_prompts}
    files.update((project.root / "prompts").rglob("*.examples.json"))
    sets = {path: list(read_example_file(path).sets) for path in files}
    new_prompts = {path: cleaned(old) for path, old in prompts.items() if cleaned(old) != old}
    versions = {name: scrubbed(old) for name, old in stored.items() if scrubbed(old) != old}
    losers = {one.judge for one in relied_on if one.version.fingerprint in versions}
    return Scrub(
        project,
        new_prompts,
        {path: new for path, old in sets.items() if (new := list(map(without_gone, old))) != old},
        versions,
        tuple(name for name in own_prompts if name in losers or is_changed(name)),
        {judge: ids for judge, ids in needed.items() if ids},
    )


def _quotes(project: ProjectFolder, chosen: str, prompts: list[str]) -> dict[str, set[str]]:
    """Each message or reason in a prompt that no other trace has, and whose it is."""
    store, text = project.store, "\n".join(set(prompts))
    same = f"JOIN {chosen} USING (trace_id, content_hash)"
    said = store.tuples(f"SELECT reason, trace_id FROM {{stored.labels}} SEMI {same}")
    # Only a labelled trace has been read by whoever wrote the prompt.
    for row in store.stream(
        f"SELECT * FROM {{stored.traces}} SEMI {same} WHERE NOT forgotten "
        "AND trace_id IN (SELECT trace_id FROM {stored.labels})"
    ):
        trace = Trace.from_row(row)
        texts = [*trace.context, *(message.text for message in trace.messages)]
        texts += [call.arguments for message in trace.messages for call in message.tool_calls]
        said += [(one, trace.id) for one in texts]
    found: dict[str, set[str]] = defaultdict(set)
    for one, trace_id in said:
        if one and len(one) >= _SHORTEST_QUOTE and one in text:
            found[one].add(trace_id)
    elsewhere = (
        f"SELECT 1 FROM {{stored.traces}} ANTI {same} WHERE contains(content, $text) LIMIT 1"
    )
    return {
        one: ids
        for one, ids in found.items()
        if not store.value(elsewhere, text=orjson.dumps(one).decode())
    }
