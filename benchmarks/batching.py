"""Times a local model's answers in batches and one at a time.

python benchmarks/batching.py shop.kg titles.jsonl HuggingFaceTB/SmolLM2-135M-Instruct
"""

import json
import sys
import time
from pathlib import Path

import kgrag

CASES = 32


def main(graph: str, inputs: str, model: str) -> None:
    rows = [json.loads(line) for line in Path(inputs).read_bytes().splitlines()]
    rows, seconds = rows[:: max(len(rows) // CASES, 1)][:CASES], {}
    for size in (kgrag.Model.batch_size, 1):
        opened = kgrag.open(graph, kgrag.Model(model, batch_size=size, cache=False))
        opened.extract(rows[0])  # so that loading is not timed
        started = time.perf_counter()
        opened.extract(rows)
        seconds[f"batches_of_{size}"] = round((time.perf_counter() - started) / len(rows), 3)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
