"""Learns a category's lexicon from its nodes and titles."""

import numpy as np

from kgrag.graph.model import Nodes, Sample
from kgrag.linking.aliases import learn_aliases
from kgrag.linking.lexicon import Lexicon, build_lexicon, ignored_senses
from kgrag.linking.mentions import find_mentions
from kgrag.linking.reading import Batch, Reader, Reading
from kgrag.ontology.word_lists import WordLists
from kgrag.text.tokens import tokenize


def learn_lexicon(nodes: Nodes, sample: Sample, word_lists: WordLists) -> tuple[Lexicon, list[Reading]]:
    """The lexicon, with its aliases, and the sample's titles as it reads them."""
    tokens = {title: tokenize(title) for title in sample.titles}
    lexicon = build_lexicon(nodes, tokens.values())
    reader = Reader(lexicon, nodes, word_lists)
    readings = {title: reader.read(words) for title, words in tokens.items()}

    batch = Batch([readings[title] for title in sample.titles])
    mentions = find_mentions(batch, lexicon, np.ones(len(nodes), bool))
    aliases = learn_aliases(batch, mentions, lexicon, nodes, sample, word_lists)
    aliases = sorted(set(aliases) - ignored_senses(nodes))
    lexicon = lexicon.with_aliases(aliases)
    reader, new_words = Reader(lexicon, nodes, word_lists), {alias for alias, _ in aliases}
    readings |= {
        title: reader.read(words) for title, words in tokens.items() if not new_words.isdisjoint(words.words)
    }
    return lexicon, [readings[title] for title in sample.titles]
