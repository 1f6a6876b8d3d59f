"""A process that answers one SPARQL query at a time, so that the server can stop a query by killing it.

A job is a line of JSON on standard input. Its answer is a line of JSON, and then as many bytes as that says.
"""

import io
import json
import sys
from typing import Any

from kgrag.errors import KgragError
from kgrag.processes import live_with_parent
from kgrag.server.refusal import Refusal, status_of
from kgrag.sparql.engine import Engine, StoreSource


class _Capped(io.BytesIO):
    def __init__(self, megabytes: float) -> None:
        self._megabytes = megabytes

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._megabytes * 1e6:
            cause = f"The result is over {self._megabytes:g} MB"
            raise Refusal(422, f"{cause}. Page it with LIMIT and OFFSET, or raise --max-result.")
        return super().write(data)


def main() -> None:
    live_with_parent()
    engine, out = None, sys.stdout.buffer
    for line in sys.stdin.buffer:
        job = json.loads(line)
        body = _Capped(job["megabytes"])
        try:
            if "source" in job:  # sent only when it changes
                source, engine = StoreSource(**job["source"]), None
            engine = engine or Engine(source)
            status, text, size = 200, engine.write(output=body, **job["query"]), body.tell()
        except KgragError as error:
            status, text, size = status_of(error), str(error), 0
        head = json.dumps({"status": status, "text": text, "size": size})
        out.write(f"{head}\n".encode() + body.getbuffer()[:size])
        out.flush()


if __name__ == "__main__":
    main()
