"""The worker processes of a build."""

import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager

import loky

from kgrag.errors import GraphError
from kgrag.lifetime import live_with_parent

MOST_WORKERS = 8
IDLE_SECONDS = 20


@contextmanager
def workers() -> Iterator[Executor]:
    """A pool that is killed if the block fails. With loky, a user's script needs no main guard."""
    pool = loky.get_reusable_executor(
        max_workers=min(loky.cpu_count(), MOST_WORKERS),
        timeout=IDLE_SECONDS,
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        initializer=live_with_parent,
    )
    try:
        with warnings.catch_warnings():
            # loky replaces a worker that a job has left large. That is welcome, and no news to the user.
            warnings.filterwarnings("ignore", "A worker (was restarted|stopped)")
            yield pool
    except BaseException as error:
        pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise GraphError(
                "A worker process died, most likely for lack of memory. Try a higher --min-count."
            ) from error
        raise
