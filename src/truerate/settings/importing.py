"""The [fields] table: which fields of the user's files hold what."""

from truerate.values import Frozen


class FieldMapping(Frozen):
    """Each is a field's name, or `a.b.c` to reach inside one. Unset ones are recognised by name."""

    id: str | None = None
    input: str | None = None
    output: str | None = None
    group: str | None = None
    time: str | None = None
