"""Where a build's jobs run."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

import loky

from kgrag.errors import GraphError
from kgrag.imports import import_alone
from kgrag.lifetime import live_with_parent
from kgrag.progress import Observer

Result = TypeVar("Result")
MOST_WORKERS = 8
IDLE_SECONDS = 20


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
    """Worker processes that are killed if the block fails. With loky, a user's script needs no main guard."""
    pool = loky.get_reusable_executor(
        max_workers=min(loky.cpu_count(), MOST_WORKERS),
        timeout=IDLE_SECONDS,
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        initializer=_prepare,
    )
    try:
        with warnings.catch_warnings():
            # loky replaces a worker that a job has left large. That is welcome, and no news to the user.
            warnings.filterwarnings("ignore", "A worker (was restarted|stopped)")
            yield Crew(pool, observer)
    except BaseException as error:
        pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise GraphError(
                "A worker process died, most likely for lack of memory. Try a higher --min-count."
            ) from error
        raise


def _prepare() -> None:
    live_with_parent()
    import_alone("spacy", "lightgbm", "kgrag.building.jobs")
