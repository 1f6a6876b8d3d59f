"""The command that answers the paper's three examples."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

import kgrag
from kgrag.cli.options import ModelOptions
from kgrag.cli.output import plain, progress, show
from kgrag.cli.summaries import summary
from kgrag.cli.tasks import tell_usage
from kgrag.cli.views import show_answer
from kgrag.demo.inventory import write_inventory

_ADDING_A_MODEL = """These answers came from the graph alone. To add a language model:
  at an endpoint:   kgrag demo --model NAME --base-url http://localhost:11434/v1
  on this machine:  pip install ".[local]", then kgrag demo --model HuggingFaceTB/SmolLM2-360M-Instruct"""


def demo(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="GRAPH", help="Keep the graph in this folder.")
    ] = None,
    *,
    model: ModelOptions,
) -> None:
    """Build a graph of a synthetic shop, and answer the paper's three examples.

    Example: kgrag demo -o demo.kg
    """
    chosen = model.chosen()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        listings = write_inventory(Path(scratch, "synthetic-listings.jsonl"))
        path = output or Path(scratch, "demo.kg")
        with progress() as observer:
            info = kgrag.build(listings, path, observer=observer).info()
        show(f"A synthetic shop: {summary(info)} Embedded with {info.embedder}.")
        graph = kgrag.open(path, chosen)
        show("", plain("1. Extract and infer item specifics", "bold blue"))
        show_answer(graph.extract("Apple 6.1 inch A17 pro"))
        show("", plain("2. Write a title", "bold blue"))
        show_answer(graph.title("124300"))
        show("", plain("3. Rewrite a search", "bold blue"))
        show_answer(graph.rewrite("Nike sneakers", aspect="Brand"))
        tell_usage(graph)
    if chosen is None:
        show("", _ADDING_A_MODEL)
    show("For your own listings: kgrag build listings.csv -o shop.kg")
