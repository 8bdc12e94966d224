"""truerate.toml, checked by Pydantic."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.settings.fields import DateOrder, FieldMapping
    from truerate.settings.file import (
        SETTINGS_FILE,
        edit_settings,
        edited_settings,
        parse_settings,
        read_settings,
    )
    from truerate.settings.judge import (
        BUILT_IN_INPUTS,
        DEFAULT_BATCH_CRITIQUE,
        DEFAULT_INPUTS,
        JudgeSettings,
    )
    from truerate.settings.monitors import MonitorSettings, parse_duration
    from truerate.settings.project import Settings
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
