"""Listings for tests, and shortcuts through the stages."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import kgrag
from kgrag.graph.counting import count
from kgrag.graph.recipe import Recipe
from kgrag.inventory.arrivals import spool
from kgrag.inventory.listings import Listing
from kgrag.inventory.shelves import shelve
from kgrag.settings import Settings

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def listing(title, category="Phones", **aspects):
    values = {name.replace("_", " "): v if isinstance(v, list) else [v] for name, v in aspects.items()}
    return {"title": title, "category": category, "aspects": values}


SMALL_SHOP = [
    listing("Apple iPhone 15 Black", Brand="Apple", OS="iOS", Color="Black"),
    listing("Apple iPhone 15 Blue", Brand="Apple", OS="iOS", Color="Blue"),
    listing("Apple iPhone 14 Black", Brand="APPLE", OS="iOS", Color="Black"),
    listing("Apple iPhone 13", Brand="Apple", Color="Does not apply"),
    listing("Samsung Galaxy S23 Black", Brand="Samsung", OS="Android", Color="Black"),
    listing("Samsung Galaxy S23 Green", Brand="Samsung", OS="Android", Color="Green"),
]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def build(rows, folder, **options):
    return kgrag.build(write_lines(folder / "listings.jsonl", rows), folder / "shop.kg", **options)


def counted(rows, **settings):
    """The nodes, edges, stock and sample of one category, without a whole build."""
    listings = [Listing(row["title"], row["aspects"], row["category"]) for row in rows]
    with TemporaryDirectory() as scratch:
        spool(enumerate(listings), Path(scratch))
        shelf = shelve(Path(scratch, "shelf"), list(Path(scratch).glob("*/*.parquet")), None, []).shelf
        recipe = Recipe(
            shelf.key, shelf.label, [Path(scratch, "shelf")], shelf.listings, Settings(**settings)
        )
        return count(recipe, Path(scratch))


def select(graph, query):
    """A query's rows, as tuples of text."""
    results = graph.sparql(query)
    names = results["head"]["vars"]
    return [tuple(row[name]["value"] for name in names) for row in results["results"]["bindings"]]


def linked(graph, text, **options):
    return [(node.aspect, node.value) for node in graph.context(text, **options).linked]
