"""Measures what a text itself says of each candidate."""

import numpy as np

from kgrag.arrays import Floats, Ints, expand, highest, lead, ranges, ranks
from kgrag.ranking.candidates import Candidates, Columns
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence


def measure_mentions(evidence: Evidence, clues: Clues, candidates: Candidates) -> tuple[Columns, Ints, Ints]:
    """The record of each candidate's best mention, and where that starts and stops."""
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
        ahead = lead(word, columns[name][owner], words)
        claims[f"rival_{name}"] = highest(owner, columns[name][owner] - ahead, len(start))
    return claims


def measure_labels(evidence: Evidence, clues: Clues, candidates: Candidates) -> Columns:
    """How much of a value's label is in the text, as "W530" is of "DSC-W530"."""
    batch, size = clues.batch, len(candidates)
    label_words, counts = evidence.lexicon.label_words, evidence.statistics
    is_usable = (batch.words >= 0) & ~batch.foreign
    owner, position = expand(label_words.indptr, candidates.node)
    owner, word = owner[candidates.is_node[owner]], label_words.indices[position[candidates.is_node[owner]]]
    found = np.isin(
        candidates.text[owner] << 32 | word, batch.word_texts[is_usable] << 32 | batch.words[is_usable]
    )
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
