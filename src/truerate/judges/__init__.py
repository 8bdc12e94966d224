"""What gives a trace a verdict: the kinds of judge, their versions, prompts and replies."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.judges.editing import JudgeForm, missing_field
    from truerate.judges.example_files import (
        ExampleSet,
        examples_in,
        examples_path,
        prompt_path,
        prompt_paths,
        read_example_file,
        saved_set,
        write_example_file,
    )
    from truerate.judges.examples import (
        ensure_examples,
        examples_for,
        repick_examples,
        rewrite_examples,
        shown_examples,
    )
    from truerate.judges.kinds.api import on_model
    from truerate.judges.kinds.called import ask
    from truerate.judges.kinds.choice import build_version, parse_version
    from truerate.judges.kinds.paste import (
        accept_answer,
        drop_waiting,
        has_pasted_answers,
        next_prompt,
    )
    from truerate.judges.kinds.prompted import prompted
    from truerate.judges.kinds.recorded import RAN_ELSEWHERE
    from truerate.judges.leaks import refuse_leaks
    from truerate.judges.own_files import scripts_in
    from truerate.judges.prompt import preview_text, request_text, starter_prompt
    from truerate.judges.recorded_fields import (
        ShownFields,
        recorded_versions,
        verdict_fields,
        without_fields,
    )
    from truerate.judges.recorded_values import (
        claim_values,
        refuse_values_of_other_versions,
        values_of_other_versions,
    )
    from truerate.judges.recorded_words import why_unreadable, with_pass_word_saved
    from truerate.judges.restoring import check_restorable, judges_changed_with, restore_version
    from truerate.judges.runs import (
        Limits,
        call_options,
        find_run,
        in_blind_order,
        run_id_for,
        run_judge,
        run_verdicts,
        sent_differently,
    )
    from truerate.judges.score_replies import asking_for_score
    from truerate.judges.stored_versions import (
        current_version,
        fields_to_show,
        forgotten_versions,
        is_redefined,
        record_version,
        stored_version,
    )
    from truerate.judges.tables import RUNS, VERDICTS, VERSIONS, Purpose, Run, StoredVerdict
    from truerate.judges.template import Placeholder, placeholders, split_prompt
    from truerate.judges.version import Example, JudgeVersion, changed_parts, describe_changes
    from truerate.judges.version_changes import PartChange, changes_between
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
