"""Operations that give labels or take them back."""

from contextlib import ExitStack
from datetime import timedelta

import pytest

from truerate.labels import leases
from truerate.settings import edit_settings
from truerate.values import now

from support.histories.judges import truth_in
from support.histories.ledger import Vote
from support.projects import MODE, truth

OTHER = {"fail": "pass", "pass": "fail"}


def add(history, by_verdict=False):
    random, earlier = history.random, list(history.group.values())
    rows = history.new_rows(random.randint(16, 24), random.randint(16, 24))
    for row in rows:
        joins = earlier and random.random() < 0.15
        row["session_id"] = history.group[row["id"]] = (
            random.choice(earlier) if joins else row["id"]
        )
    rows = [row | {"human": truth(row["id"])} for row in rows]
    _import(history, rows, *["--picked-by-verdict"] * by_verdict)


def add_suspects(history):
    add(history, by_verdict=True)


def second_opinions(history):
    """A file from another reviewer, on a few traces or on all."""
    random, ledger = history.random, history.ledger
    whole = [one for one, votes in ledger.given.items() if ledger.votes(one) == votes]
    chosen = random.sample(whole, min(len(whole), random.choice([4, 12, len(whole)])))
    rows = [
        {"id": one, "human": OTHER[truth(one)] if place < 3 else truth(one)}
        for place, one in enumerate(chosen)
    ]
    if rows:
        _import(history, rows, "--labels-only")


def withdraw(history):
    number = history.random.choice(list(history.imports))
    assert history.run("import", "--withdraw", number).code == 0
    drawn = history.drawn()
    for trace_id, votes in history.ledger.given.items():
        for vote in votes:
            vote.withdrawn |= vote.import_id == number and trace_id not in drawn


def import_again(history):
    """Only the labels that were withdrawn are new."""
    for command, rows in list(history.imports.values()):
        if any(_is_new(history, row["id"], command[-1]) for row in rows):
            _run_import(history, command, rows)


def relabel(history):
    random, ledger = history.random, history.ledger
    for trace_id in random.sample(ledger.labelled, min(3, len(ledger.labelled))):
        reviewer = random.choice(["owner", *(vote.reviewer for vote in ledger.votes(trace_id))])
        label, resolves = random.choice(list(OTHER)), random.random() < 0.2
        _by_hand(history, trace_id, label, reviewer, resolves)


def settle_labels(history):
    """Every label of the test and the reserve is put right, and every tie is resolved."""
    import_again(history)
    history.check("import_again")
    ledger = history.ledger
    with history.api.label(MODE, queue="conflicts", reviewer="owner") as session:
        for question in iter(session.next, None):
            one = question.trace_id
            assert ledger.label(one) is None or ledger.label(one) != ledger.blind_label(one)
            blind = one not in history.readable or ledger.is_blind_tie(one)
            session.answer(question, fail=truth(one) == "fail")
            ledger.add(one, Vote("owner", truth(one), blind, resolves=True))
    assert all(map(ledger.label, ledger.labelled)), "every tie was in the queue"
    for one in ledger.labelled:
        if history.splits.get(one) in ("test", "reserve") and ledger.label(one) != truth(one):
            _by_hand(history, one, truth(one), "owner", resolves=True)


def review_new_traces(history):
    assert history.run("import", history.write(history.new_rows(3, 3))).code == 0
    _review_together(history, MODE, "new")


def review_audits(history):
    _review_together(history, None, "audit")


def label_audits(history):
    """A file labels every drawn trace that has no label, and breaks the ties."""
    drawn = history.read("SELECT mode, trace_id FROM {audit_draws} ORDER BY position")
    for mode in {mode for mode, _ in drawn}:
        ledger = history.ledgers[mode]
        own = dict.fromkeys(one for of, one in drawn if of == mode)
        waiting = [
            one
            for one in own
            if ledger.label(one) is None
            and all(vote.blind and vote.reviewer != "auditor" for vote in ledger.votes(one))
        ]
        if rows := [{"id": one, "human": truth_in(mode, one)} for one in waiting]:
            flags = "--mode", mode, "--label", "human", "--labels-only", "--reviewer", "auditor"
            assert history.run("import", history.write(rows), *flags).code == 0
            for row in rows:
                ledger.add(row["id"], Vote("auditor", row["human"], picked_by_verdict=True))


def _review_together(history, mode, queue):
    """Three reviewers take, answer, skip and undo in any order, and now and then go to lunch."""
    random, drawn = history.random, history.drawn()
    overlap = random.choice([0, 0.5, 1])
    edit_settings(history.bench.root / "truerate.toml", {("project",): {"overlap": overlap}})
    reading, leased, answers, away = {}, {}, {}, timedelta()
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(leases, "now", lambda: now() + away)
        sessions = {
            name: stack.enter_context(history.api.label(mode, queue=queue, reviewer=name))
            for name in ("ana", "ben", "cai")
        }
        for _ in range(16):
            name, chance = random.choice(list(sessions)), random.random()
            session = sessions[name]
            if chance < 0.05:
                away, leased = away + timedelta(minutes=11), {}
            elif name not in reading:
                leased.pop(name, None)
                if question := session.next():
                    assert question.trace_id not in leased.values(), "one reader at a time"
                    for asked in question.modes:
                        said = {v.reviewer for v in history.ledgers[asked].votes(question.trace_id)}
                        assert name not in said and len(said) <= (overlap > 0)
                    reading[name], leased[name] = question, question.trace_id
            elif chance < 0.15:
                session.skip(reading.pop(name))
            elif chance < 0.3 and answers.get(name):
                reading[name] = session.undo()
                leased[name] = reading[name].trace_id
                for vote in answers[name].pop():
                    vote.withdrawn = True
            else:
                question = reading.pop(name)
                votes = {}
                for asked in question.modes:
                    label = truth_in(asked, question.trace_id)
                    label = OTHER[label] if chance > 0.8 else label
                    votes[asked] = Vote(name, label, picked_by_verdict=question.trace_id in drawn)
                    history.ledgers[asked].add(question.trace_id, votes[asked])
                session.answer(question, fail=[m for m, v in votes.items() if v.label == "fail"])
                answers.setdefault(name, []).append(list(votes.values()))


def _by_hand(history, trace_id, label, reviewer, resolves):
    flags = f"--{label}", "--reviewer", reviewer, *["--resolve"] * resolves
    assert history.run("label", MODE, "--trace", trace_id, *flags).code == 0
    # A single label reaches the slices and differences views when truerate next reads them.
    history.api.sql("FROM slices")
    blind = trace_id not in history.readable or history.ledger.is_blind_tie(trace_id)
    by_verdict = trace_id in history.drawn()
    history.ledger.add(trace_id, Vote(reviewer, label, blind, resolves, by_verdict))


def _import(history, rows, *flags):
    path = history.write(rows)
    command = path, "--mode", MODE, "--label", "human", *flags, "--reviewer", f"file{path.stem}"
    _run_import(history, command, rows)


def _is_new(history, trace_id, reviewer):
    return not any(v.import_id and v.reviewer == reviewer for v in history.ledger.votes(trace_id))


def _run_import(history, command, rows):
    ledger, reviewer, drawn = history.ledger, command[-1], history.drawn()
    assert history.run("import", *command).code == 0
    number = history.api.imports()[0].import_id
    history.imports[number] = command, rows
    new = {row["id"]: row["human"] for row in rows if _is_new(history, row["id"], reviewer)}
    judged = history.readable & set(ledger.labelled)
    unheard = {one for one in judged if all(v.reviewer != reviewer for v in ledger.votes(one))}

    def is_blind(one):
        if one not in judged or ledger.is_blind_tie(one):
            return True
        alike = {other for other in judged if (other in drawn) == (one in drawn)}
        return one in unheard and 2 * len(alike & unheard & new.keys()) > len(alike)

    by_verdict = "--picked-by-verdict" in command
    votes = {
        one: Vote(
            reviewer,
            label,
            is_blind(one) and not (by_verdict and ledger.votes(one)),
            picked_by_verdict=by_verdict or one in drawn,
            import_id=number,
        )
        for one, label in new.items()
    }
    for one, vote in votes.items():
        ledger.add(one, vote)
