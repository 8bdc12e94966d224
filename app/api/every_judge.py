"""One command for every judge. A judge that stops holds up no other."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from pydantic import SerializeAsAny

from truerate.app.api.result import Result
from truerate.errors import TruerateError
from truerate.project_folder import ProjectFolder
from truerate.steps import Advice, Line, Step, prefixed
from truerate.values import Frozen

R = TypeVar("R", bound=Result)


class Stop(Frozen):
    """Why a judge has no result. `code` is a refusal's own, or bad_input or incomplete."""

    code: str
    message: Advice
    next_steps: tuple[Step, ...]
    exit_code: int


class EveryJudge(Result, Generic[R]):
    judges: dict[str, SerializeAsAny[R]]
    stopped: dict[str, Stop]

    def __bool__(self) -> bool:
        """So that `assert project.tune(every_judge=True)` fails when any judge stopped."""
        return not self.stopped

    @property
    def exit_code(self) -> int:
        return max((one.exit_code for one in self.stopped.values()), default=0)


def for_every_judge(project: ProjectFolder, work: Callable[[str], R]) -> EveryJudge[R]:
    results, stopped, lines = {}, {}, list[Line]()
    # With no judge at all, this says how to add one.
    for judge in project.settings.judges or [project.judge_name(None)]:
        try:
            results[judge] = work(judge)
            lines += ["", *results[judge].lines]
        except TruerateError as stop:
            stopped[judge] = Stop(
                code=stop.code, message=stop.advice, next_steps=stop.steps, exit_code=stop.exit_code
            )
            lines += ["", *_describe(judge, stop)]
    return EveryJudge(judges=results, stopped=stopped).described(lines[1:])


def _describe(judge: str, stop: TruerateError) -> Iterator[Line]:
    yield f"{judge} stopped"
    yield prefixed("  ", stop.advice)
    if stop.excerpt:
        yield f"  {stop.excerpt}"
