"""Cuts titles into pieces: a value's words, or one other word. New titles are made of these."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kgrag.arrays import Ints
from kgrag.linking.linker import Link, Linker
from kgrag.linking.reading import Reading
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.slots import Slot
from kgrag.text.tokens import tokenize

_CHUNK = re.compile(r"\S+")
_CODE = re.compile(r"\d{10,}|(?i:\b(?:s/n|sn|serial|imei)\b)")
_NUMBER = re.compile(r"\d{1,6}(?!\d|/)")
_MULTIPLE = re.compile(r"(?i)\b(?:(?:set|pack|lot|pair) of \d+|\d+[ -]?(?:pack|pk))\b")
_PLUS = re.compile(r"\s\+")


class Piece(NamedTuple):
    """Words of a title, and the nodes that they name. "8/128GB" names two."""

    text: str
    nodes: tuple[int, ...]
    words: tuple[str, ...]
    """The text's words, without their case."""

    @classmethod
    def of(cls, text: str, nodes: Iterable[int]) -> "Piece":
        return cls(" ".join(text.split()), tuple(nodes), tuple(text.casefold().split()))


@dataclass(frozen=True)
class TitleBank:
    """The sample's titles, without what belongs to one seller's item."""

    texts: list[str]
    nodes: list[list[int]]
    pieces: Ints
    """Every title's pieces, end to end, as positions in the two lists above."""
    offsets: Ints

    def title(self, listing: int) -> list[Piece]:
        own = self.pieces[self.offsets[listing] : self.offsets[listing + 1]].tolist()
        return [self._made.get(at) or self._make(at) for at in own]

    def _make(self, at: int) -> Piece:
        return self._made.setdefault(at, Piece.of(self.texts[at], self.nodes[at]))

    @cached_property
    def _made(self) -> dict[int, Piece]:
        return {}


def bank_titles(readings: Sequence[Reading], linker: Linker, evidence: Evidence) -> TitleBank:
    distinct = list({reading.tokens.text: reading for reading in readings}.values())
    cutter = Cutter(evidence)
    numbers: dict[Piece, int] = {}
    titles = {
        reading.tokens.text: [
            numbers.setdefault(piece, len(numbers)) for piece in cutter.borrowable(reading, links)
        ]
        for reading, links in zip(distinct, linker.link_all(distinct), strict=True)
    }
    own = [titles[reading.tokens.text] for reading in readings]
    pieces = np.array([piece for title in own for piece in title], np.int32)
    return TitleBank(
        [p.text for p in numbers], [list(p.nodes) for p in numbers], pieces, np.cumsum([0, *map(len, own)])
    )


class Cutter:
    """Cuts the texts of one category."""

    def __init__(self, evidence: Evidence) -> None:
        nodes, curation = evidence.nodes, evidence.curation
        self._curation = curation
        self._aspects = nodes.aspects.tolist()
        self._aspect_words = [set(tokenize(label).words) for label in nodes.aspect_labels]
        self._is_personal = nodes.among(curation.item_aspects | curation.bundle_aspects).tolist()
        self._is_identity = nodes.among(curation.identity_aspects).tolist()

    def cut(
        self, reading: Reading, links: Sequence[Link], absent: Sequence[Slot] = ()
    ) -> Iterator[tuple[int, int, Piece]]:
        """Each piece, with the characters that it covers."""
        tokens = reading.tokens
        chunks = [match.span() for match in _CHUNK.finditer(tokens.text)]
        starts = [start for start, _ in chunks]
        named: dict[int, list[int]] = {}
        joined: set[int] = set()
        for link in links:
            stop = link.stop
            # "Black Dial" stays whole, because "Dial" is a word of the aspect's name.
            while stop < len(tokens) and tokens.words[stop] in self._aspect_words[self._aspects[link.node]]:
                stop += 1
            first, last = (bisect_right(starts, tokens.starts[at]) - 1 for at in (link.start, stop - 1))
            named.setdefault(first, []).append(link.node)
            joined.update(range(first, last))
        for slot in absent:
            joined.update(
                range(*(bisect_right(starts, tokens.starts[at]) - 1 for at in (slot.start, slot.stop - 1)))
            )
        # A number written with spaces that names no node, such as "01 733 7766", is all or nothing.
        loose = [
            at not in named
            and at not in joined
            and at - 1 not in joined
            and bool(_NUMBER.match(tokens.text, start, end))
            for at, (start, end) in enumerate(chunks)
        ]
        joined.update(at for at, pair in enumerate(pairwise(loose)) if all(pair))
        first, nodes = 0, []
        for at, (_, end) in enumerate(chunks):
            nodes += named.get(at, [])
            if at not in joined:
                yield starts[first], end, Piece.of(tokens.text[starts[first] : end], nodes)
                first, nodes = at + 1, []

    def borrowable(self, reading: Reading, links: Sequence[Link]) -> Iterator[Piece]:
        """The pieces that are about the product: no barcode, serial number, condition or bundle."""
        tokens = reading.tokens
        # The "New" of New Balance is no condition, nor the "W" of "DSC-W530" a "with".
        names = {
            at
            for link in links
            if self._is_identity[self._aspects[link.node]]
            for at in range(link.start, link.stop)
        }
        cues = [
            tokens.starts[at] for at, _ in self._curation.bundle_cues.find(tokens) if at and at not in names
        ]
        plus = _PLUS.search(tokens.text)
        bundle_from = min([*cues, plus.start() if plus else len(tokens.text)])
        personal = [
            tokens.span(*found) for found in self._curation.item_words.find(tokens) if found[0] not in names
        ]
        multiples = [match.span() for match in _MULTIPLE.finditer(tokens.text)]
        after_code = False
        for start, end, piece in self.cut(reading, links):
            if end > bundle_from:
                return
            aspects = [self._aspects[node] for node in piece.nodes]
            is_code = bool(_CODE.search(piece.text)) and not any(self._is_identity[at] for at in aspects)
            is_personal = any(self._is_personal[at] for at in aspects) or any(
                a < end and start < b for a, b in personal
            )
            is_bundle = not piece.nodes and any(a < end and start < b for a, b in multiples)
            if not (is_code or is_personal or is_bundle or after_code):
                yield piece
            after_code = is_code and not any(map(str.isdigit, piece.text))  # the number after "Serial"
