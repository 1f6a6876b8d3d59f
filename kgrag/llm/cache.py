"""Keeps replies on disk, so that a stopped run resumes without paying twice."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

import platformdirs

from kgrag.errors import ModelError
from kgrag.llm.backend import Completion, Prompt


def fingerprint(identity: str, prompt: Prompt) -> str:
    return sha256(json.dumps([identity, asdict(prompt)], sort_keys=True).encode()).hexdigest()


class ReplyCache:
    """An SQLite file that only its owner can read. Of a prompt it holds just the digest."""

    def __init__(self, path: Path | None) -> None:
        self._path = path or platformdirs.user_cache_path("kgrag") / "replies.sqlite"
        self._execute("CREATE TABLE IF NOT EXISTS replies (prompt TEXT PRIMARY KEY, completion TEXT)")

    def get(self, key: str) -> Completion | None:
        found = self._execute("SELECT completion FROM replies WHERE prompt = ?", key)
        return Completion(**json.loads(found[0])) if found else None

    def put(self, key: str, completion: Completion) -> None:
        self._execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, json.dumps(asdict(completion)))

    def _execute(self, statement: str, *values: str) -> Any:
        try:
            if not self._path.exists():
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                return database.execute(statement, values).fetchone()
        except (OSError, sqlite3.Error) as error:
            raise ModelError(
                f"Cannot use the cache {self._path}: {error}. Give --cache FILE or --no-cache."
            ) from error
