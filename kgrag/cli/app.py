"""Gathers the commands, and turns a failure into one message."""

import io
import sys
from typing import Annotated

import typer

from kgrag.cli import demo, graphs, learning, serve, sparql, tasks
from kgrag.cli.options import with_groups
from kgrag.cli.output import tell
from kgrag.errors import KgragError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for command in (
    demo.demo,
    graphs.build,
    graphs.info,
    tasks.extract,
    tasks.title,
    tasks.rewrite,
    tasks.context,
    tasks.ask,
    sparql.sparql,
    serve.serve,
    learning.eval_,
    learning.tune,
):
    app.command(command.__name__.rstrip("_"))(with_groups(command))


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
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label that the terminal cannot show must not end a run
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="kgrag")
    except KgragError as error:
        tell(f"Error: {error}", "red")
        sys.exit(1)
