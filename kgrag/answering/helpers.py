"""Shares a long run of inputs with worker processes, one for each other core."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

from kgrag.processes import IDLE_SECONDS, cores, new_pool

Chunk = TypeVar("Chunk")
ALONE_FOR = 0.5
"""Seconds of work before helpers start. A short run would be over before they were ready."""
QUEUED = 2
_pool = cache(new_pool)


class Helpers:
    """This process never waits for them to start, and answers chunks itself while they are busy."""

    def __init__(self) -> None:
        self._count, self._last_used = cores() - 1, 0.0
        self._warm_up: Future[list[Any]] | None = None

    def map(
        self, here: Callable[[Chunk], list[Any]], there: Callable[[Chunk], list[Any]], chunks: Iterable[Chunk]
    ) -> Iterator[Any]:
        """The answers in order. `there` does what `here` does, and can be pickled."""
        waiting: deque[tuple[Chunk, Future[list[Any]]]] = deque()
        worked = None
        for chunk in chunks:
            if worked and worked > ALONE_FOR and self._count and not self._are_running():
                # This loads the graph there. Its answers go unused.
                self._warm_up = self._submit(there, chunk)
            if worked is not None and self._have_room(sum(not future.done() for _, future in waiting)):
                waiting.append((chunk, self._submit(there, chunk)))
            else:
                started, done = time.monotonic(), Future[list[Any]]()
                done.set_result(here(chunk))
                # The first chunk also loads the graph, so it says nothing of how long the run is.
                worked = 0.0 if worked is None else worked + time.monotonic() - started
                waiting.append((chunk, done))
            while waiting and (waiting[0][1].done() or len(waiting) > 2 * QUEUED * (self._count + 1)):
                yield from _outcome(*waiting.popleft(), here)
        while waiting:
            yield from _outcome(*waiting.popleft(), here)

    def _are_running(self) -> bool:
        return self._warm_up is not None and time.monotonic() - self._last_used < IDLE_SECONDS / 2

    def _have_room(self, queued: int) -> bool:
        is_ready = self._warm_up is not None and self._warm_up.done() and not self._warm_up.exception()
        return is_ready and self._are_running() and queued < QUEUED * self._count

    def _submit(self, job: Callable[[Chunk], list[Any]], chunk: Chunk) -> Future[list[Any]]:
        self._last_used = time.monotonic()
        try:
            future: Future[list[Any]] = _pool(self._count).submit(job, chunk)
        except Exception as error:  # a daemon, for one, may start no process
            _pool.cache_clear()
            (future := Future()).set_exception(error)
        return future


def _outcome(chunk: Chunk, future: Future[list[Any]], here: Callable[[Chunk], list[Any]]) -> list[Any]:
    """A helper that fails costs only time."""
    return here(chunk) if future.exception() else future.result()
