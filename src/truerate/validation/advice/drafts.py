"""Having a model draft a rewording from half of the tuning disagreements.

The other half scores it. Nothing here writes a label or reads a test trace's verdict.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from truerate.errors import Incomplete, Refused
from truerate.files import write_text
from truerate.judges import (
    RUNS,
    JudgeVersion,
    Purpose,
    Run,
    ask,
    current_version,
    in_blind_order,
    placeholders,
    prompt_path,
    prompted,
    record_version,
    refuse_leaks,
    run_id_for,
    run_judge,
    stored_version,
)
from truerate.labels import Members, Split, load_members
from truerate.models import CallOptions
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.traces import OWN_TAGS, defuse, render_trace
from truerate.validation.advice.causes import causes_of
from truerate.validation.advice.comparisons import Comparison, Entrant, compare, round_entrant
from truerate.validation.advice.disagreements import Disagreement, find_disagreements
from truerate.validation.advice.tables import DRAFTS, Cause, Draft
from truerate.validation.tables import Round
from truerate.values import digest, now
from truerate.watching import watcher
from truerate.wording import counted

MOST_SHOWN = 12
LONGEST_TEXT = 6000
_TAGS = frozenset({"prompt", "disagreement", "reviewer", "judge"})


@dataclass(frozen=True)
class Suggestion:
    draft: Draft
    # The prompt of today against the draft, on traces that the draft did not see.
    comparison: Comparison


def draft_rewording(
    project: ProjectFolder, tuned: Round, writer: JudgeVersion, options: CallOptions
) -> Draft:
    """`writer` names the model that drafts. A draft that was cut off before scoring is reused."""
    judge, members = tuned.judge, load_members(project, tuned.mode)
    waiting = _latest_draft(project, judge, tuned.fingerprint)
    if waiting and not project.store.find(RUNS, fingerprint=waiting.fingerprint):
        return waiting
    shown, unseen = _halves(project, tuned, members)
    version = prompted(stored_version(project, tuned.fingerprint))
    watcher().note(f"1 call to {writer.name}, with {counted(len(shown), 'disagreement')}.")
    prompt = _prompt_in(ask(writer, _request(version, shown), options), version, judge)
    reworded = version.reworded(prompt)
    try:
        refuse_leaks(project, judge, reworded, members)
    except Refused as leak:
        raise Refused(
            "leak",
            "The draft quotes a trace that the judge is measured on, so it was thrown away.",
            step("suggest", judge=judge).to("get another"),
            excerpt=leak.excerpt,
        ) from None
    draft = Draft(
        judge=judge,
        base_fingerprint=version.fingerprint,
        fingerprint=reworded.fingerprint,
        unseen_trace_ids=unseen,
        disagreements_shown=len(shown),
        drafted_at=now(),
    )
    record_version(project, reworded)
    project.store.append(DRAFTS, [draft])
    return draft


def judge_draft(project: ProjectFolder, draft: Draft, options: CallOptions) -> Run:
    version = stored_version(project, draft.fingerprint)
    return run_judge(
        project,
        draft.judge,
        version,
        lambda: in_blind_order(project, draft.unseen_trace_ids),
        options,
        run_id=run_id_for(version, options, "draft", draft.judge, draft.unseen_trace_ids),
        purpose=Purpose.TUNING,
        title="Traces that the draft did not see",
    )


def score_draft(project: ProjectFolder, tuned: Round, draft: Draft, run: Run) -> Suggestion:
    return Suggestion(draft, compare(project, round_entrant(project, tuned), Entrant("draft", run)))


def accept_draft(project: ProjectFolder, judge: str) -> str:
    """Write the latest draft over the prompt that it was made from, and give that file's name."""
    draft = _latest_draft(project, judge, current_version(project, judge).fingerprint)
    if draft is None:
        raise Refused(
            "no_draft",
            f"There is no draft for {judge} as it is now, and an older one would undo your "
            "changes.",
            step("suggest", judge=judge),
        )
    write_text(prompt_path(project, judge), stored_version(project, draft.fingerprint).wording)
    return str(project.judge(judge).prompt)


def _latest_draft(project: ProjectFolder, judge: str, base_fingerprint: str) -> Draft | None:
    found = project.store.find(DRAFTS, "drafted_at", judge=judge, base_fingerprint=base_fingerprint)
    return next(reversed(found), None)


def _halves(
    project: ProjectFolder, tuned: Round, members: Members
) -> tuple[list[Disagreement], tuple[str, ...]]:
    """The disagreements to show, and the tuning traces outside their groups."""
    causes = causes_of(project, tuned.judge)
    usable = sorted(
        (
            one
            for one in find_disagreements(project, tuned)
            if causes.get(one.trace.id) in (None, Cause.MISREAD_RULE, Cause.UNREADABLE)
        ),
        key=lambda one: (one.kind, digest(project.seed, "suggest", one.trace.id)),
    )
    # Every other one, spread over each kind, so that both halves have some of each.
    shown = usable[:: max(2, -(-len(usable) // MOST_SHOWN))]
    seen = {members.group_of[one.trace.id] for one in shown}
    unseen = [
        member
        for member in members.within(Split.TUNING)
        if member.counts and members.group_of[member.trace_id] not in seen
    ]
    if not shown or len({member.label for member in unseen}) < 2:
        why = "too few groups to score a draft on" if shown else "none that rewording could mend"
        raise Refused(
            "no_disagreements",
            f"A draft is made from disagreements, and this round has {why}.",
            step("status", judge=tuned.judge).to("see the next step"),
        )
    return shown, tuple(member.trace_id for member in unseen)


def _request(version: JudgeVersion, shown: Sequence[Disagreement]) -> str:
    def part(tag: str, text: str, tags: frozenset[str] = _TAGS | OWN_TAGS) -> str:
        if len(text) > LONGEST_TEXT:
            text = f"{text[: LONGEST_TEXT // 2]}\n[...]\n{text[-LONGEST_TEXT // 2 :]}"
        return f"<{tag}>\n{defuse(text, tags)}\n</{tag}>\n"

    inputs = tuple(dict.fromkeys((*version.inputs, *version.seen_fields)))
    cases = (
        "<disagreement>\n"
        + part("trace", render_trace(one.trace, inputs, version.user_word), _TAGS)
        + part("reviewer", f"{one.member.label}. {one.member.reason or ''}")
        + part("judge", f"{one.verdict.verdict or 'no verdict'}. {one.judge_said}")
        + "</disagreement>"
        for one in shown
    )
    template = (files(__package__) / "drafting_prompt.md").read_text(encoding="utf-8")
    return template.format(
        definition=version.definition,
        prompt=version.wording,
        disagreements="\n\n".join(cases),
        placeholders=", ".join(dict.fromkeys(one.typed for one in placeholders(version.wording))),
    )


def _prompt_in(reply: str, version: JudgeVersion, judge: str) -> str:
    found = re.search(r".*<prompt>(.*)</prompt>", reply, re.DOTALL)
    prompt = (found[1] if found else reply).replace("\r\n", "\n").strip() + "\n"
    wanted, given = ({one.name for one in placeholders(text)} for text in (version.wording, prompt))
    again = (
        step("suggest", judge=judge).to("try again"),
        step("suggest", judge=judge, model="MODEL").to("ask a stronger model"),
    )
    if not given:
        raise Incomplete("The model's reply holds no prompt.", *again, excerpt=reply[:300])
    if given != wanted:
        changed = ", ".join(sorted(given ^ wanted))[:200]
        raise Incomplete("The draft adds or drops placeholders.", *again, excerpt=changed)
    if prompt.split() == version.wording.split():
        raise Incomplete("The draft is the same as the prompt.", *again)
    return prompt
