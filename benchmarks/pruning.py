"""What thinning the edges costs: how many of a test listing's own values its 20 best neighbours hold.

python benchmarks/pruning.py train.jsonl test.jsonl
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import kgrag
from kgrag.evaluation.metrics import scored_pairs


def main(train: str, test: str) -> None:
    rows = [json.loads(line) for line in Path(test).read_bytes().splitlines()]
    for min_edge_count in (None, 1):
        with TemporaryDirectory() as scratch:
            graph = kgrag.build(train, Path(scratch, "graph.kg"), min_edge_count=min_edge_count)
            found = sum(
                bool(scored_pairs({own.aspect: [own.value]}) & scored_pairs(row["aspects"]))
                for row, context in zip(rows, graph.context(rows, neighbours=20, similar=0), strict=True)
                for own in context.neighbours
            )
            print(
                json.dumps(
                    {
                        "min_edge_count": min_edge_count,
                        "edges": graph.info().edges,
                        "true_values": round(found / len(rows), 2),
                    }
                )
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
