"""Loads `kgrag serve` with 16 clients, and compares its SPARQL latency with that of Oxigraph's own server.

    pip install oxigraph
    python benchmarks/serving.py GRAPH TITLES.jsonl

Each client sends its next request as soon as it has an answer. They share the machine with the server.
"""

import argparse
import asyncio
import json
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import aiohttp
import numpy as np
import psutil

import kgrag
from kgrag.graph.store import stored_query

CLIENTS = 16
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
Call = Callable[[], tuple[str, str]]
"""Gives a URL and a body."""


@contextmanager
def server(program: str, *arguments: str) -> Iterator[tuple[str, psutil.Popen]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name(program), *(own.format(port=port) for own in arguments)]
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.terminate()


async def load(call: Call, seconds: float, clients: int = CLIENTS) -> dict[str, float]:
    latencies, errors, end = [], 0, time.perf_counter() + seconds
    headers = {"Content-Type": "application/sparql-query", "Accept": "application/sparql-results+json"}

    async def client() -> None:
        nonlocal errors
        async with aiohttp.ClientSession(headers=headers) as session:
            while (started := time.perf_counter()) < end:
                url, body = call()
                async with session.post(url, data=body) as response:
                    await response.read()
                latencies.append(1000 * (time.perf_counter() - started))
                errors += response.status != 200

    await asyncio.gather(*(client() for _ in range(clients)))
    median, p95 = np.percentile(latencies, [50, 95]).round(2)
    return {
        "requests": len(latencies),
        "errors": errors,
        "mean_ms": round(np.mean(latencies), 2),
        "median_ms": median,
        "p95_ms": p95,
    }


async def run(graph: kgrag.Graph, titles: list[str], minutes: int) -> None:
    chance = random.Random(0)
    named = [node.iri for context in graph.context(titles) for node in context.linked]
    template = stored_query("neighbours").replace("SELECT ?node", "SELECT").replace("?node ;", "<{}> ;")
    rival = (
        "serve-read-only",
        "--location",
        graph.source.store,
        "--union-default-graph",
        "--bind",
        "127.0.0.1:{port}",
    )
    with (
        server("kgrag", "serve", str(graph.path), "--port", "{port}") as (own, process),
        server("oxigraph", *rival) as (other, _),
    ):

        def extract() -> tuple[str, str]:
            return f"{own}/api/extract", json.dumps({"title": chance.choice(titles)})

        def neighbours(url: str, nodes: list[str], is_new: bool = True) -> Call:
            """A comment makes each query new, so that kgrag's cache of results cannot answer it."""
            return lambda: (
                f"{url}/sparql",
                template.replace("<{}>", f"<{chance.choice(nodes)}>") + f"# {chance.random() * is_new}",
            )

        def report(name: str, figures: dict[str, float]) -> None:
            sizes = [each.memory_info().rss for each in (process, *process.children())]
            print(
                json.dumps(
                    {"load": name, **figures, "server_mb": sizes[0] >> 20, "workers_mb": sum(sizes[1:]) >> 20}
                ),
                flush=True,
            )

        for url in (own, other):
            await load(neighbours(url, named), 5)  # starts the workers, and fills the caches
        report("extract", await load(extract, 20))
        for name, nodes in (("mention", named), ("node", sorted(set(named)))):
            for clients in (1, CLIENTS):
                for program, url in (("kgrag", own), ("oxigraph", other)):
                    report(
                        f"neighbours of a random {name}, {clients} clients, {program}",
                        await load(neighbours(url, nodes), 5, clients),
                    )
        for program, url in (("kgrag", own), ("oxigraph", other)):
            report(
                f"the same, as repeated queries, {program}",
                await load(neighbours(url, sorted(set(named)), False), 5),
            )
        mixed = [extract, extract, neighbours(own, sorted(set(named)))]
        for minute in range(minutes):
            report(f"mixed, minute {minute + 1}", await load(lambda: chance.choice(mixed)(), 60))
        runaway = asyncio.create_task(load(lambda: (f"{own}/sparql", RUNAWAY), 1, 1))
        report("mixed, beside a runaway query", await load(lambda: chance.choice(mixed)(), 20))
        report("the runaway query", await runaway)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("graph")
    parser.add_argument("titles", type=Path)
    parser.add_argument("--minutes", type=int, default=5)
    args = parser.parse_args()
    titles = [json.loads(line)["title"] for line in args.titles.read_bytes().splitlines()]
    asyncio.run(run(kgrag.open(args.graph), titles, args.minutes))


if __name__ == "__main__":
    main()
