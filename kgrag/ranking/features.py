"""Measures each candidate. No measure names a category or an aspect, so one ranker can serve many."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgrag.arrays import Floats, Ints, Sparse, cells, expand, highest, ranges, ranks, rows_of
from kgrag.ranking.candidates import Candidates, Votes, nominate, votes_of
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence

Columns = dict[str, NDArray[Any]]

# How many similar listings vote, how much more the closest count, and how much agreeing with the title does.
_BALLOTS = {
    "nearest": (2, 8, 0),
    "near": (10, 3, 0),
    "sharp": (40, 8, 1),
    "agreeing": (40, 3, 2),
    "wide": (40, 1, 0),
}
_COMPARED = (
    "precision",
    "tagged",
    "sharp",
    "agreeing",
    "term_share",
    "anchor_best",
    "label_found",
    "closest",
)


@dataclass(frozen=True)
class Table:
    """Candidates and their measures."""

    candidates: Candidates
    by_value: Columns
    by_slot: Columns
    start: Ints
    """Where in the batch the candidate is written, or -1."""
    stop: Ints
    anchor: Ints
    """The node that speaks most for the candidate, or -1."""
    anchor_both: Floats
    """That node's listings that have the candidate."""
    anchor_given: Floats
    """Its listings that give the candidate's aspect."""


def tabulate(evidence: Evidence, clues: Clues) -> Table:
    votes, present = votes_of(clues, evidence.sample.nodes), clues.terms.sign()
    term_votes = present @ evidence.statistics.term_votes
    candidates = nominate(evidence, clues, votes, term_votes)
    by_slot: Columns = {}
    mention_columns, start, stop = _mentions(evidence, clues, candidates)
    anchor_columns, anchor = _anchors(evidence, clues, candidates, by_slot)
    by_value = {
        **mention_columns,
        **anchor_columns,
        **_listings(evidence, clues, candidates, votes, by_slot),
        **_terms(evidence, candidates, term_votes),
        **_labels(evidence, clues, candidates),
    }
    first, slot = candidates.slots
    text, aspect = candidates.text[first], candidates.aspect[first]
    tendencies, leanings = evidence.tendencies, evidence.tendencies.predict(clues.terms)
    columns = np.where(candidates.is_node, tendencies.node_columns[candidates.node], -1)
    by_value["tendency"] = leanings[candidates.text, columns]
    by_slot["tendency"] = leanings[text, tendencies.aspect_columns[aspect]]
    for name in _COMPARED:
        by_slot[f"top_{name}"] = highest(slot, by_value[name], len(first))
        by_value[f"{name}_lead"] = _lead(by_value[name], slot, by_slot[f"top_{name}"])
    by_slot |= {name: trait[aspect] for name, trait in evidence.aspect_traits.items()}
    by_slot |= {
        "top_rate": highest(slot, by_value["rate"], len(first)),
        "all_tagged": np.bincount(slot, by_value["tagged"], len(first)),
        "habit": cells(present @ evidence.statistics.term_habits, text, aspect),
        "best_cosine": clues.cosines[text, 0],
        "tenth_cosine": clues.cosines[text, 9],
        "words": np.diff(clues.batch.offsets)[text].astype(np.float32),
        "foreign_words": np.bincount(clues.batch.word_texts, clues.batch.foreign, len(clues.batch))[text],
        "anchors": np.bincount(clues.anchors.text, clues.anchors.trust, len(clues.batch))[text],
    }
    return Table(candidates, by_value, by_slot, start, stop, *anchor)


def _lead(values: Floats, slot: Ints, best: Floats) -> Floats:
    """How far each candidate is ahead of its best rival."""
    leads = values >= best[slot]
    second = highest(slot, values * ~leads, len(best))
    alone = np.bincount(slot, leads, len(best)) == 1
    return np.asarray(values - np.where(leads & alone[slot], second[slot], best[slot]))


def _mentions(evidence: Evidence, clues: Clues, candidates: Candidates) -> tuple[Columns, Ints, Ints]:
    mentions, tags, batch, size = clues.mentions, clues.tags, clues.batch, len(candidates)
    precision, rate = evidence.reliability.precision(mentions), evidence.reliability.rate(mentions)
    at, found = candidates.find(mentions.text, mentions.node)
    best = np.flatnonzero(found)[ranks(at[found], precision[found]) == 0]
    tagged = candidates.find(tags.text, candidates.tag_values)[0]
    best_tag = np.flatnonzero(ranks(tagged, tags.chance) == 0)
    start, stop = np.full(size, -1), np.full(size, -1)
    start[tagged[best_tag]], stop[tagged[best_tag]] = tags.start[best_tag], tags.stop[best_tag]
    start[at[best]], stop[at[best]] = mentions.start[best], mentions.stop[best]

    def spread(values: Floats) -> Floats:
        column = np.zeros(size, np.float32)
        column[at[best]] = values[best]
        return column

    columns = {
        "precision": spread(precision),
        "rate": spread(rate),
        "sightings": spread(evidence.reliability.given[mentions.sense, mentions.place]),
        "place": spread(mentions.place + 1.0),
        "alias": spread(evidence.lexicon.is_alias[mentions.sense] + 2.0 * batch.mended[mentions.start]),
        "tagged": np.minimum(np.bincount(tagged, tags.chance * ~tags.by_rule, size), 1),
        "by_rule": highest(tagged, tags.chance * tags.by_rule, size),
        "span_words": (stop - start).astype(np.float32),
        "span_start": np.where(start < 0, -1.0, start - batch.offsets[candidates.text]),
    }
    return columns | _overlaps(batch.offsets[-1], start, stop, columns), start, stop


def _overlaps(words: int, start: Ints, stop: Ints, columns: Columns) -> Columns:
    """How strongly other candidates claim the same words."""
    owner, word = ranges(start, stop)
    claims = {}
    for name in ("rate", "tagged"):
        lead = _lead(columns[name][owner], word, highest(word, columns[name][owner], words))
        claims[f"rival_{name}"] = highest(owner, columns[name][owner] - lead, len(start))
    return claims


def _listings(
    evidence: Evidence, clues: Clues, candidates: Candidates, votes: Votes, by_slot: Columns
) -> Columns:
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


def _anchors(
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
    base = (
        counts.node_counts[candidates.node]
        * candidates.is_node
        / (counts.aspect_counts[candidates.aspect] + 1)
    )
    weight = (both + base[owner]) / (given + 1)
    support = both / (given + 1) * np.sqrt(trust)

    best = np.flatnonzero((ranks(owner, support) == 0) & (both > 0))
    narrowest = np.flatnonzero(
        (ranks(owner, np.where(given > 0, trust**2 / (given + 1), 0)) == 0) & (given > 0)
    )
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


def _terms(evidence: Evidence, candidates: Candidates, term_votes: Sparse) -> Columns:
    first, slot = candidates.slots
    slots, found = candidates.find_slots(rows_of(term_votes), evidence.nodes.aspects[term_votes.indices])
    total = np.bincount(slots[found], term_votes.data[found], len(first))
    at, found = candidates.find(rows_of(term_votes), term_votes.indices)
    vote = np.bincount(at[found], term_votes.data[found], len(candidates))
    return {"term_vote": vote, "term_share": vote / (total[slot] + 0.05)}


def _labels(evidence: Evidence, clues: Clues, candidates: Candidates) -> Columns:
    """How much of a value's label is in the text, as "W530" is of "DSC-W530"."""
    batch, label_words, counts, size = (
        clues.batch,
        evidence.lexicon.label_words,
        evidence.statistics,
        len(candidates),
    )
    own = (batch.words >= 0) & ~batch.foreign
    owner, position = expand(label_words.indptr, candidates.node)
    owner, word = owner[candidates.is_node[owner]], label_words.indices[position[candidates.is_node[owner]]]
    found = np.isin(candidates.text[owner] << 32 | word, batch.word_texts[own] << 32 | batch.words[own])
    words, is_number = np.bincount(owner, minlength=size), evidence.is_number[word]
    listings = counts.node_counts[candidates.node] * candidates.is_node
    return {
        "listings": listings,
        "value_stated": counts.stated_counts[candidates.node] * candidates.is_node / (listings + 0.5),
        "label_found": np.bincount(owner, found, size) / np.maximum(words, 1),
        "label_words": words.astype(np.float32),
        "numbers_found": np.bincount(owner, found & is_number, size),
        "numbers_missing": np.bincount(owner, ~found & is_number, size),
    }
