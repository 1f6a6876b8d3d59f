"""Times every feature through each interface, beside the rivals, on small and large inputs.

    python benchmarks/speed.py --peers FOLDER --set TRAIN.jsonl TEST.jsonl QUERIES.jsonl [--set ...]

It runs the demo, a synthetic category of 20,000 listings, and each set given. FOLDER has
stock_stack.py and similar_listings.py. Bulk rates count the second half of a run over the test file four
times, so that, like the rival's, they leave out starting up. The rival runs on one core.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import marketplace
import numpy as np
import requests
from measuring import HARDWARE, KGRAG, measure, quickest, report
from serving import server

import kgrag
from kgrag.demo.inventory import synthetic_listings

TASKS = ("context", "extract", "title", "rewrite")
NEIGHBOURS = "SELECT ?to ?weight {{ [] kg:source <{}> ; kg:target ?to ; kg:weight ?weight }} # {}"
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; import spacy"


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path: Path, rows: Iterable[dict]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def latency(call: Callable[[str], object], inputs: list[str]) -> dict[str, float]:
    """Warmed on other inputs than those that are timed."""
    times = []
    for given in inputs[:1000]:
        started = time.perf_counter()
        call(given)
        times.append(1000 * (time.perf_counter() - started))
    timed = times[len(times) // 2 :]
    return {"mean_ms": round(np.mean(timed), 2), "p95_ms": round(np.percentile(timed, 95), 2)}


def rate(graph: kgrag.Graph, task: str, inputs: list[str]) -> int:
    moments = [time.perf_counter() for _ in graph.stream(task, inputs * 4)]
    return round(2 * len(inputs) / (moments[-1] - moments[2 * len(inputs)]))


def one_at_a_time(
    name: str, graph: kgrag.Graph, inputs: dict[str, list[str]], rivals: dict[str, float]
) -> None:
    """`rivals` has the mean milliseconds for each task that has one."""
    for task in TASKS:
        figures = latency(getattr(graph, task), inputs[task])
        if task in rivals:
            figures |= {
                "rival_ms": rivals[task],
                "times_as_fast": round(rivals[task] / figures["mean_ms"], 1),
            }
        report(f"{name}: {task}, Python", **figures)
        report(f"{name}: {task}, CLI", seconds=quickest(KGRAG, task, graph.path, "--", inputs[task][0]))
    nodes = [node.iri for context in graph.context(inputs["extract"][:200]) for node in context.linked]
    queries = [NEIGHBOURS.format(node, at) for at, node in enumerate(list(dict.fromkeys(nodes)) * 2)]
    report(f"{name}: neighbours by SPARQL, Python", **latency(graph.sparql, queries))
    report(f"{name}: neighbours by SPARQL, CLI", seconds=quickest(KGRAG, "sparql", graph.path, queries[0]))
    with server("kgrag", "serve", str(graph.path), "--port", "{port}") as (url, _), requests.Session() as web:
        for task in TASKS:
            figures = latency(
                lambda text, task=task: web.post(
                    f"{url}/api/{task}", json={"query": text}
                ).raise_for_status(),
                inputs[task],
            )
            report(f"{name}: {task}, HTTP", **figures)
        figures = latency(
            lambda query: web.post(f"{url}/sparql", {"query": query}).raise_for_status(), queries
        )
        report(f"{name}: neighbours by SPARQL, HTTP", **figures)


def commands(name: str, graph: Path, test: Path, scratch: Path) -> None:
    rows = read(test)[:2000]
    for times in (1, 10):
        file = write(
            scratch / "rows.jsonl", ({**row, "id": f"{n}-{row['id']}"} for n in range(times) for row in rows)
        )
        for command in (
            ["enrich", graph, file, "-o", scratch / f"{name}{times}.jsonl"],
            ["audit", graph, file],
        ):
            report(f"{name}: {command[0]} {times * len(rows):,} rows", **measure(KGRAG, *command)[0])
    curation = scratch / f"{name}.ttl"
    for label, command in {
        "export": ["export", graph, "-o", scratch / "graph.nq"],
        "verify": ["verify", graph],
        "ontology suggest": ["ontology", "suggest", graph, "-o", curation],
        "ontology check": ["ontology", "check", graph, curation],
        "ontology apply": ["ontology", "apply", graph, curation],
        "update 100 rows": ["update", graph, write(scratch / "new.jsonl", rows[:100])],
    }.items():
        report(f"{name}: {label}", **measure(KGRAG, *command)[0])


def run(name: str, train: Path, test: Path, queries: Path, peers: Path | None, scratch: Path) -> None:
    path = scratch / f"{name}.kg"
    titles, asked = [row["title"] for row in read(test)], [row["query"] for row in read(queries)]
    inputs = {"context": titles, "extract": titles, "title": asked, "rewrite": asked}
    built, rivals = measure(KGRAG, "build", train, "-o", path)[0], {}
    report(f"{name}: build", **built)
    if peers:
        figures, line = measure(sys.executable, peers / "stock_stack.py", train, test, "--no-embeddings")
        own = json.loads(line)
        rivals["context"] = round(1000 * (own["link_s"] + own["neighbours_s"]) / own["titles"], 1)
        report(f"{name}: the rival's build", **figures, build_seconds=own["build_s"])
        report(
            f"{name}: build, as a share of the rival's",
            time=round(built["seconds"] / own["build_s"], 2),
            memory=round(built["gigabytes"] / figures["gigabytes"], 2),
        )
    graph = kgrag.open(path)
    one_at_a_time(name, graph, inputs, rivals)
    for task, cases in (("extract", test), ("title", queries)):
        figures = {"a_second": rate(graph, task, inputs[task])}
        if peers:
            printed = subprocess.run(
                [sys.executable, peers / "similar_listings.py", task, train, cases],
                capture_output=True,
                check=True,
            )
            figures["rival"] = json.loads(printed.stderr)["answers_per_second"]
            figures["ratio"] = round(figures["a_second"] / figures["rival"], 2)
        report(f"{name}: {task} in bulk, Python", **figures)
    commands(name, path, test, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--set", nargs=3, type=Path, action="append", default=[])
    args = parser.parse_args()
    report("hardware", hardware=HARDWARE)
    report(
        "starting",
        help=quickest(KGRAG, "--help"),
        import_spacy=quickest(sys.executable, "-c", "import spacy"),
        import_spacy_without_torch=quickest(sys.executable, "-c", WITHOUT_TORCH),
    )
    category, chance = marketplace.Category(7), np.random.default_rng(0)
    synthetic = {
        "demo": (synthetic_listings(), list(synthetic_listings(100, seed=1)), None),
        "marketplace": (
            category.listings(range(20_000), chance),
            list(category.listings(range(20_000, 22_000), chance)),
            args.peers,
        ),
    }
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, (train, test, peers) in synthetic.items():
            queries = ({"query": " ".join(row["title"].split()[:3])} for row in test)
            files = [
                write(scratch / f"set{at}.jsonl", rows) for at, rows in enumerate((train, test, queries))
            ]
            run(name, *files, peers, scratch)
        for files in args.set:
            run(files[0].name.partition(".")[0], *files, args.peers, scratch)


if __name__ == "__main__":
    main()
