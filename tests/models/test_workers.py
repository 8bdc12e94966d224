import asyncio
import os

import psutil

from truerate.models import ByLiteLLM, Endpoint, Fault, Request, in_background
from truerate.models.by_litellm import Worker
from truerate.models.calls import FaultKind

from support.judging import MODEL
from support.model_server import ModelServer, Response


def workers():
    children = psutil.Process().children()
    alive = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return {child for child in alive if "truerate.models.litellm_worker" in child.cmdline()}


def test_a_workers_death_is_a_temporary_fault_and_another_starts():
    others, environment = workers(), dict(os.environ)

    async def scenario(server):
        worker = Worker()

        def send(text):
            endpoint = Endpoint(ByLiteLLM, MODEL, server.url)
            return worker.send(endpoint, Request("", text), environment)

        texts = [f"text {number} \N{SNOWMAN}" for number in range(20)]
        assert [reply.text for reply in await asyncio.gather(*map(send, texts))] == texts

        def kill_the_worker(prompt):
            process.kill()
            return Response(prompt, delay=1)

        (process,), server.reply = workers() - others, kill_the_worker
        assert await send("lost") == Fault(FaultKind.TEMPORARY, "a worker process ended")
        server.reply = str
        assert (await send("again")).text == "again"
        worker.life.cancel()
        await asyncio.gather(worker.life, return_exceptions=True)

    with ModelServer(str) as server:
        in_background(scenario(server)).result(timeout=300)
    assert workers() == others
