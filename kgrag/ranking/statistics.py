"""What the listings say of words and values, counted once so that an answer only looks it up."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kgrag.arrays import Floats, Ints, Sparse, cells, rows_of, tally, with_data
from kgrag.graph.model import Nodes, Sample
from kgrag.linking.mentions import Mentions
from kgrag.ranking.terms import TermIndex

FAINTEST_VOTE = 0.01
RARE_ASPECT = 0.04
"""Terms say nothing of an aspect that a smaller share of the listings give."""


@dataclass(frozen=True)
class Statistics:
    """Counts over a sample of listings."""

    node_counts: Floats
    aspect_counts: Floats
    stated_counts: Floats
    """By node: the listings that have it and say so in the title."""
    opening_counts: Floats
    """By aspect: the listings whose title opens with their value of it."""
    together: Sparse
    """Node by node: the listings that have both. Unlike the graph's edges, it is never pruned."""
    given: Sparse
    """Node by aspect: the node's listings that give the aspect."""
    term_votes: Sparse
    """Term by node: the node's share among the term's listings, times how well the term tells the aspect."""
    term_habits: Sparse
    """Term by aspect: how much more often than usual the term's listings give the aspect."""


def count_statistics(
    nodes: Nodes, sample: Sample, index: TermIndex, mentions: Mentions, offsets: Ints
) -> Statistics:
    """`index`, `mentions` and the words' `offsets` are those of the sample's titles."""
    by_node = sample.nodes.T.tocsr()
    stated = tally(mentions.text, mentions.node, sample.nodes.shape).multiply(sample.nodes)
    aspect_counts = sample.aspects.sum(axis=0)
    opens = (mentions.start == offsets[mentions.text]) & (
        cells(sample.nodes, mentions.text, mentions.node) > 0
    )
    openings = tally(mentions.text[opens], nodes.aspects[mentions.node[opens]], sample.aspects.shape)
    by_term = index.postings.sign()
    usual = aspect_counts / max(len(sample), 1)
    common_nodes = with_data(
        sample.nodes, (usual >= RARE_ASPECT)[nodes.aspects[sample.nodes.indices]].astype(np.float32)
    )
    common_aspects = with_data(
        sample.aspects, (usual >= RARE_ASPECT)[sample.aspects.indices].astype(np.float32)
    )
    return Statistics(
        node_counts=sample.nodes.sum(axis=0),
        aspect_counts=aspect_counts,
        stated_counts=stated.sum(axis=0),
        opening_counts=openings.sum(axis=0),
        together=_sorted(by_node @ sample.nodes),
        given=_sorted(by_node @ sample.aspects),
        term_votes=_term_votes(by_term @ common_nodes, _sorted(by_term @ common_aspects), nodes),
        term_habits=_term_habits(by_term, sample, usual),
    )


def _term_votes(both: Sparse, given: Sparse, nodes: Nodes) -> Sparse:
    terms, aspects = rows_of(both), nodes.aspects[both.indices]
    slots = cells(with_data(given, np.arange(given.nnz)), terms, aspects, np.intp)
    share = both.data / given.data[slots]
    # The chance that two of the term's listings agree on the aspect, shrunk where they are few.
    agreeing = np.bincount(slots, both.data * (both.data - 1), given.nnz)
    purity = (
        (agreeing + 0.3)
        / (given.data * (given.data - 1) + 1.5)
        / np.maximum(np.bincount(slots, share, given.nnz), 1)
    )
    votes = with_data(both, (share * purity[slots] ** 2).astype(np.float32))
    votes.data[votes.data < FAINTEST_VOTE] = 0
    votes.eliminate_zeros()
    return votes


def _term_habits(by_term: Sparse, sample: Sample, usual: Floats) -> Sparse:
    common = np.flatnonzero(usual >= RARE_ASPECT)
    titles = np.diff(by_term.indptr)[:, None]
    excess = ((by_term @ sample.aspects[:, common]).toarray() - titles * usual[common]) / (titles + 3)
    term, column = np.nonzero(np.abs(excess) > 0.1)
    habits = excess[term, column] * np.abs(excess[term, column])
    places = (term.astype(np.int32), common[column].astype(np.int32))
    return csr_array((habits.astype(np.float32), places), shape=(by_term.shape[0], len(usual)))


def _sorted(matrix: Sparse) -> Sparse:
    """Look-ups use binary search only in a matrix with sorted rows."""
    matrix.sort_indices()
    return matrix
