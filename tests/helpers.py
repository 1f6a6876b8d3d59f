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
from kgrag.ontology.iris import PREFIXES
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


def curation(folder, turtle):
    """A file with these edits, under the usual prefixes."""
    path = folder / "curation.ttl"
    path.write_text("".join(f"@prefix {name}: <{iri}> . " for name, iri in PREFIXES.items()) + "\n" + turtle)
    return path


def quads_of(graph):
    """Every node, count, weight and label in the store."""
    return set(select(graph, "SELECT ?g ?s ?p ?o { GRAPH ?g { ?s ?p ?o } }"))


def random_listing(chance, id):
    """From so few values, in so many spellings, that counts and labels keep changing hands."""
    spellings = {
        "Brand": ["Fuji", "FUJI", "Fujifilm", "Canon", "canon", "Sony", "N/A"],
        chance.choice(["Color", "Colour", "COLOR"]): ["Navy", "Blue", "Red", "Red, Blue"],
        "Storage": ["128", "128GB", "128 GB", "64 GB"],
    }
    aspects = {name: chance.sample(own, chance.choice([0, 1, 1, 2])) for name, own in spellings.items()}
    title = " ".join(["Item", *(value for values in aspects.values() for value in values)])
    return {
        "id": str(id),
        "title": title,
        "category": chance.choice(["Cams", "CAMS", "Cameras", "Lenses"]),
        "aspects": aspects,
    }
