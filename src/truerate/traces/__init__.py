"""The one trace model: reading it from files, rendering it and redacting it."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.traces.conditions import Condition, NotComparable, quoted
    from truerate.traces.cut_text import CUT_IN_LOG, is_cut
    from truerate.traces.faults import MOST_SKIPPED, BadRow, Faults, json_text
    from truerate.traces.field_values import (
        field_at,
        flat_fields,
        is_source_file,
        items_of,
        value_text,
    )
    from truerate.traces.live.address import address_within, is_live
    from truerate.traces.live.fetching import check_connection
    from truerate.traces.model import Message, Trace
    from truerate.traces.passages import blind_passages
    from truerate.traces.platforms.steps import STEP_IDS
    from truerate.traces.readers.chat_shapes import as_text
    from truerate.traces.readers.field_columns import field_columns
    from truerate.traces.readers.field_names import Record, id_text, plain_name, without
    from truerate.traces.readers.files.base import RowFile
    from truerate.traces.readers.files.frames import rows_of
    from truerate.traces.readers.files.given_tables import given_table
    from truerate.traces.readers.files.json_values import parse_json, parsed_cell
    from truerate.traces.readers.files.sources import is_read_once, open_source
    from truerate.traces.readers.intake import labels_in_force
    from truerate.traces.readers.label_reading import FoundLabel
    from truerate.traces.readers.label_words import (
        LabelWords,
        UnclearLabel,
        UnknownWord,
        is_ticked,
        number_in,
        word_of,
    )
    from truerate.traces.readers.layout import SCORES
    from truerate.traces.readers.log_windows import draw_windows
    from truerate.traces.readers.options import LabelOptions, ReadOptions
    from truerate.traces.readers.reader import (
        Choice,
        Staged,
        parquet_rows,
        read_source,
        staged_traces,
    )
    from truerate.traces.readers.recorded import Recorded, Recording, read_recorded
    from truerate.traces.readers.required_fields import NEEDS_TEXT
    from truerate.traces.readers.sample import DrawnSample, draw_sample
    from truerate.traces.readers.skimming import NoTimes
    from truerate.traces.readers.staged_file import StagedFile
    from truerate.traces.readers.times import read_time
    from truerate.traces.readers.trace_files import field_list, open_trace_files
    from truerate.traces.readers.understanding import TOO_MANY_TO_BE_CHANCE
    from truerate.traces.readers.verdict_words import NO_VERDICT_WORDS
    from truerate.traces.redaction import REDACTED, Redactor
    from truerate.traces.rendering import (
        OWN_TAGS,
        RENDERING,
        answer_has_moved,
        defuse,
        item_text,
        plain_text,
        render_source,
        render_trace,
    )
    from truerate.traces.slice_keys import (
        FEWEST_LABELLED,
        FEWEST_TRACES,
        OTHER,
        SliceKey,
        large_slices,
        slice_fields,
        slice_value,
    )
    from truerate.traces.stored import content_hashes, load_trace, load_traces, no_such_trace
    from truerate.traces.tables import (
        KEPT_PLACES,
        OTHER_IDS,
        REREADINGS,
        TRACES,
        KeptPlace,
        OtherId,
        Rereading,
        TraceColumns,
    )
    from truerate.traces.tool_uses import ToolUse, reading_order
    from truerate.traces.turns import BRIEF, copy_key, turn_marks
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
