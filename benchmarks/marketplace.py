"""A seeded, synthetic marketplace.

    python benchmarks/marketplace.py 1000000 listings.jsonl

Categories, brands and models are all skewed, with a long tail of models. A model decides its brand, series
and specifications, and comes in a few colours and sizes. Sellers leave a tenth of the aspects out, and get
one value in 500 wrong. The catalogue is the same whatever the number of listings.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

CATEGORIES = 200
MODELS = 1_100
SIZES = {"Brand": 60, "Series": 150, "Material": 12, "Type": 10, "Capacity": 14, "Color": 24, "Size": 16}
IN_TITLE = {"Brand": 1, "Series": 0.7, "Model": 0.95, "Type": 0.5, "Capacity": 0.5, "Color": 0.6, "Size": 0.4}
CHATTER = ["", "", "", " New", " Excellent", " with box", " Free shipping", " Genuine"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def skewed(size: int, power: float) -> np.ndarray:
    weights = (np.arange(size) + 3.0) ** -power
    return weights / weights.sum()


class Category:
    def __init__(self, number: int) -> None:
        random = np.random.default_rng(number)

        def words(count: int) -> list[str]:
            return ["".join(own).title() for own in random.choice(SYLLABLES, (count, 3))]

        self.name = f"{words(1)[0]}{SYLLABLES[number % 70]}s"
        self.labels = {aspect: words(size) for aspect, size in SIZES.items()} | {
            "Capacity": [f"{8 * (n + 1)} GB" for n in range(SIZES["Capacity"])],
            "Size": [f"{20 + 2 * n} cm" for n in range(SIZES["Size"])],
            "Model": [f"{random.choice(list('ABDKMSTX'))}{100 + 3 * n}" for n in random.permutation(MODELS)],
            "Condition": ["New", "Used", "Refurbished"],
        }
        drawn = {aspect: random.choice(size, MODELS, p=skewed(size, 1)) for aspect, size in SIZES.items()}
        by_series = {aspect: drawn[aspect][drawn["Series"]] for aspect in ("Brand", "Type")}
        self.of_model = drawn | by_series | {"Model": np.arange(MODELS), "Condition": np.zeros(MODELS, int)}

    def listings(self, ids: range, random: np.random.Generator) -> Iterator[dict]:
        models, columns = random.choice(MODELS, len(ids), p=skewed(MODELS, 0.95)), {}
        for aspect, labels in self.labels.items():
            values = self.of_model[aspect][models]
            if aspect in ("Color", "Size", "Condition"):
                values = values + random.integers(3, size=len(ids))
            values = np.where(
                random.random(len(ids)) < 0.002, random.integers(len(labels), size=len(ids)), values
            )
            columns[aspect] = np.array(labels, object)[values % len(labels)]
        is_given = random.random((len(ids), len(columns))) < 0.9
        is_stated = random.random((len(ids), len(IN_TITLE))) < list(IN_TITLE.values())
        for at, (id, given, stated) in enumerate(
            zip(ids, is_given.tolist(), is_stated.tolist(), strict=True)
        ):
            title = " ".join(columns[aspect][at] for aspect, own in zip(IN_TITLE, stated, strict=True) if own)
            aspects = {
                a: [column[at]] for (a, column), own in zip(columns.items(), given, strict=True) if own
            }
            title += f" {self.name[:-1]}{CHATTER[id % len(CHATTER)]}"
            yield {"id": f"{self.name}-{id}", "category": self.name, "title": title, "aspects": aspects}


def sizes(listings: int) -> list[int]:
    """The listings in each category."""
    return np.diff((np.cumsum([0, *skewed(CATEGORIES, 0.5)]) * listings).round().astype(int)).tolist()


def write(path: Path, counts: dict[int, int], seed: int = 0) -> Path:
    """The first so many listings of each category. Another seed gives other listings under the same ids."""
    with path.open("w", encoding="utf-8") as file:
        for number, count in counts.items():
            rows = Category(number).listings(range(count), np.random.default_rng([seed, number]))
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


if __name__ == "__main__":
    write(Path(sys.argv[2]), dict(enumerate(sizes(int(sys.argv[1])))))
