import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrag.ranking.spans import END, INSIDE, LONGEST_SPAN, START, Lattice
from kgrag.text.tokens import tokenize


def cuttings(start, stop):
    """Every way to lay labelled spans over some words."""
    if start == stop:
        yield []
        return
    yield from cuttings(start + 1, stop)
    for end in range(start + 1, stop + 1):
        yield from ([(start, end, label), *rest] for label in range(2) for rest in cuttings(end, stop))


@given(st.lists(st.integers(0, 4), min_size=1, max_size=3), st.integers(0, 99))
def test_chances_equal_a_sum_over_every_cutting(lengths, seed):
    random = np.random.default_rng(seed)
    scores, by_length = random.normal(size=(sum(lengths), 3, 2)), random.normal(size=(LONGEST_SPAN, 2))
    lattice = Lattice.of([tokenize("word " * length) for length in lengths])
    chances = lattice.chances(scores, by_length)

    def weight(cutting):
        parts = (
            scores[a, START, k]
            + scores[a:b, INSIDE, k].sum()
            + scores[b - 1, END, k]
            + by_length[b - a - 1, k]
            for a, b, k in cutting
        )
        return np.exp(sum(parts))

    for text, start, stop, own in zip(lattice.text, lattice.start, lattice.stop, chances, strict=True):
        every = list(cuttings(*lattice.offsets[text : text + 2]))
        expected = [
            sum(weight(c) for c in every if (start, stop, label) in c) / sum(map(weight, every))
            for label in range(2)
        ]
        assert own == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("score", [-500, 500])
def test_extreme_scores_on_a_long_title_stay_finite(score):
    lattice = Lattice.of([tokenize("word " * 400), tokenize("two words")])
    chances = lattice.chances(np.full((402, 3, 16), score, np.float32), np.zeros((LONGEST_SPAN, 16)))
    assert ((chances >= 0) & (chances <= 1.001)).all()
