"""Generated traffic of three systems, on each of which a recorded judge errs differently."""

import random

import truerate

from support.projects import DEFINITION, MODE, record, truth

# System -> its failure rate, and the judge's catch rate and false alarm rate there.
SYSTEMS = {"a": (0.1, 0.95, 0.03), "b": (0.1, 0.95, 0.03), "c": (0.6, 0.3, 0.03)}


def rows(prefix, sizes, rate=None, seed=0, **fields):
    """The shares are exact, so that a test knows each system's true rate."""
    made = []
    for system, size in sizes.items():
        usual, catches, alarms = SYSTEMS.get(system, SYSTEMS["a"])
        fails = round(size * (rate or usual))
        for label, count, flagged in (("fail", fails, catches), ("pass", size - fails, alarms)):
            for number in range(count):
                verdict = "fail" if number < round(count * flagged) else "pass"
                trace_id = f"{prefix}{system}-{label}-{number}"
                made.append(record(trace_id, system_name=system, said=verdict, **fields))
    random.Random(seed).shuffle(made)
    return made


def labelled(made):
    return [row | {"human": truth(row["id"])} for row in made]


def validated(root, sizes=None):
    """Its labels hold many traces of system a, a few of b, and none of c."""
    project = truerate.init(
        root,
        mode=MODE,
        definition=DEFINITION,
        verdict_field="said",
        model_version="1",
        progress=False,
    )
    made = rows("known", sizes or {"a": 150, "b": 16}, rate=0.5)
    project.import_traces(labelled(made), label="human")
    project.tune()
    project.final(yes=True)
    return project


def label_audits(project, most=None):
    query = "SELECT DISTINCT trace_id, position FROM audit_draws WHERE label IS NULL ORDER BY 2"
    waiting = dict.fromkeys(row["trace_id"] for row in project.sql(query).rows)
    given = [{"id": one, "human": truth(one)} for one in list(waiting)[:most]]
    project.import_traces(given, label="human", labels_only=True)


def by_name(result):
    return {one.name: one for one in result.slices}
