"""Compares the kinds of context, zero-shot, on a split of the listings. This chose each task's default.

python benchmarks/contexts.py listings.jsonl --model NAME --task extract --task title
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import kgrag
from kgrag.datasets.dataset import Dataset
from kgrag.evaluation.exam import Exam
from kgrag.settings import CONTEXT_KINDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("listings", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--task", action="append", required=True)
    parser.add_argument("--search-log", type=Path)
    parser.add_argument("--limit", type=int, default=48)
    args = parser.parse_args()
    observer = kgrag.Observer()
    training, held = Dataset.read(
        [args.listings], args.search_log, kgrag.Settings(), kgrag.Columns(), observer
    ).split()
    with TemporaryDirectory() as scratch:
        model = kgrag.Model(args.model, cache=Path(scratch, "replies"))
        graph = kgrag.open(training.build(Path(scratch, "graph.kg"), observer), model)
        for task in args.task:
            exam = Exam(task, training.draw(held.cases(task), args.limit), observer)
            for kind in CONTEXT_KINDS:
                rows = (exam.sit(kind, graph, raw=raw, context=[kind])[0] for raw in (True, False))
                raw, grounded = ({name: score.value for name, score in row.scores.items()} for row in rows)
                print(
                    json.dumps({"task": task, "context": kind, "raw": raw, "grounded": grounded}), flush=True
                )
            alone = exam.sit("", kgrag.open(graph.path))[0].scores
            print(
                json.dumps({"task": task, "graph_only": {name: score.value for name, score in alone.items()}})
            )


if __name__ == "__main__":
    main()
