"""What one queue offers one reviewer, over one failure mode or several."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from truerate.labels.overlap import second_readings
from truerate.labels.queues import Queue, Queued, queued_traces
from truerate.labels.summary import labelled_traces
from truerate.project_folder import ProjectFolder

EVERY_TRACE = 10**9


@dataclass(frozen=True)
class Offer:
    queued: Queued
    modes: tuple[str, ...]


@dataclass(frozen=True)
class Offers:
    project: ProjectFolder
    modes: Sequence[str]
    queue: Queue
    reviewer: str
    invited: bool

    def first(self, passed_over: Collection[str], held: str | None) -> Offer | None:
        """The trace that the reviewer holds, if it still waits, and otherwise the next in turn."""
        # A held trace was at the front when it was taken, and only a few can have come back since.
        queues = self._queues(100 if self.queue == Queue.NEW else EVERY_TRACE, passed_over)
        seconds = [one for one in self._seconds_in_turn() if one.trace_id not in passed_over]
        waiting = (*seconds, *(one for queue in queues.values() for one in queue.values()))
        chosen = next((one for one in waiting if one.trace_id == held), None)
        chosen = chosen or next(iter(seconds), None) or self._in_turn(queues)
        if chosen is None:
            return None
        trace_id = chosen.trace_id
        modes = (
            mode
            for mode in self.modes
            if trace_id in queues[mode]
            or trace_id in self._seconds[mode]
            or trace_id not in labelled_traces(self.project, mode)
        )
        return Offer(chosen, tuple(modes))

    def trace_ids(self) -> set[str]:
        queues = (*self._queues(EVERY_TRACE, ()).values(), *self._seconds.values())
        return {trace_id for queue in queues for trace_id in queue}

    def _queues(self, limit: int, passed_over: Collection[str]) -> dict[str, dict[str, Queued]]:
        # Passing over is done here, so that every reviewer asks the store the same question.
        reach = min(limit + len(passed_over), EVERY_TRACE)
        return {
            mode: {
                one.trace_id: one
                for one in queued_traces(self.project, mode, self.queue, reach)
                if one.trace_id not in passed_over
            }
            for mode in self.modes
        }

    @cached_property
    def _seconds(self) -> dict[str, dict[str, Queued]]:
        return {
            mode: {
                one.trace_id: one
                for one in second_readings(
                    self.project, mode, self.queue, self.reviewer, invited=self.invited
                )
            }
            for mode in self.modes
        }

    def _seconds_in_turn(self) -> Iterator[Queued]:
        return (one for queue in self._seconds.values() for one in queue.values())

    def _in_turn(self, queues: dict[str, dict[str, Queued]]) -> Queued | None:
        """The front of one mode's queue, such that no other mode's is jumped.

        One reading labels a trace for every mode, and an audit counts a trace as skipped once a
        later one has a label. Of the fronts that are free to go, the mode that lags goes first.
        """
        if self.queue == Queue.NEW:
            lag = {mode: -len(labelled_traces(self.project, mode)) for mode in queues}
        else:
            lag = {mode: len(queue) for mode, queue in queues.items()}
        waiting = [
            queues[mode] for mode in sorted(queues, key=lambda one: -lag[one]) if queues[mode]
        ]
        fronts = [next(iter(queue.values())) for queue in waiting]

        def jumps(one: Queued) -> bool:
            return self.queue == Queue.AUDIT and any(
                one.trace_id in queue and one.trace_id != front.trace_id
                for queue, front in zip(waiting, fronts, strict=True)
            )

        return min(fronts, key=jumps, default=None)
