"""The three ways a command can stop short, each with its exit code."""

from typing import Self

from truerate.steps import Advice, Step, as_call


class TruerateError(Exception):
    """A stop that a person can act on: what happened, why, and the steps to take next.

    The message reaches Prefect's records and logs, so it never holds trace text. Text from a
    trace or a provider's reply goes in `excerpt`, which only the person's own screen shows.
    """

    exit_code = 2
    # Stable, for scripts to match.
    code = "bad_input"

    def __init__(self, message: str, *steps: Step, excerpt: str | None = None) -> None:
        super().__init__(message)
        self.message, self.steps, self.excerpt = message, steps, excerpt

    def __str__(self) -> str:
        return self.advice.worded(as_call)

    @property
    def advice(self) -> Advice:
        return Advice(self.message, self.steps)

    @property
    def full_message(self) -> str:
        """As the command line words it."""
        return f"{self.advice}\n  {self.excerpt}" if self.excerpt else str(self.advice)


class BadInput(TruerateError, ValueError):
    """A file, setting or argument is wrong. Nothing was stored."""


class Refused(TruerateError):
    """A rule forbids it, and `code` says which."""

    exit_code = 3

    def __init__(self, code: str, message: str, *steps: Step, excerpt: str | None = None) -> None:
        super().__init__(message, *steps, excerpt=excerpt)
        self.code = code

    @classmethod
    def advising(cls, code: str, advice: Advice) -> Self:
        return cls(code, advice.text, *advice.steps)

    def __reduce__(self) -> tuple[object, ...]:
        # The default passes only the message back to __init__, which fails between processes.
        return type(self), (self.code, self.message), self.__dict__


class Incomplete(TruerateError):
    """The work is part done and kept. Running the same command again carries on."""

    exit_code = 4
    code = "incomplete"


class LimitReached(Incomplete):
    """The work stopped at a limit on calls or cost."""
