"""Measures enrich and audit on held-out listings that have been spoilt on purpose.

    python benchmarks/enriching.py GRAPH HELD_OUT.jsonl
    python benchmarks/enriching.py --shopify products.csv

Listings: 30% of the aspects are blanked and enriched, and then 2% of the values are swapped and audited. A
swap takes the value of another listing's same aspect. Shopify: a column is blanked on one product in five,
and the graph is built from that same file. A value is right if it is spelled like one removed.
"""

import argparse
import csv
import json
import random
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import kgrag
from kgrag.text.keys import key


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def blanked(graph: str, held_out: Path, scratch: Path) -> dict[str, float]:
    rows, chance, removed = read(held_out), random.Random(0), {}
    for at, row in enumerate(rows):
        for name in [name for name in row["aspects"] if chance.random() < 0.3]:
            removed[at, name], row["aspects"][name] = row["aspects"][name], []
    (scratch / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    done = kgrag.enrich(graph, scratch / "in.jsonl", scratch / "out.jsonl")
    enriched = read(scratch / "out.jsonl")
    marks = [
        key(value) in {key(part) for own in truth for part in (own, *own.split(", "))}
        for (at, name), truth in removed.items()
        for value in enriched[at]["aspects"][name]
    ]
    figures = {"blanked": len(removed), "added_there": len(marks), "right": sum(marks)}
    return figures | {"precision": round(100 * sum(marks) / len(marks), 1), "added_in_all": done.additions}


def swapped(graph: str, held_out: Path) -> dict[str, float]:
    rows, chance, values, wrong = read(held_out), random.Random(0), defaultdict(list), set()
    for row in rows:
        for name, own in row["aspects"].items():
            values[name] += own
    for number, row in enumerate(rows, 1):
        for name, own in row["aspects"].items():
            if chance.random() < 0.02 and (
                others := [value for value in values[name] if key(value) != key(own[0])]
            ):
                own[0] = chance.choice(others)
                wrong.add((number, key(name)))
    hits = [(own.row, key(own.aspect)) in wrong for own in kgrag.audit(graph, rows)]
    return {
        "swapped": len(wrong),
        "of_top_50": sum(hits[:50]),
        "findings": len(hits),
        "swaps_found": sum(hits),
    }


def shopify(export: Path, column: str, scratch: Path) -> dict[str, object]:
    def rows_of(path: Path) -> list[dict]:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    rows = rows_of(export)
    heads = [at for at, row in enumerate(rows) if row["Title"]]
    removed = {at: rows[at][column] for at in random.Random(0).sample(heads, round(len(heads) / 5))}
    with (scratch / "in.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {column: ""} if at in removed else row for at, row in enumerate(rows))
    kgrag.enrich(
        kgrag.build(scratch / "in.csv", scratch / "shop.kg"), scratch / "in.csv", scratch / "out.csv"
    )
    before, after = rows_of(scratch / "in.csv"), rows_of(scratch / "out.csv")
    marks = [key(after[at][column]) == key(truth) for at, truth in removed.items() if after[at][column]]
    changed = sum(
        bool(cell) and new[name] != cell
        for old, new in zip(before, after, strict=True)
        for name, cell in old.items()
    )
    return {
        "column": column,
        "blanked": len(removed),
        "right": sum(marks),
        "wrong": marks.count(False),
        "filled_cells_changed": changed,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("graph", nargs="?")
    parser.add_argument("held_out", nargs="?", type=Path)
    parser.add_argument("--shopify", type=Path)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if args.graph:
            print(json.dumps({"enrich": blanked(args.graph, args.held_out, Path(scratch))}), flush=True)
            print(json.dumps({"audit": swapped(args.graph, args.held_out)}))
        for column in ("Vendor", "Type") if args.shopify else ():
            print(json.dumps(shopify(args.shopify, column, Path(scratch))))


if __name__ == "__main__":
    main()
