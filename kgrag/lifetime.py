"""Keeps a worker process from outliving the one that started it."""

import os
import signal
import threading
import time


def live_with_parent() -> None:
    """Leave Ctrl-C, which reaches the whole process group, to the parent. End as soon as the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
