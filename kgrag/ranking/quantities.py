"""Reads a number with a unit, such as "64GB", as a value of the one aspect that titles give in that unit.

The tagger learns this too, but only from an inventory in which new values turn up. This holds in any.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from kgrag.graph.model import Nodes
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.mentions import Place, Reliability
from kgrag.linking.reading import Batch
from kgrag.text.units import PLAIN_UNITS

FEWEST_TITLES = 3


def unit_owners(nodes: Nodes, lexicon: Lexicon, reliability: Reliability) -> dict[str, tuple[int, float]]:
    """For each unit, the aspect that titles most often give in it, and that aspect's share."""
    right: dict[str, Counter[int]] = defaultdict(Counter)
    for sense in (reliability.right[:, Place.ALONE] > 0).nonzero()[0].tolist():
        *number, unit = lexicon.forms[lexicon.sense_forms[sense]].split()
        if unit in PLAIN_UNITS and 0 < len(number) <= 2 and "".join(number).isdigit():
            right[unit][int(nodes.aspects[lexicon.senses.indices[sense]])] += int(
                reliability.right[sense, Place.ALONE]
            )
    owners = {}
    for unit, aspects in right.items():
        ((aspect, titles),) = aspects.most_common(1)
        if titles >= FEWEST_TITLES:
            owners[unit] = aspect, titles / (aspects.total() + 1)
    return owners


def quantities(
    batch: Batch, owners: dict[str, tuple[int, float]]
) -> Iterator[tuple[int, int, int, int, float]]:
    """The text, start, stop, aspect and chance of each unlinked quantity that is alone in its unit."""
    for text, reading in enumerate(batch.readings):
        tokens, offset = reading.tokens, int(batch.offsets[text])
        places = [
            at
            for at, word in enumerate(tokens.words)
            if word in owners and at and tokens.words[at - 1].isdigit()
        ]
        units = Counter(tokens.words[at] for at in places)
        for at in places:
            start = at - 2 if tokens.continues(at - 1) else at - 1
            is_alone = tokens.words[start].isdigit() and not (
                start and tokens.words[start - 1].isdigit() and tokens.gap(start).strip()
            )
            is_linked = any(first <= start and at < stop for first, stop, _ in reading.matches)
            is_word = (
                tokens.words[at] == "in"
                and tokens.quote(at, at + 1).casefold() == "in"
                and at + 1 < len(tokens)
            )
            if (
                units[tokens.words[at]] == 1
                and is_alone
                and not is_linked
                and not is_word
                and tokens.is_whole(start, at + 1)
            ):
                yield text, offset + start, offset + at + 1, *owners[tokens.words[at]]
