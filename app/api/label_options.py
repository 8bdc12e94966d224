"""From `--label` and the options beside it to how each failure mode's labels are read."""

from collections.abc import Collection, Mapping

from truerate.app.api.options import ByMode, FieldName, texts
from truerate.arguments import named_once, not_with
from truerate.errors import BadInput
from truerate.traces import LabelOptions, number_in


def labels_of_modes(
    modes: Collection[str],
    default: str | None,
    *,
    label: ByMode,
    why: ByMode = None,
    reviewer_field: FieldName | None = None,
    fail_value: ByMode = None,
    pass_value: ByMode = None,
    label_fail_below: ByMode = None,
    label_fail_above: ByMode = None,
) -> list[LabelOptions]:
    """A value written `MODE=VALUE` is for that one of `modes`, and any other is for all."""
    fields = _by_mode(modes, label)
    if not fields:
        raise BadInput("--label names no field.")
    if unnamed := fields.pop(None, None):
        parts = [part.strip() for part in ",".join(unnamed).split(",")]
        named_as_modes = default is None and len(modes) > 1 and set(parts) <= set(modes)
        for mode, names in (
            {p: [p] for p in parts}.items() if named_as_modes else [(default, unnamed)]
        ):
            fields.setdefault(mode, []).extend(names)
    elif default not in (None, *fields):
        raise BadInput(f"--mode {default} has no effect when each --label names its own mode.")
    if None in fields and len(fields) > 1:
        raise BadInput(f"--label {fields[None][0]} names no failure mode. Write it as MODE=FIELD.")

    def given(flag: str, values: ByMode, mode: str | None) -> list[str]:
        found = _by_mode(modes, values)
        if stray := found.keys() - fields.keys() - {None}:
            raise BadInput(
                f"--{flag} names the mode {stray.pop()}, and no --label MODE=FIELD does."
            )
        return found.get(mode) or found.get(None, [])

    def one(flag: str, values: ByMode, mode: str | None) -> str | None:
        first, *others = dict.fromkeys(given(flag, values, mode)) or [None]
        return named_once(f"value of --{flag}", first, next(iter(others), None))

    def cut_off(flag: str, values: ByMode, mode: str | None) -> float | None:
        if (text := one(flag, values, mode)) is not None and number_in(text) is None:
            raise BadInput(f"--{flag} takes a number, not {text!r}.")
        return number_in(text)

    def of_mode(mode: str | None) -> LabelOptions:
        cut_offs = {"label-fail-below": label_fail_below, "label-fail-above": label_fail_above}
        # A mode's own cut-off stands in for one that was given for all.
        own = {flag: x for flag, x in cut_offs.items() if mode and mode in _by_mode(modes, x)}
        below, above = (cut_off(flag, (own or cut_offs).get(flag), mode) for flag in cut_offs)
        not_with("--label-fail-below", below, label_fail_above=above)
        return LabelOptions(
            field=",".join(fields[mode]),
            mode=mode if len(fields) > 1 or mode != default else None,
            why=one("why", why, mode),
            reviewer=None if reviewer_field is None else str(reviewer_field),
            fail_values=tuple(given("fail-value", fail_value, mode)),
            pass_values=tuple(given("pass-value", pass_value, mode)),
            rating_fails_below=below,
            rating_fails_above=above,
        )

    if blank := [names for names in fields.values() if not "".join(names).strip(", ")]:
        raise BadInput(f"--label {','.join(blank[0])!r} names no field.")
    return [of_mode(mode) for mode in fields]


def _by_mode(modes: Collection[str], given: ByMode) -> dict[str | None, list[str]]:
    found: dict[str | None, list[str]] = {}
    if isinstance(given, Mapping):
        for mode in given.keys() - set(modes):
            raise BadInput(f"There is no failure mode named {mode!r}.")
        return {mode: list(texts(values)) for mode, values in given.items()}
    for text in texts(given):
        mode, equals, value = text.partition("=")
        if equals and mode in modes:
            found.setdefault(mode, []).append(value)
        else:
            found.setdefault(None, []).append(text)
    return found
