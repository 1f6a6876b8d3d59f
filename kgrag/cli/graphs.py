"""The commands that make and inspect a graph."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kgrag
from kgrag.cli.options import AsJson, Encoding, GraphOptions, GraphPath, SearchLog
from kgrag.cli.output import progress, show, show_json
from kgrag.cli.views import show_info, summary
from kgrag.settings import Settings


def build(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Listings as JSON Lines, CSV or Parquet.", show_default=False),
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="GRAPH",
            help="The graph's folder. By default NAME.kg here, after the first file.",
        ),
    ] = None,
    search_log: SearchLog = None,
    base_iri: Annotated[str, Option(help="What the graph's IRIs start with.")] = Settings.base_iri,
    encoding: Encoding = None,
    json: AsJson = False,
    *,
    settings: GraphOptions,
) -> None:
    """Build a graph from listings. A graph that is already there gets a new version.

    Example: kgrag build listings.csv -o shop.kg
    """
    started, output = time.perf_counter(), output or Path(f"{files[0].stem}.kg")
    with progress() as observer:
        graph = kgrag.build(
            files,
            output,
            search_log=search_log,
            base_iri=base_iri,
            encoding=encoding,
            observer=observer,
            **vars(settings),
        )
    if json:
        show_json(graph.info().to_dict())
    else:
        show(f"Built {output} in {time.perf_counter() - started:.1f} s: {summary(graph.info())}")


def info(graph: GraphPath, json: AsJson = False) -> None:
    """Say what a graph holds and how it was built.

    Example: kgrag info shop.kg
    """
    facts = kgrag.open(graph).info()
    if json:
        show_json(facts.to_dict())
    else:
        show_info(facts)
