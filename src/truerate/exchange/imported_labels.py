"""From the labels that a source holds to those that are stored: whose each is, and which stands."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from truerate.errors import BadInput
from truerate.exchange.import_report import ImportOptions
from truerate.labels import UNNAMED_REVIEWER, NewLabel, Picked, known_spelling
from truerate.project_folder import ProjectFolder
from truerate.traces import FoundLabel, Staged, labels_in_force, plain_name
from truerate.watching import watcher


def new_labels(
    project: ProjectFolder,
    source: str,
    found: Sequence[FoundLabel],
    modes: Mapping[str | None, str],
    options: ImportOptions,
) -> tuple[list[NewLabel], int]:
    """Each reviewer's last word on each trace, and on how many the file gives both labels.

    `modes` gives the failure mode for each `mode` of the labels.
    """
    labels, undecided = [], 0
    named, spelt = _reviewers_of_columns(found, options), known_spelling(project)
    for asked, mode in modes.items():
        own = [x for x in found if x.mode == asked]
        own = [
            *(x._replace(reviewer=named[x.field]) for x in own if x.field in named),
            *_as_named_before(project, mode, [x for x in own if x.field not in named], options),
        ]
        own = [x._replace(reviewer=x.reviewer and spelt(x.reviewer)) for x in own]
        last = labels_in_force(own, spelt(options.reviewer or UNNAMED_REVIEWER))
        both = {key for key, rows in last.items() if len(rows) > 1}
        if both and not options.skip_bad:
            raise BadInput(
                f"{source} labels the id {min(both)[0]!r} both pass and fail, and nothing says "
                "which stands. If several people labelled it, name the field that says who with "
                "--reviewer-field, or add --skip-bad to count each such row as one reviewer's vote."
            )
        undecided += len(both)
        labels += [
            NewLabel(
                mode=mode,
                trace_id=trace_id,
                label=label.value,
                reviewer=reviewer if vote == 1 else f"{reviewer} ({vote})",
                reason=label.reason,
                close_call=label.close_call,
                labelled_at=label.time,
                picked=Picked.SUSPECT if options.picked_by_verdict else Picked.IMPORTED,
                for_tuning=options.for_tuning,
                from_file=True,
                from_field=label.field,
            )
            for (trace_id, reviewer), rows in last.items()
            for vote, label in enumerate(rows, 1)
        ]
    return labels, undecided


def count_by_reviewer(labels: Iterable[NewLabel]) -> dict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        counts[label.mode][label.reviewer] += 1
    return dict(counts)


def refuse_column_as_reviewer(source: str, staged: Staged, options: ImportOptions) -> None:
    """A column of names, given as one name, would make one reviewer of all who are in it."""
    columns = set(map(plain_name, staged.keys)) - set(map(plain_name, staged.label_fields))
    for name in filter(None, (options.reviewer, *options.column_reviewers.values())):
        if plain_name(name) in columns:
            raise BadInput(
                f"{name!r} is a column of {source}, and --reviewer takes a person's name. If that "
                "column says who gave each label, name it with --reviewer-field."
            )


def _reviewers_of_columns(
    found: Sequence[FoundLabel], options: ImportOptions
) -> dict[str | None, str]:
    """By each column's name as the file spells it."""
    given = {plain_name(column): name for column, name in options.column_reviewers.items()}
    fields = {label.field for label in found if label.field} if given else ()
    if stray := given.keys() - set(map(plain_name, fields)):
        column = next(one for one in options.column_reviewers if plain_name(one) in stray)
        raise BadInput(f"{column!r} holds no labels of one person, so it takes no --reviewer.")
    return {one: given[plain_name(one)] for one in fields if plain_name(one) in given}


def _as_named_before(
    project: ProjectFolder, mode: str, labels: Sequence[FoundLabel], options: ImportOptions
) -> list[FoundLabel]:
    """One column is one vote, whether it is imported alone or beside other reviewers' columns."""
    columns = {label.field for label in labels if label.field and label.reviewer == label.field}
    if columns and options.reviewer:
        raise BadInput(
            "--reviewer has no effect where each column, or each place in a list, is one reviewer."
        )
    earlier: defaultdict[str, list[str]] = defaultdict(list)
    for reviewer, field in project.store.tuples(
        "SELECT reviewer, arg_max(from_field, label_id) FROM {labels} "
        "WHERE mode = $mode AND from_field IS NOT NULL AND NOT withdrawn GROUP BY reviewer",
        mode=mode,
    ):
        earlier[plain_name(field)].append(reviewer)
    names: dict[tuple[str | None, str | None], str] = {}
    for field in sorted({label.field for label in labels if label.field}):
        givers = earlier[plain_name(field)]
        if itself := [name for name in givers if plain_name(name) == plain_name(field)]:
            names[field, field] = itself[0]
            names[field, None] = options.reviewer or itself[0]
        elif field in columns and len(givers) == 1:
            names[field, field] = givers[0]
            watcher().note(f"{field!r} was imported before, and stays the reviewer {givers[0]}.")
    return [x._replace(reviewer=names.get((x.field, x.reviewer), x.reviewer)) for x in labels]
