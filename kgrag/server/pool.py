"""Runs queries in worker processes, and kills one that passes its deadline or its memory."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import psutil

from kgrag.server.refusal import Refusal
from kgrag.settings import Serving
from kgrag.sparql.engine import Source

MOST_WORKERS = 8
WATCH_EVERY = 0.05


class _Worker:
    def __init__(self, process: Process) -> None:
        self._process, self._source = process, Source("", "")

    @classmethod
    async def start(cls) -> "_Worker":
        # With -P, a file in the current folder cannot stand in for a module.
        command = (sys.executable, "-P", "-m", "kgrag.server.worker")
        return cls(await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, limit=1 << 20))

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def ask(self, source: Source, job: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
        assert self._process.stdin and self._process.stdout
        if source is not self._source:
            self._source, job = source, {**job, "source": asdict(source)}
        self._process.stdin.write(json.dumps(job).encode() + b"\n")
        head = json.loads(await self._process.stdout.readuntil())
        return head, await self._process.stdout.readexactly(head["size"])

    def megabytes(self) -> float:
        with suppress(psutil.Error):
            return float(psutil.Process(self._process.pid).memory_info().rss / 1e6)
        return 0

    async def kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.wait()


class QueryPool:
    """Workers start as they are needed. Oxigraph cannot cancel a query, so stopping one takes a kill."""

    def __init__(self, limits: Serving) -> None:
        self._limits = limits
        self._seats = asyncio.Semaphore(MOST_WORKERS)
        self._idle: list[_Worker] = []

    async def run(self, source: Source, query: dict[str, Any]) -> tuple[str, bytes]:
        """The media type and the results. `query` has the arguments of `Engine.write`."""
        try:
            await asyncio.wait_for(self._seats.acquire(), self._limits.query_timeout)
        except TimeoutError:
            raise Refusal(503, "The server is busy with other queries. Try again.") from None
        try:
            self._idle = [worker for worker in self._idle if worker.is_alive]
            worker = self._idle.pop() if self._idle else await _Worker.start()
            try:
                head, body = await self._watched(worker, source, query)
            except BaseException:
                await worker.kill()
                raise
            self._idle.append(worker)
        finally:
            self._seats.release()
        if head["status"] != 200:
            raise Refusal(head["status"], head["text"])
        return head["text"], body

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().kill()

    async def _watched(
        self, worker: _Worker, source: Source, query: dict[str, Any]
    ) -> tuple[dict[str, Any], bytes]:
        limits, clock = self._limits, asyncio.get_running_loop().time
        deadline = clock() + limits.query_timeout
        asking = asyncio.ensure_future(worker.ask(source, {"query": query, "megabytes": limits.max_result}))
        try:
            while not (await asyncio.wait([asking], timeout=WATCH_EVERY))[0]:
                if clock() > deadline:
                    cause = f"The query was stopped after {limits.query_timeout:g} s"
                    raise Refusal(504, f"{cause}. Narrow it, or raise --query-timeout.")
                if worker.megabytes() > limits.query_memory:
                    cause = f"The query was stopped at {limits.query_memory:g} MB of memory"
                    raise Refusal(422, f"{cause}. Narrow it, or raise --query-memory.")
            return asking.result()
        except asyncio.IncompleteReadError:
            raise Refusal(500, "The process that ran the query died. Try a simpler one.") from None
        finally:
            asking.cancel()
