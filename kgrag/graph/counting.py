"""Counts a category's values, and the pairs of them that share a listing."""

from typing import Any

import duckdb
import numpy as np
import pyarrow
import pyarrow.dataset
from scipy.sparse import csr_array

from kgrag.arrays import incidence, rows_of, tally
from kgrag.graph.model import Edges, Nodes, Sample, Stock
from kgrag.graph.pruning import prune
from kgrag.inventory.cleaning import Cell, Cleaned, clean, commonest_first
from kgrag.inventory.staging import LISTINGS, StagedCategory, database
from kgrag.ontology.curation import Curation
from kgrag.settings import Settings

LARGEST_SAMPLE = 30_000

_CELLS = """SELECT DISTINCT listing, cell.name, cell.value
            FROM (SELECT listing, unnest(aspects) AS cell FROM listings)"""
_SPELLINGS = "SELECT name, value, count(*) FROM cells GROUP BY name, value ORDER BY name, value"
_HOLDINGS = "SELECT DISTINCT listing, aspect, meaning FROM cells JOIN meanings USING (name, value)"
_KEPT = """SELECT meaning, count(*) AS listings, CAST(row_number() OVER (ORDER BY meaning) - 1 AS INT) AS node
           FROM holdings GROUP BY meaning HAVING count(*) >= $least"""
_STOCK = "SELECT node, listing FROM holdings JOIN kept USING (meaning)"
_ASPECTS = """SELECT aspect, count(*), count(CASE WHEN given > 1 THEN 1 END)
              FROM (SELECT aspect, count(*) AS given FROM holdings GROUP BY aspect, listing)
              GROUP BY aspect"""
_PAIRS = """SELECT a.node AS a, b.node AS b, CAST(count(*) AS INT) AS listings
            FROM stock a JOIN stock b ON a.listing = b.listing AND a.node < b.node GROUP BY a.node, b.node"""
_SAMPLED_TITLES = "SELECT title FROM listings JOIN sampled USING (listing) ORDER BY place"
_SAMPLED_RARE = """SELECT place, meaning FROM holdings JOIN sampled USING (listing)
                   WHERE meaning NOT IN (SELECT meaning FROM kept) ORDER BY place, meaning"""


def count(
    category: StagedCategory, settings: Settings, curation: Curation
) -> tuple[Nodes, Edges, Stock, Sample]:
    """The graph of one category."""
    with database(category.folder) as db:
        db.register("listings", pyarrow.dataset.dataset(category.folder / LISTINGS))
        db.execute(f"CREATE TABLE cells AS {_CELLS}")
        cleaned = clean((Cell(*row) for row in db.execute(_SPELLINGS).fetchall()), curation)
        db.register("meanings", _meanings(cleaned))
        db.execute(f"CREATE TABLE holdings AS {_HOLDINGS}")
        db.execute(f"CREATE TABLE kept AS {_KEPT}", {"least": settings.min_count})
        db.execute(f"CREATE TABLE stock AS {_STOCK}")
        db.execute(f"CREATE TABLE pairs AS {_PAIRS}")
        nodes = _nodes(db, category, cleaned)
        held = db.execute("SELECT * FROM stock").fetchnumpy()
        stock = Stock(tally(held["node"], held["listing"], (len(nodes), category.listings)))
        edges = _edges(db, nodes, settings.min_edge_count)
        return nodes, edges, stock, _sample(db, nodes, stock, cleaned, settings.seed)


def _meanings(cleaned: Cleaned) -> Any:
    numbers = {value: number for number, value in enumerate(cleaned.values)}
    text = pyarrow.string()
    return pyarrow.table(
        {
            "name": pyarrow.array([cell.name for cell, _ in cleaned.meanings], text),
            "value": pyarrow.array([cell.value for cell, _ in cleaned.meanings], text),
            "aspect": pyarrow.array([aspect for _, (aspect, _) in cleaned.meanings], text),
            "meaning": pyarrow.array([numbers[value] for _, value in cleaned.meanings], pyarrow.int32()),
        }
    )


def _nodes(db: duckdb.DuckDBPyConnection, category: StagedCategory, cleaned: Cleaned) -> Nodes:
    kept = db.execute("SELECT meaning, listings FROM kept ORDER BY node").fetchall()
    values = [cleaned.values[meaning] for meaning, _ in kept]
    spellings = [commonest_first(cleaned.value_spellings[value]) for value in values]
    aspects = {aspect: at for at, aspect in enumerate(dict.fromkeys(aspect for aspect, _ in values))}
    given = {aspect: counts for aspect, *counts in db.execute(_ASPECTS).fetchall()}
    return Nodes(
        category=category.label,
        category_key=category.key,
        listings=category.listings,
        aspect_keys=list(aspects),
        aspect_labels=[commonest_first(cleaned.aspect_spellings[aspect])[0] for aspect in aspects],
        aspect_counts=np.array([given[aspect][0] for aspect in aspects], np.int32),
        aspect_multi_counts=np.array([given[aspect][1] for aspect in aspects], np.int32),
        keys=[value for _, value in values],
        labels=[spelled[0] for spelled in spellings],
        alt_labels=[spelled[1:] for spelled in spellings],
        aspects=np.array([aspects[aspect] for aspect, _ in values], np.int32),
        counts=np.array([listings for _, listings in kept], np.int32),
    )


def _edges(db: duckdb.DuckDBPyConnection, nodes: Nodes, min_count: int | None) -> Edges:
    pairs = db.execute("SELECT * FROM pairs WHERE listings >= ?", [min_count or 1]).fetchnumpy()
    upper = csr_array((pairs["listings"], (pairs["a"], pairs["b"])), shape=(len(nodes), len(nodes)))
    counts = csr_array(upper + upper.T)
    counts.sort_indices()
    return Edges(counts) if min_count else prune(counts, nodes)


def _sample(db: duckdb.DuckDBPyConnection, nodes: Nodes, stock: Stock, cleaned: Cleaned, seed: int) -> Sample:
    chosen = np.sort(np.random.default_rng(seed).permutation(nodes.listings)[:LARGEST_SAMPLE])
    db.register("sampled", pyarrow.table({"listing": chosen, "place": np.arange(len(chosen))}))
    titles = [title for (title,) in db.execute(_SAMPLED_TITLES).fetchall()]
    aspects = nodes.aspect_numbers
    rare: list[list[tuple[int, str]]] = [[] for _ in titles]
    for place, meaning in db.execute(_SAMPLED_RARE).fetchall():
        value = cleaned.values[meaning]
        if value[0] in aspects:
            rare[place].append((aspects[value[0]], commonest_first(cleaned.value_spellings[value])[0]))
    held = csr_array(stock.listings.T.tocsr()[chosen])
    given = tally(rows_of(held), nodes.aspects[held.indices], (len(titles), len(aspects)))
    given += incidence([[aspect for aspect, _ in values] for values in rare], len(aspects))
    return Sample(titles, held, given.sign(), rare)
