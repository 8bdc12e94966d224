"""A judge whose model is reached through a program."""

from truerate.judges.kinds.called import CalledVersion
from truerate.models import ByCommand, CallOptions, Endpoint


class CommandVersion(CalledVersion):
    chosen_by = "command"

    def endpoint(self, options: CallOptions) -> Endpoint:
        return Endpoint(
            ByCommand, self.model, command=self.command, timeout=options.timeout, cwd=options.cwd
        )
