"""kgrag's worker processes. With loky, a user's script needs no main guard."""

import atexit
import gc
import os
import signal
import sys
import threading
import time
import warnings
from importlib import import_module
from typing import Any

MOST_WORKERS = 8
IDLE_SECONDS = 20
_UNUSED = ("torch", "sklearn", "pandas", "matplotlib")


def cores() -> int:
    import loky

    return min(int(loky.cpu_count()), MOST_WORKERS)


def new_pool(size: int) -> Any:
    """Its workers end when they have been idle for a while, and start again when there is work."""
    import loky

    # loky replaces a worker that a job has left large. That is welcome, and no news to the user.
    warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    pool = loky.ProcessPoolExecutor(size, timeout=IDLE_SECONDS, env=threads, initializer=_prepare)
    atexit.register(pool.shutdown)  # or it is collected after the modules that it needs, with a traceback
    return pool


def live_with_parent() -> None:
    """Leave Ctrl-C, which reaches the whole process group, to the parent. End as soon as the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def import_alone(*names: str) -> None:
    """spaCy imports torch if it can, and LightGBM scikit-learn, at a cost of seconds and much memory.

    They then believe those to be missing for good, so this is only for kgrag's own processes.
    """
    hidden = [name for name in _UNUSED if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        for name in names:
            import_module(name)
    finally:
        for name in hidden:
            del sys.modules[name]


def collect_rarely() -> None:
    """For kgrag's own processes. They make millions of small objects and few cycles."""
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)  # so that the last collection has nothing to look at


def _prepare() -> None:
    collect_rarely()
    live_with_parent()
    import_alone("spacy", "lightgbm")
