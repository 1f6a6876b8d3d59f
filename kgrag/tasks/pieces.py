"""Cuts titles into pieces: a value's words, or one other word. New titles are made of these."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kgrag.graph.model import Nodes
from kgrag.linking.linker import Link
from kgrag.tasks.slots import Slot
from kgrag.text.tokens import Tokens, tokenize

_CHUNK = re.compile(r"\S+")
_NUMBER = re.compile(r"\d{1,6}(?!\d|/)")


class Piece(NamedTuple):
    """Words of a title, and the nodes that they name. "8/128GB" names two."""

    text: str
    nodes: tuple[int, ...]
    words: tuple[str, ...]
    """The text's words, without their case."""

    @classmethod
    def of(cls, text: str, nodes: Iterable[int]) -> "Piece":
        return cls(" ".join(text.split()), tuple(nodes), tuple(text.casefold().split()))


def words_of(pieces: Sequence[Piece]) -> tuple[str, ...]:
    return tuple([word for piece in pieces for word in piece.words])


class Cutter:
    """Cuts the texts of one category, only ever at spaces."""

    def __init__(self, nodes: Nodes) -> None:
        self._aspects = nodes.aspects.tolist()
        self._aspect_words = [set(tokenize(label).words) for label in nodes.aspect_labels]

    def cut(
        self, tokens: Tokens, links: Sequence[Link], absent: Sequence[Slot] = ()
    ) -> Iterator[tuple[int, int, Piece]]:
        """Each piece, after the characters that it covers."""
        chunks = [match.span() for match in _CHUNK.finditer(tokens.text)]
        starts = [start for start, _ in chunks]

        def chunk_of(word: int) -> int:
            return bisect_right(starts, tokens.starts[word]) - 1

        named: dict[int, list[int]] = {}
        for link in links:
            named.setdefault(chunk_of(link.start), []).append(link.node)
        values = [(link.start, self._end_of(link, tokens)) for link in links]
        values += [(slot.start, slot.stop) for slot in absent]
        joins_next = {at for start, stop in values for at in range(chunk_of(start), chunk_of(stop - 1))}
        # A number written with spaces that names no node, such as "01 733 7766", is all or nothing.
        in_value = {*named, *joins_next, *(at + 1 for at in joins_next)}
        loose = [at not in in_value and _NUMBER.match(tokens.text, *span) for at, span in enumerate(chunks)]
        joins_next.update(at for at, pair in enumerate(pairwise(loose)) if all(pair))

        first, nodes = 0, []
        for at, (_, end) in enumerate(chunks):
            nodes += named.get(at, [])
            if at not in joins_next:
                yield starts[first], end, Piece.of(tokens.text[starts[first] : end], nodes)
                first, nodes = at + 1, []

    def _end_of(self, link: Link, tokens: Tokens) -> int:
        """A value takes in the words of its aspect's name that follow it, so "Black Dial" stays whole."""
        stop, name = link.stop, self._aspect_words[self._aspects[link.node]]
        while stop < len(tokens) and tokens.words[stop] in name:
            stop += 1
        return stop
