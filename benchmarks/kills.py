"""Kills build, update and apply at random moments, and checks after each that the graph is whole.

    python benchmarks/kills.py --kills 50

The graph must verify, and hold exactly what it did before or exactly what the command would have made.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import KGRAG, measure, report

import kgrag
from kgrag.demo.inventory import synthetic_listings

EDIT = '<phones/brand/apple> <http://www.w3.org/2004/02/skos/core#altLabel> "Fruit" .'


def contents(graph: Path) -> tuple[list[str], dict]:
    opened = kgrag.open(graph)
    return sorted(opened.sparql("CONSTRUCT WHERE { ?s ?p ?o }", "ntriples").splitlines()), opened.extract(
        "Apple"
    ).aspects


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    wanted, chance, outcomes = parser.parse_args().kills, random.Random(0), Counter[str]()
    with TemporaryDirectory() as scratch:
        first, graph, rows, edit = (
            Path(scratch, name) for name in ("first.kg", "shop.kg", "new.jsonl", "edit.ttl")
        )
        before = contents(kgrag.build(synthetic_listings(19), first).path)
        rows.write_text("".join(json.dumps(row) + "\n" for row in synthetic_listings(15, seed=1)))
        edit.write_text(EDIT)
        runs = []
        for command in (
            ["build", rows, "-o", graph],
            ["update", graph, rows],
            ["ontology", "apply", graph, edit],
        ):
            shutil.rmtree(graph, ignore_errors=True)
            shutil.copytree(first, graph)
            runs.append((command, measure(KGRAG, *command, every=0.02)[0]["seconds"], contents(graph)))
        shutil.rmtree(graph)
        shutil.copytree(first, graph)
        while outcomes.total() < wanted:
            command, seconds, after = chance.choice(runs)
            process = subprocess.Popen(
                [KGRAG, *command],
                stderr=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
            time.sleep(seconds * chance.random() ** 0.5)  # more often late, when it publishes
            with suppress(ProcessLookupError):
                chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
            assert process.wait() in (0, -signal.SIGKILL), "the run after a kill failed"
            now = contents(graph)
            state = (
                "LOST"
                if kgrag.verify(graph) or now not in (before, after)
                else "old"
                if now == before
                else "new"
            )
            outcomes.update([state] if process.returncode else [])
            if state != "old":
                shutil.rmtree(graph)
                shutil.copytree(first, graph)
    report("kills, by the version that was current afterwards", **outcomes)


if __name__ == "__main__":
    main()
