"""Measures what other listings say of each candidate. What they say of its aspect goes into `by_slot`."""

import numpy as np

from kgrag.arrays import Floats, Ints, Sparse, cells, expand, highest, ranks, rows_of
from kgrag.ranking.candidates import Candidates, Columns, Votes, votes_of
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence

# How many similar listings vote, how much more the closest count, and how much agreeing with the title does.
_BALLOTS = {
    "nearest": (2, 8, 0),
    "near": (10, 3, 0),
    "sharp": (40, 8, 1),
    "agreeing": (40, 3, 2),
    "wide": (40, 1, 0),
}


def measure_votes(
    evidence: Evidence, clues: Clues, candidates: Candidates, votes: Votes, by_slot: Columns
) -> Columns:
    """The share of the similar listings that have each candidate, among those that give its aspect."""
    first, slot = candidates.slots
    at, found = candidates.find(votes.text, votes.value)
    at, seats = at[found], votes.seat[found]
    aspects = votes_of(clues, evidence.sample.aspects)
    slots, found = candidates.find_slots(aspects.text, aspects.value)
    slots, slot_seats = slots[found], aspects.seat[found]

    cosines = clues.cosines.ravel()
    columns = {"closest": highest(at, cosines[seats], len(candidates))}
    by_slot["closest_given"] = highest(slots, cosines[slot_seats], len(first))
    agreement = clues.agreement - clues.agreement.max(axis=1, keepdims=True)
    relative = clues.cosines / (clues.cosines[:, :1] + 1e-9)
    for name, (depth, sharpness, accord) in _BALLOTS.items():
        weights = relative**sharpness * np.exp(accord * agreement)
        weights[:, depth:] = 0
        weights = (weights / (weights.sum(axis=1, keepdims=True) + 1e-30)).ravel()
        given = by_slot[f"{name}_given"] = np.bincount(slots, weights[slot_seats], len(first))
        columns[name] = np.bincount(at, weights[seats], len(candidates)) / (given[slot] + 1e-6)
    columns["voters"] = np.bincount(at, minlength=len(candidates)).astype(np.float32)
    columns["best_agreement"] = highest(at, np.exp(agreement.ravel()[seats]), len(candidates))
    return columns


def measure_anchors(
    evidence: Evidence, clues: Clues, candidates: Candidates, by_slot: Columns
) -> tuple[Columns, tuple[Ints, Floats, Floats]]:
    """The edge weights from the text's surest nodes, among the listings that give the aspect."""
    anchors, counts, size = clues.anchors, evidence.statistics, len(candidates)
    owner, which = expand(np.searchsorted(anchors.text, np.arange(len(clues.batch) + 1)), candidates.text)
    other = evidence.nodes.aspects[anchors.node[which]] != candidates.aspect[owner]
    owner, anchor, trust = owner[other], anchors.node[which[other]], anchors.trust[which[other]]
    node, aspect = candidates.node[owner], candidates.aspect[owner]
    both = cells(counts.together, anchor, node) * candidates.is_node[owner]
    given = cells(counts.given, anchor, aspect)
    listings = counts.node_counts[candidates.node] * candidates.is_node
    base = listings / (counts.aspect_counts[candidates.aspect] + 1)
    weight = (both + base[owner]) / (given + 1)
    support = both / (given + 1) * np.sqrt(trust)

    best = np.flatnonzero((ranks(owner, support) == 0) & (both > 0))
    narrowness = (given > 0) * trust**2 / (given + 1)
    narrowest = np.flatnonzero((ranks(owner, narrowness) == 0) & (given > 0))
    strongest = np.full(size, -1)
    strongest[owner[best]] = anchor[best]
    lift = np.log((weight + 1e-3) / (base[owner] + 1e-3))
    columns = {
        "base_rate": base,
        "anchor_best": highest(owner, support, size),
        "anchor_narrowest": highest(owner[narrowest], weight[narrowest], size),
        "anchor_listings": highest(owner[narrowest], given[narrowest], size),
        "anchor_lift": np.bincount(owner, lift * trust, size),
        "anchor_against": highest(owner, -lift * trust, size),
        "anchor_reverse": highest(owner, trust * both / (counts.node_counts[node] + 1), size),
    }
    first, _ = candidates.slots
    usual = evidence.aspect_traits["usually_given"][aspect]
    excess = (given - usual * counts.node_counts[anchor]) / (counts.node_counts[anchor] + 2)
    by_slot["anchor_habit"] = np.bincount(owner, excess * trust, size)[first]
    return columns, (
        strongest,
        highest(owner[best], both[best], size),
        highest(owner[best], given[best], size),
    )


def measure_terms(evidence: Evidence, candidates: Candidates, term_votes: Sparse) -> Columns:
    """What the text's words and pairs of words predict."""
    first, slot = candidates.slots
    slots, found = candidates.find_slots(rows_of(term_votes), evidence.nodes.aspects[term_votes.indices])
    total = np.bincount(slots[found], term_votes.data[found], len(first))
    at, found = candidates.find(rows_of(term_votes), term_votes.indices)
    vote = np.bincount(at[found], term_votes.data[found], len(candidates))
    return {"term_vote": vote, "term_share": vote / (total[slot] + 0.05)}
