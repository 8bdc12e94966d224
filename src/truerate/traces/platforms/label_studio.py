"""Label Studio's JSON export. Its `predictions` are a model's, and are never read."""

from collections.abc import Iterator

from truerate.traces.platforms.base import Format, Score, table, tables
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.layout import SCORES

TASK_ID = "label_studio_task"


def _plain(task: Record) -> Record:
    # The task's own id is only its number in Label Studio, so it never names a trace.
    scores = [score for one in tables(task.get("annotations")) for score in _scores(one)]
    return table(task["data"]) | {TASK_ID: task.get("id"), SCORES: scores}


def _scores(annotation: Record) -> Iterator[Score]:
    if annotation.get("was_cancelled") or annotation.get("last_action") == "rejected":
        return
    by = annotation.get("completed_by")
    reviewer = by.get("email") or by.get("id") if isinstance(by, dict) else by
    results = [(one.get("from_name"), table(one.get("value"))) for one in annotation["result"]]
    typed = (value["text"] for _, value in results if isinstance(value.get("text"), list))
    reason = "\n".join(line for lines in typed for line in lines)
    time = annotation.get("updated_at") or annotation.get("created_at")
    for name, value in results:
        if (chosen := value.get("choices", value.get("rating"))) is not None:
            yield Score(str(name), chosen, reason, reviewer, time)


TASKS = Format(
    "Label Studio",
    lambda row: "annotations" in row and bool(table(row.get("data"))),
    _plain,
    free_form=True,
)
