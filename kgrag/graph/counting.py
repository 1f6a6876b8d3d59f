"""Counts a category's values, and the pairs of them that share a listing."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow
from scipy.sparse import csr_array

from kgrag.arrays import Ints, incidence, rows_of, tally
from kgrag.graph.model import Edges, Nodes, Sample, Stock
from kgrag.graph.pruning import prune
from kgrag.graph.recipe import Recipe
from kgrag.inventory.cleaning import Cell, Cleaned, clean
from kgrag.inventory.database import database
from kgrag.inventory.shelves import numbered
from kgrag.ontology.word_lists import word_lists

MOST_PAIRED = 250
"""A listing with n values has n² pairs, so one with more than this has pairs only among its commonest."""

_CELLS = """SELECT DISTINCT listing, cell.name, cell.value
            FROM (SELECT listing, unnest(aspects) AS cell FROM listings)"""
_SPELLINGS = "SELECT name, value, count(*) FROM cells GROUP BY name, value ORDER BY name, value"
_HOLDINGS = "SELECT DISTINCT listing, aspect, meaning FROM cells JOIN meanings USING (name, value)"
_COUNTS = "SELECT meaning, count(*) AS listings FROM holdings GROUP BY meaning"
_STOCK = """SELECT node, listing,
                   row_number() OVER (PARTITION BY listing ORDER BY listings DESC, node) AS rank
            FROM holdings JOIN kept USING (meaning)"""
_ASPECTS = """SELECT aspect, count(*), count(CASE WHEN given > 1 THEN 1 END)
              FROM (SELECT aspect, count(*) AS given FROM holdings GROUP BY aspect, listing)
              GROUP BY aspect"""
_PAIRS = f"""SELECT a.node AS a, b.node AS b, CAST(count(*) AS INT) AS listings
             FROM stock a JOIN stock b ON a.listing = b.listing
             WHERE a.node < b.node AND a.rank <= {MOST_PAIRED} AND b.rank <= {MOST_PAIRED}
             GROUP BY a.node, b.node HAVING count(*) >= ?"""
# Drawn by digest, so that an update changes the sample only by the listings that it changes.
_SAMPLED = """SELECT row_number() OVER (ORDER BY listing) - 1 AS place, listing, title
              FROM (SELECT listing, title FROM listings
                    ORDER BY md5(concat(?, id, title)), listing LIMIT ?)"""
_SAMPLED_NODES = f"SELECT place, node FROM stock JOIN sampled USING (listing) WHERE rank <= {MOST_PAIRED}"
_SAMPLED_RARE = """SELECT place, meaning FROM holdings JOIN sampled USING (listing)
                   WHERE meaning NOT IN (SELECT meaning FROM kept) ORDER BY place, meaning"""


def count(recipe: Recipe, scratch: Path) -> tuple[Nodes, Edges, Stock, Sample]:
    """The graph of one category. DuckDB spills into `scratch`."""
    with database(scratch) as db:
        db.register("shelved", numbered(recipe.shelves))
        db.execute("CREATE TABLE listings AS SELECT listing, id, title, aspects FROM shelved")
        db.execute(f"CREATE TABLE cells AS {_CELLS}")
        cells = (Cell(*row) for row in db.execute(_SPELLINGS).fetchall())
        cleaned = clean(cells, recipe.key, recipe.edits, word_lists(recipe.entries))
        db.register("meanings", _meanings(cleaned))
        db.execute(f"CREATE TABLE holdings AS {_HOLDINGS}")
        nodes = _nodes(db, recipe, cleaned)
        db.execute(f"CREATE TABLE stock AS {_STOCK}")
        nodes, stock = _stocked(db, nodes)
        return (
            nodes,
            _edges(db, nodes, recipe.settings.min_edge_count),
            stock,
            _sample(db, nodes, cleaned, recipe),
        )


def _meanings(cleaned: Cleaned) -> Any:
    numbers = {value: number for number, value in enumerate(cleaned.values)}
    text = pyarrow.string()
    return pyarrow.table(
        {
            "name": pyarrow.array([cell.name for cell, _ in cleaned.meanings], text),
            "value": pyarrow.array([cell.value for cell, _ in cleaned.meanings], text),
            "aspect": pyarrow.array([aspect for _, (_, aspect, _) in cleaned.meanings], text),
            "meaning": pyarrow.array([numbers[value] for _, value in cleaned.meanings], pyarrow.int32()),
        }
    )


def _nodes(db: duckdb.DuckDBPyConnection, recipe: Recipe, cleaned: Cleaned) -> Nodes:
    """The values that are common enough or declared. They are also registered as the table `kept`."""
    counted, counts = db.execute(_COUNTS).fetchnumpy(), np.zeros(len(cleaned.values), np.int32)
    counts[counted["meaning"]] = counted["listings"]
    is_declared = np.array([value in recipe.edits.declared for value in cleaned.values], bool)
    kept = np.flatnonzero((counts >= recipe.settings.min_count) | is_declared)
    db.register("kept", pyarrow.table({"meaning": kept, "listings": counts[kept], "node": _range(len(kept))}))

    values = [cleaned.values[meaning] for meaning in kept]
    labels = [cleaned.labels(value) for value in values]
    aspects = {aspect: at for at, aspect in enumerate(dict.fromkeys(aspect for _, aspect, _ in values))}
    given = {aspect: counts for aspect, *counts in db.execute(_ASPECTS).fetchall()}
    giving = np.array([given.get(aspect, (0, 0)) for aspect in aspects], np.int32).reshape(-1, 2)
    return Nodes(
        category=recipe.label,
        category_key=recipe.key,
        listings=recipe.listings,
        aspect_keys=list(aspects),
        aspect_labels=[cleaned.labels((recipe.key, aspect))[0] for aspect in aspects],
        aspect_counts=giving[:, 0],
        aspect_multi_counts=giving[:, 1],
        keys=[value for *_, value in values],
        labels=[spellings[0] for spellings in labels],
        alt_labels=[spellings[1:] for spellings in labels],
        aspects=np.array([aspects[aspect] for _, aspect, _ in values], np.int32),
        counts=counts[kept],
        left_out=sorted(cleaned.left_out),
        curation=recipe.edits.to_json(),
    )


def _stocked(db: duckdb.DuckDBPyConnection, nodes: Nodes) -> tuple[Nodes, Stock]:
    """A listing with Navy is also stock of Blue."""
    held = db.execute("SELECT node, CAST(listing AS INT) AS listing FROM stock").fetchnumpy()
    listings = tally(held["node"], held["listing"], (len(nodes), nodes.listings))
    broad = sorted({target for _, relation, target in nodes.rules.relations if relation == "skos:broader"})
    if broad:
        kinds = incidence([[node, *nodes.rules.narrower(node)] for node in range(len(nodes))], len(nodes))
        listings = csr_array(kinds @ listings).sign()
        listings.sort_indices()
    totals = np.diff(listings.indptr)
    return replace(nodes, counts_with_narrower=[(node, int(totals[node])) for node in broad]), Stock(listings)


def _edges(db: duckdb.DuckDBPyConnection, nodes: Nodes, min_count: int | None) -> Edges:
    pairs = db.execute(_PAIRS, [min_count or 1]).fetchnumpy()
    upper = csr_array((pairs["listings"], (pairs["a"], pairs["b"])), shape=(len(nodes), len(nodes)))
    counts = csr_array(upper + upper.T)
    counts.sort_indices()
    return Edges(counts) if min_count else prune(counts, nodes)


def _sample(db: duckdb.DuckDBPyConnection, nodes: Nodes, cleaned: Cleaned, recipe: Recipe) -> Sample:
    db.execute(f"CREATE TABLE sampled AS {_SAMPLED}", [recipe.settings.seed, recipe.effort.sample])
    titles = [title for (title,) in db.execute("SELECT title FROM sampled ORDER BY place").fetchall()]
    aspects = nodes.aspect_numbers
    rare: list[list[tuple[int, str]]] = [[] for _ in titles]
    for place, meaning in db.execute(_SAMPLED_RARE).fetchall():
        value = cleaned.values[meaning]
        if value[1] in aspects:
            rare[place].append((aspects[value[1]], cleaned.labels(value)[0]))
    found = db.execute(_SAMPLED_NODES).fetchnumpy()
    held = tally(found["place"], found["node"], (len(titles), len(nodes)))
    given = tally(rows_of(held), nodes.aspects[held.indices], (len(titles), len(aspects)))
    given += incidence([[aspect for aspect, _ in values] for values in rare], len(aspects))
    return Sample(titles, held, given.sign(), rare)


def _range(size: int) -> Ints:
    return np.arange(size, dtype=np.int32)
