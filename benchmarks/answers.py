"""Builds a graph, answers test files through the command line, and scores them with an outside scorer.

    python benchmarks/answers.py TRAIN... --scorer score.py --extract dev.jsonl --title titles.jsonl

The scorer is run as `SCORER TASK GOLD ANSWERS`, and so is a --rival as `RIVAL TASK TRAIN GOLD`.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

KGRAG = Path(sys.executable).with_name("kgrag")


def timed(*command: object, output: Path | None = None) -> float:
    started = time.perf_counter()
    printed = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
    if output:
        output.write_bytes(printed)
    return round(time.perf_counter() - started, 1)


def without_category(gold: Path, copy: Path) -> Path:
    rows = [json.loads(line) for line in gold.read_bytes().splitlines()]
    copy.write_text("".join(json.dumps({**row, "category": None}) + "\n" for row in rows))
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", nargs="+", type=Path)
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--rival", type=Path)
    parser.add_argument("--search-log", type=Path)
    parser.add_argument("--hide-category", action="store_true")
    for task in ("extract", "title", "rewrite"):
        parser.add_argument(f"--{task}", type=Path, nargs="+", default=[])
    args = parser.parse_args()

    def scores(task: str, gold: Path, answers: Path) -> dict[str, float]:
        return json.loads(subprocess.check_output([sys.executable, args.scorer, task, gold, answers]))

    with TemporaryDirectory() as scratch:
        graph, answers = Path(scratch, "graph.kg"), Path(scratch, "answers.jsonl")
        log = ["--search-log", args.search_log] if args.search_log else []
        print(json.dumps({"build_seconds": timed(KGRAG, "build", *args.train, "-o", graph, *log)}))
        for task in ("extract", "title", "rewrite"):
            for gold in getattr(args, task):
                inputs = without_category(gold, Path(scratch, "inputs.jsonl")) if args.hide_category else gold
                seconds = timed(KGRAG, task, graph, "--input", inputs, "--json", output=answers)
                result = {"task": task, "file": gold.name, "seconds": seconds, **scores(task, gold, answers)}
                if task == "extract":
                    result["sure"] = scores("confidence", gold, answers)
                if args.rival and task != "rewrite":
                    timed(sys.executable, args.rival, task, *args.train, gold, output=answers)
                    result["rival"] = scores(task, gold, answers)
                print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
