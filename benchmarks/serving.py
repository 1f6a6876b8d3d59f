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
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, product
from pathlib import Path

import aiohttp
import numpy as np
import psutil
from measuring import report

import kgrag
from kgrag.graph.store import stored_query

CLIENTS = 16
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
Request = tuple[str, str]
"""A URL and a body."""
Outcome = tuple[float, int]
"""Milliseconds and a status."""
TURN = 500
"""The two servers take turns of this many requests, so that a slow spell of the machine hits both."""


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


async def load(requests: Iterable[Request], seconds: float = 600, clients: int = CLIENTS) -> list[Outcome]:
    """Until the requests or the seconds run out."""
    waiting, outcomes, end = iter(requests), [], time.perf_counter() + seconds
    headers = {"Content-Type": "application/sparql-query", "Accept": "application/sparql-results+json"}

    async def client() -> None:
        async with aiohttp.ClientSession(headers=headers) as session:
            for url, body in waiting:
                if (started := time.perf_counter()) > end:
                    return
                async with session.post(url, data=body) as response:
                    await response.read()
                outcomes.append((1000 * (time.perf_counter() - started), response.status))

    await asyncio.gather(*(client() for _ in range(clients)))
    return outcomes


def summary(outcomes: list[Outcome]) -> dict[str, float]:
    latencies, statuses = np.array(outcomes).T
    median, p95 = np.percentile(latencies, [50, 95]).round(2)
    counts = {"requests": len(outcomes), "errors": int((statuses != 200).sum())}
    return counts | {"mean_ms": latencies.mean().round(2), "median_ms": median, "p95_ms": p95}


async def run(graph: kgrag.Graph, titles: list[str], minutes: int) -> None:
    chance = random.Random(0)
    named = [node.iri for context in graph.context(titles) for node in context.linked]
    nodes = list(dict.fromkeys(named))
    chance.shuffle(nodes)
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

        def extract() -> Request:
            return f"{own}/api/extract", json.dumps({"title": chance.choice(titles)})

        def neighbours(url: str, node: str, is_new: bool = True) -> Request:
            """A comment makes each query new, so that kgrag's cache of results cannot answer it."""
            return f"{url}/sparql", template.replace("<{}>", f"<{node}>") + f"# {chance.random() * is_new}"

        def mixed() -> Iterator[Request]:
            return (extract() if turn % 3 else neighbours(own, chance.choice(nodes)) for turn in count())

        def show(name: str, outcomes: list[Outcome]) -> None:
            own_mb, *workers = (each.memory_info().rss >> 20 for each in (process, *process.children()))
            report(name, **summary(outcomes), server_mb=own_mb, workers_mb=sum(workers))

        programs = {"kgrag": own, "oxigraph": other}
        for url in programs.values():  # starts the workers, and fills both sides' caches
            await load(neighbours(url, node, False) for node in nodes)
        show("extract", await load(iter(extract, None), 20))
        for name, asked, is_new in (
            ("each linked node", nodes * 3, True),
            ("nodes as often as titles name them", chance.sample(named, 1000), True),
            ("100 nodes, asked 30 times in the same words", nodes[:100] * 30, False),
        ):
            for clients in (1, CLIENTS):
                outcomes = {program: [] for program in programs}
                for at, (program, url) in product(range(0, len(asked), TURN), programs.items()):
                    requests = (neighbours(url, node, is_new) for node in asked[at : at + TURN])
                    outcomes[program] += await load(requests, clients=clients)
                for program in programs:
                    show(f"neighbours of {name}, {clients} clients, {program}", outcomes[program])
        for minute in range(minutes):
            show(f"mixed, minute {minute + 1}", await load(mixed(), 60))
        runaway = asyncio.create_task(load([(f"{own}/sparql", RUNAWAY)]))
        show("mixed, beside a runaway query", await load(mixed(), 20))
        show("the runaway query", await runaway)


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
