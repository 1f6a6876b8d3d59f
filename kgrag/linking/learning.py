"""Learns a category's lexicon from its nodes and titles."""

import numpy as np

from kgrag.graph.model import Nodes, Sample
from kgrag.linking.aliases import learn_aliases
from kgrag.linking.lexicon import Lexicon, build_lexicon
from kgrag.linking.mentions import find_mentions
from kgrag.linking.reading import Batch, Reader, Reading
from kgrag.ontology.curation import Curation
from kgrag.text.tokens import tokenize


def learn_lexicon(nodes: Nodes, sample: Sample, curation: Curation) -> tuple[Lexicon, list[Reading]]:
    """The lexicon, with its aliases, and the sample's titles as it reads them."""
    tokens = {title: tokenize(title) for title in sample.titles}
    lexicon = build_lexicon(nodes, tokens.values())
    reader = Reader(lexicon, nodes, curation)
    readings = {title: reader.read(own) for title, own in tokens.items()}

    batch = Batch([readings[title] for title in sample.titles])
    mentions = find_mentions(batch, lexicon, np.ones(len(nodes), bool))
    aliases = learn_aliases(batch, mentions, lexicon, nodes, sample, curation)
    lexicon = lexicon.with_aliases(aliases)
    reader, new_words = Reader(lexicon, nodes, curation), {alias for alias, _ in aliases}
    readings |= {
        title: reader.read(own) for title, own in tokens.items() if not new_words.isdisjoint(own.words)
    }
    return lexicon, [readings[title] for title in sample.titles]
