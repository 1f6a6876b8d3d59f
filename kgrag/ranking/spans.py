"""A semi-Markov model of titles: the chance that each span is a value of each aspect.

A span scores its first word as a start, each of its words as an inside, and its last word as an end.
A word outside every span scores zero. The chance of a way to cut up a title grows with its total.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dtbtrs

from kgrag.arrays import Floats, Ints
from kgrag.text.tokens import Tokens

LONGEST_SPAN = 10
ROLES = START, INSIDE, END = range(3)

# A word scores between 0 and twice the shift. Less the shift, a title's total always fits a double.
MOST_WORDS = 50
_SHIFT = 10


@dataclass(frozen=True)
class Lattice:
    """Every span of some titles that cuts no word in two. Positions count words across the titles."""

    text: Ints
    start: Ints
    stop: Ints
    offsets: Ints

    @classmethod
    def of(cls, titles: list[Tokens]) -> "Lattice":
        offsets = np.cumsum([0, *map(len, titles)])
        texts = np.repeat(np.arange(len(titles)), np.diff(offsets))
        edges = [title.can_part(at) for title in titles for at in range(len(title))]
        opens = np.array([not title.continues(at) for title in titles for at in range(len(title))], bool)
        closes = np.array([*edges, True], bool)
        starts = np.flatnonzero(opens)[:, None]
        stops = starts + np.arange(1, LONGEST_SPAN + 1)
        limits = np.minimum(offsets[1:], offsets[:-1] + MOST_WORDS)[texts[starts]]
        first, length = np.nonzero((stops <= limits) & closes[np.minimum(stops, limits)])
        return cls(texts[starts[first, 0]], starts[first, 0], stops[first, length], offsets)

    def chances(self, scores: Floats, length_scores: Floats) -> Floats:
        """Span by aspect, from scores that are word by role by aspect, and length by aspect."""
        if not len(self.start):
            return np.zeros((0, scores.shape[2]), np.float32)
        length = self.stop - self.start
        running = np.cumsum(scores[:, INSIDE], axis=0, dtype=np.float64)
        opening = scores[:, START] + scores[:, INSIDE] - running
        total = opening[self.start] + (scores[:, END] + running)[self.stop - 1] + length_scores[length - 1]
        shift = _SHIFT * length[:, None]
        weights = np.exp(np.minimum(total - shift, shift))

        # The forward and backward sums each solve one banded triangular system, for all titles at once.
        titles = np.arange(len(self.offsets) - 1)
        firsts, lasts = self.offsets[:-1] + titles, self.offsets[1:] + titles
        band = np.zeros((LONGEST_SPAN + 1, lasts[-1] + 1), order="F")
        place = np.arange(band.shape[1]) - np.repeat(firsts, lasts - firsts + 1)
        band[1] = np.where(place < MOST_WORDS, -np.exp(-_SHIFT), -1)
        band[1, lasts] = 0
        band[length, self.start + self.text] -= weights.sum(axis=1)
        forward, backward = _solve(band, firsts, "N"), _solve(band, lasts, "T")
        around = forward[self.start + self.text] / forward[lasts][self.text] * backward[self.stop + self.text]
        return np.asarray(weights * around[:, None], np.float32)


def _solve(band: Floats, ones_at: Ints, transpose: str) -> Floats:
    right = np.zeros((band.shape[1], 1))
    right[ones_at] = 1
    return np.asarray(dtbtrs(band, right, uplo="L", trans=transpose, diag="U")[0][:, 0])
