"""Answers the API's inputs on one thread, taking together the requests that are waiting."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue
from typing import Any

from kgrag.api import Graph

SLICE = 64
"""A long list is answered this many inputs at a time, so that other requests get their turn."""


@dataclass(frozen=True)
class Job:
    """Inputs of equal jobs can share a batch."""

    graph: Graph
    task: str
    options: tuple[tuple[str, Any], ...]


class Desk:
    """A batch costs far less than its inputs one by one, and a second thread would only fight for the GIL."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Job, Sequence[Any], Future[list[Any]]]] = SimpleQueue()
        self._thread = ThreadPoolExecutor(1)
        self._round: Future[None] | None = None

    async def answers(self, job: Job, inputs: Sequence[Any]) -> list[Any]:
        answers = []
        for start in range(0, len(inputs), SLICE):
            future: Future[list[Any]] = Future()
            self._waiting.put((job, inputs[start : start + SLICE], future))
            # A round that has yet to start will take these too. One for each request would pile up.
            if not self._round or self._round.running() or self._round.done():
                self._round = self._thread.submit(self._answer_waiting)
            answers += await asyncio.wrap_future(future)
        return answers

    def _answer_waiting(self) -> None:
        batches = defaultdict(list)
        while not self._waiting.empty():
            job, inputs, future = self._waiting.get()
            if future.set_running_or_notify_cancel():
                batches[job].append((inputs, future))
        for job, batch in batches.items():
            _answer(job, batch)


def _answer(job: Job, batch: list[tuple[Sequence[Any], Future[list[Any]]]]) -> None:
    try:
        together = [given for inputs, _ in batch for given in inputs]
        answers = iter(list(job.graph.stream(job.task, together, **dict(job.options))))
    except Exception as error:
        if len(batch) == 1:
            batch[0][1].set_exception(error)
        else:  # so that only the request at fault fails
            for request in batch:
                _answer(job, [request])
    else:
        for inputs, future in batch:
            future.set_result(list(islice(answers, len(inputs))))
