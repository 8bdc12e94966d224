"""Tables of slices, as the results that hold them give them."""

from typing import Self

from truerate.app.api.options import Values, texts
from truerate.app.api.result import Result
from truerate.audits import Audit
from truerate.estimates import (
    Estimate,
    SliceTable,
    describe_table,
    newest_slices,
    slice_sample,
    way_to_rates,
)
from truerate.project_folder import ProjectFolder
from truerate.steps import Advice
from truerate.traces import slice_fields


class Slices(Result, SliceTable):
    # The audit that would give a rate to the slices that have none.
    next_step: Advice | None

    @classmethod
    def of(cls, project: ProjectFolder, table: SliceTable) -> Self:
        result = cls.read_from(table, next_step=way_to_rates(project, table))
        return result.described(describe_table(project, table))


def fields_in(by: Values) -> tuple[str, ...]:
    return slice_fields(texts(by))


def slices_of_run(
    project: ProjectFolder, judge: str, run: Audit | Estimate, by: tuple[str, ...]
) -> Slices:
    """The table that a flow has just stored, or else a new one."""
    stored = newest_slices(project, judge, by, run.run_id)
    table = stored[0] if stored else slice_sample(project, judge, run.sample_id, run.run_id, by)
    return Slices.of(project, table)
