"""Sending traces and results out, and erasing them: sheet, export and forget."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from pydantic import Field

from truerate.app.api.base import ProjectBase
from truerate.app.api.options import Values, chosen, texts
from truerate.app.api.result import Result
from truerate.app.api.splits import named_mode
from truerate.arguments import within
from truerate.labels import Queue
from truerate.steps import Line, advise, step
from truerate.values import now
from truerate.wording import counted

_MOST_DAYS = 36_500


class SheetWritten(Result):
    path: Path
    mode: str
    reviewer: str
    traces: int


class Exported(Result):
    path: Path
    with_text: bool
    # View -> its number of rows.
    rows: dict[str, int]


class Forgotten(Result):
    traces: int
    replies: int
    # Judges whose prompt or examples showed one of the traces, and so are new versions now.
    changed_judges: tuple[str, ...]
    # With `older_than`: judge -> the old traces that were spared, since its validation needs them.
    kept: dict[str, tuple[str, ...]] | None = Field(exclude_if=lambda kept: kept is None)


class TraceMethods(ProjectBase):
    def sheet(
        self,
        path: str | Path,
        *,
        reviewer: str,
        mode: str | None = None,
        queue: str = Queue.NEW,
        size: int = 50,
        for_tuning: bool = False,
        overlap: bool = False,
    ) -> SheetWritten:
        """Write traces to a spreadsheet for a reviewer to label. `import_traces` reads it back."""
        from truerate.exchange import write_sheet

        project = self._open()
        for_all = mode is None and queue == Queue.AUDIT
        written = write_sheet(
            project,
            Path(path),
            modes=list(project.settings.modes) if for_all else [named_mode(project, mode)],
            reviewer=reviewer,
            queue=chosen("queue", Queue, queue),
            size=size,
            for_tuning=for_tuning,
            overlap=overlap,
        )
        return SheetWritten.read_from(written).described(
            [
                f"Wrote {counted(written.traces, 'trace')} of {written.mode} to {path} for "
                f"{written.reviewer}, who puts pass or fail in each `label` column and leaves "
                "`ref` alone.",
                advise("", step("import_traces", source=str(path)).to("read it back")),
            ]
        )

    def export(self, path: str | Path, *, with_text: bool = False) -> Exported:
        """Copy every view to a DuckDB file or a folder of Parquet, for dashboards."""
        from truerate.exchange import export_views

        rows = export_views(self._open(), Path(path), with_text=with_text)
        total = counted(sum(rows.values()), "row")
        text = "with trace text" if with_text else "with no trace text"
        return Exported(path=Path(path), with_text=with_text, rows=rows).described(
            [f"Wrote {len(rows)} views ({total}) to {path}, {text}."]
        )

    def forget(
        self,
        trace_ids: Values = None,
        *,
        older_than: int | None = None,
        yes: bool = False,
        lose_validation: bool = False,
    ) -> Forgotten:
        """Erase traces' text, and all that was said of them. Labels, verdicts and counts stay."""
        from truerate.exchange import forgetting

        within(0, _MOST_DAYS, older_than=older_than)
        before = None if older_than is None else now() - timedelta(days=older_than)
        done = forgetting.forget(
            self._open(),
            texts(trace_ids),
            before=before,
            confirmed=yes,
            lose_validation=lose_validation,
        )
        result = Forgotten.read_from(done, kept=done.kept if before else None)
        return result.described(_describe_forgotten(result, older_than))


def _describe_forgotten(done: Forgotten, older_than: int | None) -> Iterator[Line]:
    replies = counted(done.replies, "cached reply", "cached replies")
    yield f"Forgot {counted(done.traces, 'trace')} and {replies}."
    for judge in done.changed_judges:
        yield advise(
            f"{judge} showed some of that text, so that version of it is gone for good.",
            step("status"),
        )
    for judge, ids in (done.kept or {}).items():
        yield advise(
            f"Kept {counted(len(ids), 'older trace')} that the final test of {judge} needs "
            f"({', '.join(ids[:5])}{', ...' * (len(ids) > 5)}).",
            step("forget", older_than=older_than, lose_validation=True).to(
                "erase those too, after which it needs a new final test"
            ),
        )
    yield "Your source files, sheets, exports and git history are not touched."
