import numpy as np
from scipy.sparse import csr_array
from scipy.stats import chisquare

from kgrag.embedding.walks import sentences, weighted_walks
from tests.helpers import SMALL_SHOP, counted

COUNTS = np.array([[0, 70, 20, 10], [70, 0, 5, 0], [20, 5, 0, 1], [10, 0, 1, 0]])


def test_steps_follow_the_edge_weights():
    walks = weighted_walks(csr_array(COUNTS), np.arange(4).repeat(5000), 3, np.random.default_rng(1))
    steps = np.zeros_like(COUNTS)
    np.add.at(steps, (walks[:, :-1], walks[:, 1:]), 1)
    assert not steps[COUNTS == 0].any()
    for taken, counts in zip(steps, COUNTS, strict=True):
        taken, counts = taken[counts > 0], counts[counts > 0]
        assert chisquare(taken, taken.sum() * counts / counts.sum()).pvalue > 0.001
        assert chisquare(taken).pvalue < 1e-9, "the test could not tell them from unweighted steps"


def test_a_relation_stands_before_each_entity_that_it_leads_to():
    nodes, edges, *_ = counted(SMALL_SHOP)
    walks = np.array(sentences(nodes, edges, np.arange(len(nodes)), depth=2, seed=0), int)
    assert walks.shape == (len(nodes), 5)
    assert (walks[:, 1::2] - len(nodes) == nodes.aspects[walks[:, 2::2]]).all()
