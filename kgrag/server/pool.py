"""Runs queries in worker processes, and kills one that passes its deadline or its memory."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import asdict
from typing import Any

import psutil

from kgrag.processes import cores
from kgrag.server.refusal import Refusal
from kgrag.settings import Serving
from kgrag.sparql.engine import StoreSource

MOST_WORKERS = 16
WATCH_EVERY = 0.05
LONGEST_TURN = 0.02


class _Worker:
    def __init__(self, process: Process, limits: Serving) -> None:
        self._process, self._limits, self._source = process, limits, StoreSource("", "")
        self._is_killed = False
        self._loop = asyncio.get_running_loop()
        self._fault = Refusal(500, "The process that ran the query died. Try a simpler one.")

    @classmethod
    async def start(cls, limits: Serving) -> "_Worker":
        # With -P, a file in the current folder cannot stand in for a module.
        command = (sys.executable, "-P", "-m", "kgrag.server.worker")
        return cls(
            await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, limit=1 << 20), limits
        )

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._is_killed

    async def ask(self, source: StoreSource, query: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
        assert self._process.stdin and self._process.stdout
        job = {"query": query, "megabytes": self._limits.max_result}
        if source is not self._source:
            self._source, job["source"] = source, asdict(source)
        self._process.stdin.write(json.dumps(job).encode() + b"\n")
        self._alarm = self._loop.call_later(
            WATCH_EVERY, self._watch, self._loop.time() + self._limits.query_timeout
        )
        try:
            head = json.loads(await self._process.stdout.readuntil())
            return head, await self._process.stdout.readexactly(head["size"])
        except BaseException as error:
            await self.stop()
            raise self._fault if isinstance(error, asyncio.IncompleteReadError) else error from None
        finally:
            self._alarm.cancel()

    async def stop(self) -> None:
        self._kill()
        await self._process.wait()

    def _watch(self, deadline: float) -> None:
        limits = self._limits
        if self._loop.time() > deadline:
            cause = f"The query was stopped after {limits.query_timeout:g} s"
            self._kill(Refusal(504, f"{cause}. Narrow it, or raise --query-timeout."))
        elif self._megabytes() > limits.query_memory:
            cause = f"The query was stopped at {limits.query_memory:g} MB of memory"
            self._kill(Refusal(422, f"{cause}. Narrow it, or raise --query-memory."))
        else:
            self._alarm = self._loop.call_later(WATCH_EVERY, self._watch, deadline)

    def _megabytes(self) -> float:
        with suppress(psutil.Error):
            return float(psutil.Process(self._process.pid).memory_info().rss / 1e6)
        return 0

    def _kill(self, cause: Refusal | None = None) -> None:
        self._fault, self._is_killed = cause or self._fault, True
        with suppress(ProcessLookupError):
            self._process.kill()


class QueryPool:
    """Workers start as they are needed. Oxigraph cannot cancel a query, so stopping one takes a kill."""

    def __init__(self, limits: Serving) -> None:
        self._limits = limits
        self._seats, self._turns = asyncio.Semaphore(MOST_WORKERS), asyncio.Semaphore(cores())
        self._idle: list[_Worker] = []

    async def run(self, source: StoreSource, query: dict[str, Any]) -> tuple[str, bytes]:
        """The media type and the results. `query` has the arguments of `Engine.write`."""
        try:
            async with asyncio.timeout(self._limits.query_timeout if self._seats.locked() else None):
                await self._seats.acquire()
        except TimeoutError:
            raise Refusal(503, "The server is busy with other queries. Try again.") from None
        try:
            async with self._turn():
                while self._idle and not self._idle[-1].is_alive:
                    self._idle.pop()
                worker = self._idle.pop() if self._idle else await _Worker.start(self._limits)
                head, body = await worker.ask(source, query)
                self._idle.append(worker)
        finally:
            self._seats.release()
        if head["status"] != 200:
            raise Refusal(head["status"], head["text"])
        return head["text"], body

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Quick queries share a few workers, whose caches stay warm. A slow one runs on without its turn."""
        await self._turns.acquire()
        with ExitStack() as turn:
            turn.callback(self._turns.release)
            turn.callback(asyncio.get_running_loop().call_later(LONGEST_TURN, turn.close).cancel)
            yield

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().stop()
