"""Picking a prompt's examples, from the examples split alone."""

from collections.abc import Sequence

from truerate.errors import BadInput, Refused
from truerate.judges.example_files import (
    examples_in,
    examples_path,
    prompt_paths,
    read_example_file,
    save_examples,
    saved_set,
    write_example_file,
)
from truerate.judges.prompt import wants_examples
from truerate.judges.stored_versions import current_version, read_prompt, record_version
from truerate.judges.version import Example
from truerate.labels import Member, Members, Split, assign_splits
from truerate.project_folder import ProjectFolder
from truerate.steps import advise, step
from truerate.traces import load_traces, render_trace
from truerate.values import PassFail, digest
from truerate.watching import watcher
from truerate.wording import counted

# Every call pays for the examples, so a long one is picked only when there is no other.
LONG_EXAMPLE = 4000


def shown_examples(project: ProjectFolder, judge: str) -> tuple[Example, ...]:
    version = current_version(project, judge)
    version.refuse_absent_examples()
    return version.examples


def examples_for(project: ProjectFolder, judge: str, members: Members) -> tuple[Example, ...]:
    """The judge's saved examples or, the first time, the ones it would get. Saves nothing."""
    if not wants_examples(read_prompt(project, judge)):
        return ()
    if saved_set(project, judge):
        return shown_examples(project, judge)
    # When only the inputs changed, the same traces are shown in the new way.
    sets = read_example_file(examples_path(project, judge)).sets
    earlier = next((old.examples for old in reversed(sets) if old.mode == members.mode), ())
    earlier_ids = {example.trace_id for example in earlier}
    pool = _candidates(project, judge, members)
    return tuple(example for example in pool if example.trace_id in earlier_ids) or _pick(pool)


def ensure_examples(project: ProjectFolder, judge: str, members: Members) -> None:
    if not wants_examples(read_prompt(project, judge)):
        return
    with project.store.lock():
        saved = saved_set(project, judge)
        if saved is None:
            _save(project, judge, examples_for(project, judge, members))
            return
    if saved.examples and not (saved.digest or project.settings.project.examples_in_git):
        watcher().note(
            advise(
                f"{examples_path(project, judge).name} holds traces' text, and git tracks it. To "
                "keep it there, set examples_in_git = true under [project].",
                step("examples", judge=judge, rewrite=True).to(
                    "take it out and keep the same version"
                ),
            )
        )
    for example in shown_examples(project, judge):
        member = members.by_id.get(example.trace_id)
        if member is not None and member.label != example.label:
            watcher().note(
                advise(
                    f"The label of the example {example.trace_id} has changed since it was picked.",
                    step("examples", judge=judge, repick=True).to("pick again"),
                )
            )


def repick_examples(
    project: ProjectFolder, judge: str, trace_ids: Sequence[str] = ()
) -> tuple[Example, ...]:
    """Pick again from today's labels, or use the named traces. This makes a new version."""
    settings = project.judge(judge)
    if not wants_examples(read_prompt(project, judge)):
        raise BadInput(f"{settings.prompt} has no {{{{examples}}}} placeholder, so it shows none.")
    pool = _candidates(project, judge, assign_splits(project, settings.mode))
    by_id = {example.trace_id: example for example in pool}
    if outside := [trace_id for trace_id in trace_ids if trace_id not in by_id]:
        raise Refused(
            "leak",
            f"The trace {outside[0]} is not in the examples split, and a prompt may show no other.",
            step("sql", query="SELECT * FROM splits WHERE split = $$examples$$").to(
                "see those that are"
            ),
        )
    examples = tuple(by_id[trace_id] for trace_id in trace_ids) or _pick(pool)
    with project.store.lock():
        _save(project, judge, examples)
    return examples


def rewrite_examples(project: ProjectFolder, judge: str) -> None:
    """Put their text in the file or take it out, as `examples_in_git` says. No version changes."""
    path, with_text = examples_path(project, judge), project.settings.project.examples_in_git
    with project.store.lock():
        shown_examples(project, judge)
        for name in prompt_paths(project):
            if examples_path(project, name) == path:
                _keep_text(project, name, current_version(project, name).examples)
        sets = []
        for saved in read_example_file(path).sets:
            examples = examples_in(project, saved)
            sets.append(saved.holding(examples, with_text=with_text) if examples else saved)
        if sets:
            write_example_file(path, sets)


def _save(project: ProjectFolder, judge: str, examples: Sequence[Example]) -> None:
    _keep_text(project, judge, examples)
    save_examples(project, judge, examples)
    held = "text" if project.settings.project.examples_in_git else "ids"
    watcher().note(
        f"Picked {counted(len(examples), 'example')} for the prompt. "
        f"{examples_path(project, judge).name}, beside it, holds their {held}."
    )


def _keep_text(project: ProjectFolder, judge: str, examples: Sequence[Example]) -> None:
    """The version on record holds it, whatever happens to those labels later."""
    if examples:
        record_version(project, current_version(project, judge, examples))


def _candidates(project: ProjectFolder, judge: str, members: Members) -> list[Example]:
    pool = members.within(Split.EXAMPLES)
    traces = load_traces(project, [member.trace_id for member in pool])
    inputs, user_word = project.judge(judge).inputs, project.settings.project.user_word

    def example(member: Member) -> Example:
        return Example(
            trace_id=member.trace_id,
            label=PassFail(str(member.label)),
            reason=member.reason,
            close_call=member.close_call,
            text=render_trace(traces[member.trace_id], inputs, user_word),
        )

    return sorted(
        map(example, pool),
        key=lambda one: (
            len(one.text) > LONG_EXAMPLE,
            one.reason is None,
            digest(project.seed, "example", one.trace_id),
        ),
    )


def _pick(pool: Sequence[Example]) -> tuple[Example, ...]:
    kinds = (
        [one for one in pool if one.label == PassFail.FAIL and not one.close_call],
        [one for one in pool if one.label == PassFail.PASS and not one.close_call],
        [one for one in pool if one.close_call],
    )
    return tuple(kind[0] for kind in kinds if kind)
