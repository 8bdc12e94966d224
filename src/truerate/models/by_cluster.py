"""Attempts made on a cluster, in chunks. Retries, limits and the cache stay on this machine."""

import asyncio
from contextlib import aclosing

from truerate.models.calls import (
    Cluster,
    Endpoint,
    Fault,
    FaultKind,
    Outcome,
    Request,
    without_secrets,
)
from truerate.models.event_loop import in_background

# A chunk comes back whole, so a large one would wait on its slowest call and lose more in a crash.
CHUNK = 16
GATHERING_SECONDS = 0.01
# A cluster that has lost every worker would otherwise hold a chunk for ever.
QUEUEING_SECONDS = 60


def send_chunk(endpoint: Endpoint, requests: list[Request]) -> list[Outcome]:
    """One attempt at each request, all at once. This is what a cluster's worker runs."""
    sender = endpoint.connect()

    async def send_all() -> list[Outcome]:
        async with aclosing(sender):
            return await asyncio.gather(*map(sender.send, requests))

    return in_background(send_all()).result()


class Chunks:
    def __init__(self, endpoint: Endpoint, cluster: Cluster) -> None:
        self._endpoint, self._cluster = endpoint, cluster
        self._gathering: tuple[list[Request], asyncio.Task[list[Outcome]]] | None = None
        self._chunks: set[asyncio.Task[list[Outcome]]] = set()

    async def send(self, request: Request) -> Outcome:
        if self._gathering is None or len(self._gathering[0]) == CHUNK:
            requests: list[Request] = []
            self._gathering = (requests, asyncio.create_task(self._run(requests)))
        requests, chunk = self._gathering
        self._chunks.add(chunk)
        place = len(requests)
        requests.append(request)
        outcomes = await chunk
        self._chunks.discard(chunk)
        return outcomes[place]

    async def aclose(self) -> None:
        await asyncio.gather(*self._chunks, return_exceptions=True)

    async def _run(self, requests: list[Request]) -> list[Outcome]:
        await asyncio.sleep(GATHERING_SECONDS)
        if self._gathering and self._gathering[0] is requests:
            self._gathering = None
        try:
            async with asyncio.timeout(self._endpoint.timeout + QUEUEING_SECONDS):
                return await asyncio.wrap_future(self._cluster(self._endpoint, requests))
        except Exception as error:  # Whatever befell the cluster, these traces are not at fault.
            cause = f"the cluster lost a chunk of calls ({type(error).__name__})"
            return [Fault(FaultKind.TEMPORARY, cause, without_secrets(str(error)))] * len(requests)
