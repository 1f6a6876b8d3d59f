"""The paper's metrics, each with a bootstrap interval.

A metric counts something for each case and is computed from the totals, so resampling is cheap.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from kgrag.answers import Record
from kgrag.arrays import Floats

RESAMPLES = 500
UNSCORED_ASPECTS = frozenset({"condition", "upc", "ean", "gtin", "isbn"})
"""No title can be expected to give these."""
_EMPTY_VALUES = frozenset({"", "na", "none", "unknown", "doesnotapply", "notapplicable", "notspecified"})

Aspects = Mapping[str, Sequence[str]]
Pair = tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class Score(Record):
    """A percentage, and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ({self.low:.1f}–{self.high:.1f})"


def loosely(text: str) -> str:
    """Text as it is compared: letters, digits, "+" and a decimal point, with "16.0" as "16".

    This is not the graph's own notion of one value, which would flatter it.
    """
    folded = re.sub(r"(\d)\.0(?![0-9.])", r"\1", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"[^\w+.]|_|(?<!\d)\.|\.(?!\d)", "", folded)


def scored_pairs(aspects: Aspects) -> set[Pair]:
    """Aspect and value pairs. "a, b" is two values."""
    return {
        (name, item)
        for name, values in ((loosely(name), values) for name, values in aspects.items())
        for value in values
        for item in map(loosely, value.split(", "))
        if name not in UNSCORED_ASPECTS and item not in _EMPTY_VALUES
    }


def extraction_scores(expected: Sequence[set[Pair]], found: Sequence[set[Pair]]) -> dict[str, Score]:
    counts = [
        (len(truth & given), len(given), len(truth)) for truth, given in zip(expected, found, strict=True)
    ]
    return {
        "Precision": _bootstrap(counts, lambda total: total[0] / max(total[1], 1)),
        "Recall": _bootstrap(counts, lambda total: total[0] / max(total[2], 1)),
        "F1": _bootstrap(counts, lambda total: 2 * total[0] / max(total[1] + total[2], 1)),
    }


def title_scores(expected: Sequence[str], found: Sequence[str]) -> dict[str, Score]:
    pairs = [(truth.lower(), given.lower()) for truth, given in zip(expected, found, strict=True)]
    sentence = BLEU(effective_order=True, force=True)
    grams = [sentence.sentence_score(given, [truth]) for truth, given in pairs]

    def corpus_bleu(total: Floats) -> float:
        counts = [int(count) for count in total]
        return (
            BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], smooth_method="exp").score / 100
        )

    return {
        "BLEU": _bootstrap(
            [(*gram.counts, *gram.totals, gram.sys_len, gram.ref_len) for gram in grams], corpus_bleu
        ),
        "Jaccard": _mean([jaccard(*pair) for pair in pairs]),
    }


def rewrite_scores(expected: Sequence[str], found: Sequence[Sequence[str]]) -> dict[str, Score]:
    return {"Recall@5": _mean([is_recalled(*pair) for pair in zip(expected, found, strict=True)])}


def jaccard(one: str, other: str) -> float:
    words, others = set(one.lower().split()), set(other.lower().split())
    return len(words & others) / len(words | others)


def is_recalled(target: str, rewrites: Sequence[str]) -> bool:
    return loosely(target) in {loosely(rewrite) for rewrite in rewrites[:5]}


def _mean(values: Sequence[float]) -> Score:
    return _bootstrap([(value, 1) for value in values], lambda total: total[0] / total[1])


def _bootstrap(counts: Sequence[Sequence[float]], metric: Callable[[Floats], float]) -> Score:
    table, random = np.array(counts, np.float64), np.random.default_rng(0)
    draws = (
        np.bincount(random.integers(len(table), size=len(table)), minlength=len(table))
        for _ in range(RESAMPLES)
    )
    low, high = np.percentile([metric(draw @ table) for draw in draws], [2.5, 97.5])
    value, low, high = (round(100 * float(share), 2) for share in (metric(table.sum(axis=0)), low, high))
    return Score(value=value, low=low, high=high)
