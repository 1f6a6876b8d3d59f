"""The command that runs SPARQL without a server."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import kgrag
from kgrag.cli.options import AsJson, GraphPath
from kgrag.cli.output import show, show_json, table
from kgrag.errors import InputError
from kgrag.sparql.examples import example as example_named
from kgrag.sparql.examples import examples


def sparql(
    graph: GraphPath,
    query: Annotated[
        str | None, Argument(help="The query, or a file that holds it, or - for standard input.")
    ] = None,
    file: Annotated[
        Path | None, Option("--file", "-f", metavar="FILE", help="Run this file's query.")
    ] = None,
    example: Annotated[str | None, Option(metavar="NAME", help="Run one of the shipped queries.")] = None,
    show_query: Annotated[bool, Option("--show-query", help="Print the query, and do not run it.")] = False,
    format: Annotated[
        str | None, Option(help="Print csv, tsv, xml or json, or for a graph turtle, ntriples or jsonld.")
    ] = None,
    json: AsJson = False,
) -> None:
    """Run a SPARQL query. With no query, list the examples.

    Example: kgrag sparql shop.kg --example top-values
    """
    if sum(given is not None for given in (query, file, example)) > 1:
        raise InputError("Give just one of a query, --file and --example.")
    opened = kgrag.open(graph)
    if query and "{" not in query and query.endswith((".rq", ".sparql", ".txt")):
        file = Path(query)
    text = example_named(example).query if example else _read(file) if file or query == "-" else query
    if text is None:
        show(table(["--example", "Question"], [(shipped.name, shipped.question) for shipped in examples()]))
    elif show_query:
        print(text.rstrip())
    else:
        with _ended_by_interrupt():
            if format:
                print(opened.sparql(text, format).removesuffix("\n"))
            else:
                (show_json if json else _show_results)(opened.sparql(text))


def _read(file: Path | None) -> str:
    try:
        return file.read_text(encoding="utf-8-sig") if file else sys.stdin.read()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read the query from {file or 'standard input'}: {error}") from error


@contextmanager
def _ended_by_interrupt() -> Iterator[None]:
    """Python would see Ctrl-C only once Oxigraph had finished."""
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _show_results(results: dict[str, Any]) -> None:
    if "boolean" in results:
        show(str(results["boolean"]).lower())
    else:
        names, rows = results["head"]["vars"], results["results"]["bindings"]
        show(table(names, ([row.get(name, {}).get("value", "") for name in names] for row in rows)))
