"""Gathers the commands, and turns a failure into one message."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from kgrag.cli import catalogue, demo, export, graphs, learning, ontology, serve, sparql, tasks
from kgrag.cli.options import with_groups
from kgrag.cli.output import tell
from kgrag.errors import KgragError
from kgrag.processes import collect_rarely

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

curating = typer.Typer(no_args_is_help=True, help="Edit the graph's ontology, and see what an edit will do.")
_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Make a graph": [demo.demo, graphs.build, graphs.update, graphs.info, graphs.versions, graphs.verify],
    "Ask it": [
        tasks.extract,
        tasks.title,
        tasks.rewrite,
        tasks.context,
        tasks.ask,
        sparql.sparql,
        serve.serve,
    ],
    "Work on a catalogue": [catalogue.enrich, catalogue.audit, export.export],
    "Improve it": [learning.eval_, learning.tune],
}
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(with_groups(command))
for command in (ontology.init, ontology.suggest, ontology.check, ontology.diff, ontology.apply):
    curating.command()(command)
app.add_typer(curating, name="ontology", rich_help_panel="Improve it")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kgrag {version('kgrag')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Fill in item specifics, write titles and rescue searches, from a graph of a shop's listings."""


def main() -> None:
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label that the terminal cannot show must not end a run
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="kgrag")
    except KgragError as error:
        tell(f"Error: {error}", "red")
        sys.exit(1)
