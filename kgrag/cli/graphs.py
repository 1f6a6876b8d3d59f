"""The commands that make, update and inspect a graph."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import kgrag
from kgrag.cli.options import AsJson, ColumnOptions, GraphOptions, GraphPath, SearchLog
from kgrag.cli.output import progress, show, show_json, table, tell
from kgrag.cli.summaries import show_change, show_info, summary
from kgrag.errors import InputError
from kgrag.settings import ENGINES, Settings

Engine = Annotated[str, Option(help=f"Where the work runs: {' or '.join(ENGINES)}.")]
_FILES = "Exports or tables of listings, or folders of them."


def build(
    files: Annotated[list[Path], Argument(metavar="FILE...", help=_FILES, show_default=False)],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="GRAPH",
            help="The graph's folder. By default NAME.kg here, after the first file.",
        ),
    ] = None,
    ontology: Annotated[
        Path | None, Option(metavar="PATH", help="A curation: a file, or a folder of them.")
    ] = None,
    search_log: SearchLog = None,
    base_iri: Annotated[
        str | None, Option(help=f"What the IRIs start with. At first {Settings.base_iri}")
    ] = None,
    engine: Engine = ENGINES[0],
    json: AsJson = False,
    *,
    settings: GraphOptions,
    columns: ColumnOptions,
) -> None:
    """Build a graph from listings. One that is there gets a new version, and keeps its curation.

    Example: kgrag build listings.csv -o shop.kg
    """
    started, output = time.perf_counter(), output or Path(f"{files[0].resolve().name.partition('.')[0]}.kg")
    with progress() as observer:
        graph = kgrag.build(
            files,
            output,
            ontology=ontology,
            search_log=search_log,
            base_iri=base_iri,
            columns=columns.chosen(),
            engine=engine,
            observer=observer,
            **vars(settings),
        )
    if json:
        show_json(graph.info().to_dict())
    else:
        show(f"Built {output} in {time.perf_counter() - started:.1f} s: {summary(graph.info())}")


def update(
    graph: GraphPath,
    files: Annotated[list[Path] | None, Argument(metavar="[FILE]...", help=_FILES)] = None,
    delete: Annotated[Path | None, Option(metavar="FILE", help="Ids to remove, one on each line.")] = None,
    relearn: Annotated[
        bool, Option("--relearn", help="Then do a full build from the listings that the graph holds.")
    ] = False,
    engine: Engine = ENGINES[0],
    json: AsJson = False,
    *,
    columns: ColumnOptions,
) -> None:
    """Add, replace and remove listings by id. Only the categories that change are rebuilt.

    Example: kgrag update shop.kg today.csv --delete sold.txt
    """
    if not (files or delete or relearn):
        raise InputError("Give files of listings, --delete FILE or --relearn.")
    if files or delete:
        with progress() as observer:
            change = kgrag.update(
                graph,
                files or (),
                delete=delete or (),
                columns=columns.chosen(),
                engine=engine,
                observer=observer,
            )
        show_json(change.to_dict()) if json else show_change(change, graph)
    if relearn:
        with progress() as observer:
            facts = kgrag.relearn(graph, engine=engine, observer=observer).info()
        show_json(facts.to_dict()) if json else show(
            f"Version {facts.version}, learnt afresh: {summary(facts)}"
        )


def info(graph: GraphPath, json: AsJson = False) -> None:
    """Say what a graph holds and how it was built.

    Example: kgrag info shop.kg
    """
    facts = kgrag.open(graph).info()
    show_json(facts.to_dict()) if json else show_info(facts)


def versions(
    graph: GraphPath,
    rollback: Annotated[
        bool, Option("--rollback", help="Go back to the version before the current one.")
    ] = False,
    use: Annotated[int | None, Option(metavar="N", help="Make this version the current one.")] = None,
    json: AsJson = False,
) -> None:
    """List the versions that a graph keeps, or switch to one.

    Example: kgrag versions shop.kg --rollback
    """
    if rollback or use is not None:
        tell(f"Version {kgrag.rollback(graph, use)} is now the current one.")
    found = kgrag.versions(graph)
    if json:
        for version in found:
            show_json(version.to_dict())
    else:
        rows = [
            (f"{v.version}{' (current)' * v.is_current}", v.built, v.listings, v.nodes, v.action)
            for v in found
        ]
        show(table(["Version", "Made", "Listings", "Nodes", "By"], rows))


def verify(graph: GraphPath, json: AsJson = False) -> None:
    """Check every file of the current version against its checksum.

    Example: kgrag verify shop.kg
    """
    faults = kgrag.verify(graph)
    show_json({"faults": faults}) if json else show(*faults or ["Every file is whole."])
    if faults:
        raise Exit(1)
