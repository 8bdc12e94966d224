"""What a caller can say about how a source is read."""

from pydantic import Field

from truerate.settings import FieldMapping
from truerate.values import Frozen


class LabelOptions(Frozen):
    # A field, or in a tool's export the name of a person's score. `a,b` is one for each reviewer.
    field: str
    # The failure mode, where one source holds the labels of several.
    mode: str | None = None
    why: str | None = None
    # The field that names each label's reviewer. A field called `reviewer` is found unasked.
    reviewer: str | None = None
    fail_values: tuple[str, ...] = ()
    pass_values: tuple[str, ...] = ()
    # A rating under the first, or over the second, is a fail. One that equals it is a pass.
    rating_fails_below: float | None = None
    rating_fails_above: float | None = None
    # For verdicts that are whole replies: a regular expression whose group holds the verdict.
    pattern: str | None = None


class ReadOptions(Frozen):
    # Asked for in so many words: a source that lacks one of these is an error.
    fields: FieldMapping = Field(default_factory=FieldMapping)
    # The project's mapping, used only where a row has those fields.
    saved: FieldMapping = Field(default_factory=FieldMapping)
    redact: tuple[str, ...] = ()
    # The zone of times that name none. Unset, they are in UTC.
    timezone: str | None = None
    # Only the rows that meet this condition. See conditions.py.
    where: str | None = None
    skip_bad: bool = False
    labels: LabelOptions | None = None
    # Those of further failure modes.
    more_labels: tuple[LabelOptions, ...] = ()
    # Read ids and labels, and pass over any trace text beside them.
    labels_only: bool = False
    # Where another tool recorded its judge's verdicts.
    verdicts: LabelOptions | None = None
    # Fields that a judge sees. Rows of one id that differ in them are two contents.
    judged_fields: tuple[str, ...] = ()

    @property
    def all_labels(self) -> tuple[LabelOptions, ...]:
        return (self.labels, *self.more_labels) if self.labels else ()
