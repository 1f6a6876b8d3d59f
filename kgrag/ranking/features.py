"""Measures each candidate. No measure names a category or an aspect, so one ranker can serve many."""

from dataclasses import dataclass

import numpy as np

from kgrag.arrays import Floats, Ints, cells, highest, lead
from kgrag.ranking.candidates import Candidates, Columns, nominate, votes_of
from kgrag.ranking.clues import Clues
from kgrag.ranking.company import measure_anchors, measure_terms, measure_votes
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.wording import measure_labels, measure_mentions

# Each of these is also compared with the best rival for the same aspect.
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
    mention_columns, start, stop = measure_mentions(evidence, clues, candidates)
    anchor_columns, anchor = measure_anchors(evidence, clues, candidates, by_slot)
    by_value = {
        **mention_columns,
        **anchor_columns,
        **measure_votes(evidence, clues, candidates, votes, by_slot),
        **measure_terms(evidence, candidates, term_votes),
        **measure_labels(evidence, clues, candidates),
    }
    first, slot = candidates.slots
    text, aspect = candidates.text[first], candidates.aspect[first]
    tendencies = evidence.tendencies
    leanings = tendencies.predict(clues.terms, [reading.tokens.text for reading in clues.batch.readings])
    columns = np.where(candidates.is_node, tendencies.node_columns[candidates.node], -1)
    by_value["tendency"] = leanings[candidates.text, columns]
    by_slot["tendency"] = leanings[text, tendencies.aspect_columns[aspect]]
    for name in _COMPARED:
        by_slot[f"top_{name}"] = highest(slot, by_value[name], len(first))
        by_value[f"{name}_lead"] = lead(slot, by_value[name], len(first))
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
