"""Where a build's jobs run."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from kgrag.errors import GraphError
from kgrag.processes import cores, new_pool
from kgrag.progress import Observer

Result = TypeVar("Result")
_spare: dict[int, Any] = {}
"""By process id, since a forked child cannot use its parent's pool."""


class Crew:
    """Runs jobs in an executor, and tells an observer of their progress."""

    def __init__(self, executor: Executor, observer: Observer, is_remote: bool = False) -> None:
        self._executor, self.observer, self.is_remote = executor, observer, is_remote

    def start(
        self, step: str, job: Callable[..., Result], calls: Sequence[tuple[Any, ...]]
    ) -> list[Future[Result]]:
        if calls:
            self.observer.begin(step, len(calls))
        futures = [self._executor.submit(job, *arguments) for arguments in calls]
        for future in futures:
            future.add_done_callback(lambda _: self.observer.advance(step))
        return futures


def results(futures: Sequence[Future[Result]]) -> list[Result]:
    return [future.result() for future in futures]


@contextmanager
def local_crew(observer: Observer) -> Iterator[Crew]:
    """Worker processes that are killed if the block fails, and else wait a while for the next build."""
    pool = _spare.pop(os.getpid(), None) or new_pool(cores())
    try:
        pool.submit(int)  # starts the workers, which then import while this process reads
        yield Crew(pool, observer)
    except BaseException as error:
        pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise GraphError(
                "A worker process died. Unless it gave a cause, it ran out of memory. "
                "Try a higher --min-count."
            ) from error
        raise
    _spare[os.getpid()] = pool
