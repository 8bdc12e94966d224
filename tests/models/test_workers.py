import asyncio

import psutil

from truerate.models import Endpoint, Fault, FaultKind, Reply, Request, Spread, in_background

from support.judging import MODEL
from support.model_server import ModelServer, Response


def workers():
    children = psutil.Process().children()
    alive = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in alive if "truerate.models.by_workers" in child.cmdline()]


def test_a_worker_process_shares_the_calls_and_its_death_is_a_passing_fault():
    async def scenario(server, spread):
        texts = [f"text {number} \N{SNOWMAN}" for number in range(20)]
        await spread.add_worker().started.wait()
        replies = await asyncio.gather(*(spread.send(Request("", text)) for text in texts))
        assert [reply.text for reply in replies] == texts

        def kill_the_worker(prompt):
            worker.kill()
            return Response(prompt, delay=1)

        (worker,), server.reply = workers(), kill_the_worker
        lost = await spread.send(Request("", "lost"))
        assert lost == Fault(FaultKind.PASSING, "a worker process ended")
        server.reply = str
        assert isinstance(await spread.send(Request("", "again")), Reply)
        await spread.add_worker().started.wait()
        await spread.close()

    with ModelServer(str) as server:
        spread = Spread(Endpoint(MODEL, server.url), calls=100, concurrency=256)
        in_background(scenario(server, spread)).result(timeout=300)
    assert not workers()
