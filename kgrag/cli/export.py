"""The command that writes a graph out for other programs."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import kgrag
from kgrag.cli.options import Encoding, GraphPath
from kgrag.cli.output import progress, show, tell
from kgrag.cli.summaries import counted
from kgrag.errors import InputError
from kgrag.output import replacing
from kgrag.settings import LOW_STOCK

_RULES = "Search rules"


def export(
    graph: GraphPath,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="By default, standard output.")
    ] = None,
    format: Annotated[
        str | None,
        Option(help="turtle, trig, nquads, ntriples or word2vec. By default it follows the file's ending."),
    ] = None,
    schema: Annotated[
        bool, Option("--schema", help="Leave out the edges and the rarest values, for Protégé.")
    ] = False,
    search_rules: Annotated[
        bool, Option("--search-rules", help="Write Querqy rules for --input.", rich_help_panel=_RULES)
    ] = False,
    input: Annotated[
        Path | None,
        Option(metavar="FILE", help="Rows with a query, or a .txt file of them.", rich_help_panel=_RULES),
    ] = None,
    low_stock: Annotated[
        int, Option(help="A query with this many listings or fewer gets a rule.", rich_help_panel=_RULES)
    ] = LOW_STOCK,
    synonyms: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The synonyms file. By default NAME.synonyms.txt beside --output.",
            rich_help_panel=_RULES,
        ),
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Write the graph as RDF, its vectors as word2vec, or rules for a search engine.

    Example: kgrag export shop.kg -o shop.ttl
    """
    from kgrag.inventory.files import read_inputs

    if search_rules != bool(input) or (synonyms and not search_rules):
        raise InputError("Search rules take both --search-rules and --input QUERIES.")
    if not input:
        kgrag.export(graph, output or sys.stdout.buffer, format, schema=schema)
        return show(f"Wrote {output}.") if output else None
    with progress() as observer:
        found = kgrag.search_rules(
            graph, read_inputs(input, encoding), low_stock=low_stock, observer=observer
        )
    synonyms = synonyms or (output and output.with_suffix(".synonyms.txt"))
    for path, text, other in ((output, found.querqy, synonyms), (synonyms, found.synonyms, output)):
        if path:
            with replacing(path, input, other) as scratch:
                scratch.write_text(text, encoding="utf-8")
    if output:
        show(
            f"Wrote {counted(found.rules, 'rule')} to {output}, "
            f"and {len(found.synonyms.splitlines()):,} to {synonyms}."
        )
    else:
        print(found.querqy, end="")
        if found.synonyms and not synonyms:
            tell("The graph also has aliases. Give --synonyms FILE to write them.")
    return None
