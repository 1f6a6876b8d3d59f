"""Runs a build's jobs on the executors of a Spark cluster. They share a file system with the driver."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from kgrag.building.workers import Crew
from kgrag.errors import GraphError, InputError, KgragError
from kgrag.progress import Observer

MOST_JOBS_AT_ONCE = 256


class _SparkExecutor(ThreadPoolExecutor):
    """Each call is a Spark job of one task, so the cluster schedules it as soon as a core is free."""

    def __init__(self, context: Any) -> None:
        super().__init__(MOST_JOBS_AT_ONCE)
        self._context, self.group = context, f"kgrag-{uuid4().hex}"

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        return super().submit(self._run, job, arguments)

    def _run(self, job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        def task(given: tuple[Any, ...]) -> Any:
            try:
                return job(*given)
            except (KgragError, OSError) as error:  # Spark would try again, and then bury the message
                return error

        self._context.setJobGroup(self.group, f"kgrag: {job.__name__}", interruptOnCancel=True)
        try:
            (result,) = self._context.parallelize([arguments], 1).map(task).collect()
        except Exception as error:
            causes = [
                line.strip() for line in str(error).splitlines() if "Error: " in line or "aborted" in line
            ]
            raise GraphError(f"Spark failed: {' '.join(dict.fromkeys(causes))[:600] or error}") from error
        if isinstance(result, Exception):
            raise result
        return result


@contextmanager
def spark_crew(root: Path, observer: Observer) -> Iterator[Crew]:
    """Uses the session that is running, or the one that spark-submit describes, or else a local one."""
    try:
        from pyspark.sql import SparkSession
    except ImportError as error:
        raise InputError(
            'The Spark engine needs PySpark. Install it with: pip install "kgrag[spark]"'
        ) from error
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        context = SparkSession.builder.getOrCreate().sparkContext
    except Exception as error:
        raise InputError(f"Spark did not start ({error}). It needs Java 17 or later.") from error
    executor = _SparkExecutor(context)
    try:
        if not executor.submit(os.path.isdir, root.resolve()).result():
            raise InputError(
                f"Spark's executors cannot see {root.resolve()}. Put it on a file system that they share."
            )
        yield Crew(executor, observer, is_remote=True)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        context.cancelJobGroup(executor.group)
