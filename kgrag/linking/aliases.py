"""Learns the words that titles use for a value without spelling it, such as "Azul" for Blue.

An alias goes with its value almost always, stands where the value's own name does not, and tells
something that the rest of the title did not. That last test keeps "Diver" from meaning Automatic.
"""

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from kgrag.arrays import Bools, Floats, Ints, Sparse, cells, expand, highest, rows_of, tally, with_data
from kgrag.graph.model import Nodes, Sample
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.mentions import Mentions
from kgrag.linking.reading import Batch
from kgrag.ontology.word_lists import WordLists

FEWEST_TITLES = 3
PRECISION = 0.87
MOSTLY = 0.7
LEAST_SURPRISE = 3.0
"""In nats, summed over the word's titles."""
MEAN_SURPRISE = 0.6
MEAN_SURPRISE_IF_ALIKE = 0.1


def learn_aliases(
    batch: Batch, mentions: Mentions, lexicon: Lexicon, nodes: Nodes, sample: Sample, word_lists: WordLists
) -> list[tuple[str, int]]:
    """Each alias with its node. `batch` holds the sample's titles."""
    right = cells(sample.nodes, mentions.text, mentions.node) > 0
    stated = tally(mentions.text[right], mentions.node[right], sample.nodes.shape)
    free = _free_words(batch, lexicon, mentions, right)
    titles = tally(batch.words[free], batch.word_texts[free], (len(lexicon.words), len(batch)))

    word, node, hits = _precise_pairs(titles, nodes, sample)
    beside_name = cells(titles @ stated, word, node) / hits
    surprise = cells(titles @ _surprise(sample, stated, nodes), word, node)

    # A word that comes with one brand's name, as "Coolpix" does, is the name of a product line.
    aspect = nodes.aspects[node]
    distinctive = hits * np.log(nodes.aspect_counts[aspect] / nodes.counts[node]) > LEAST_SURPRISE
    of_a_product = (beside_name > MOSTLY) & distinctive & nodes.among(word_lists.identity_aspects)[aspect]
    names_product = highest(word, of_a_product, len(lexicon.words))[word] > 0
    usual = nodes.aspect_counts >= 0.1 * nodes.listings
    usual &= ~nodes.among(word_lists.bundle_aspects | word_lists.item_aspects)
    possible = (surprise >= LEAST_SURPRISE) & (beside_name < 1 - MOSTLY) & ~names_product & usual[aspect]

    aliases: dict[str, int] = {}
    for at in np.flatnonzero(possible)[np.argsort(-surprise[possible], kind="stable")]:
        alias, name = lexicon.words[word[at]], nodes.keys[node[at]]
        alike = partial_ratio(alias, name) >= 60 and len(alias) > 3
        telling = surprise[at] / hits[at] >= (MEAN_SURPRISE_IF_ALIKE if alike else MEAN_SURPRISE)
        widespread = alike or hits[at] >= 0.01 * nodes.counts[node[at]]
        if telling and widespread and name.isalpha() and name not in word_lists.yes_or_no:
            aliases.setdefault(alias, int(node[at]))
    return sorted(aliases.items())


def _precise_pairs(titles: Sparse, nodes: Nodes, sample: Sample) -> tuple[Ints, Ints, Floats]:
    """Each word and node that go together whenever the node's aspect is given, and how often they do."""
    together = titles @ sample.nodes
    frequent = together.data >= FEWEST_TITLES
    word, node, hits = rows_of(together)[frequent], together.indices[frequent], together.data[frequent]
    precise = hits >= PRECISION * (cells(titles @ sample.aspects, word, nodes.aspects[node]) + 0.4)
    return word[precise], node[precise], hits[precise]


def _free_words(batch: Batch, lexicon: Lexicon, mentions: Mentions, right: Bools) -> Bools:
    """The words, of three letters or more, that are no part of a value that their listing has."""
    size = len(batch.words) + 1
    depth = np.cumsum(
        np.bincount(mentions.start[right], minlength=size) - np.bincount(mentions.stop[right], minlength=size)
    )
    wordy = np.array([len(word) > 2 and word.isalpha() for word in lexicon.words], bool)
    return np.asarray((depth[:-1] == 0) & wordy[batch.words] & ~batch.foreign)


def _surprise(sample: Sample, stated: Sparse, nodes: Nodes) -> Sparse:
    """For each value of each listing, minus the log of its chance given the values in the title."""
    listing, node = rows_of(sample.nodes), sample.nodes.indices
    entry, position = expand(stated.indptr, listing)
    clue, target = stated.indices[position], node[entry]
    by_clue = stated.T.tocsr()
    both = cells(by_clue @ sample.nodes, clue, target)
    given = cells(by_clue @ sample.aspects, clue, nodes.aspects[target])
    base: Floats = nodes.counts[node] / nodes.aspect_counts[nodes.aspects[node]]
    chance = np.maximum(base, highest(entry, (both - 1) / given, len(node)))  # less the listing itself
    return with_data(sample.nodes, -np.log(chance).astype(np.float32))
