"""DuckDB, held to a gigabyte of memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb


@contextmanager
def database(beside: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that spills into a scratch folder inside `beside`."""
    with TemporaryDirectory(dir=beside) as spill:
        config: dict[str, Any] = {"temp_directory": spill, "memory_limit": "1GB", "threads": 2}
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false")
            try:
                yield db
            except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
                raise OSError(str(error).splitlines()[0]) from error
