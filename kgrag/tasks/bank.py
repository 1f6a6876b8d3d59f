"""The parts of the listings' titles that a new title may borrow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgrag.arrays import Ints
from kgrag.linking.linker import Link, Linker
from kgrag.linking.reading import Reading
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.pieces import Cutter, Piece
from kgrag.tasks.wordings import Wording
from kgrag.text.keys import key
from kgrag.text.tokens import Tokens

_CODE = re.compile(r"\d{10,}|(?i:\b(?:s/n|sn|serial|imei)\b)")
_MULTIPLE = re.compile(r"(?i)\b(?:(?:set|pack|lot|pair) of \d+|\d+[ -]?(?:pack|pk))\b")
_PLUS = re.compile(r"\s\+")


class Lender:
    """Tells what in a title is about the product from what is about one seller's item."""

    def __init__(self, evidence: Evidence) -> None:
        nodes, self._word_lists = evidence.nodes, evidence.word_lists
        self._nodes, self._cutter = nodes, Cutter(nodes)
        renamed = (*nodes.edits.labels, *nodes.edits.merged.values())
        self._curated = {nodes.numbers[name] for name in renamed if name in nodes.numbers}
        personal = nodes.among(self._word_lists.item_aspects | self._word_lists.bundle_aspects)
        self._is_personal = personal[nodes.aspects].tolist()
        self._is_name = evidence.is_identity[nodes.aspects].tolist()

    def lend(self, tokens: Tokens, links: Sequence[Link]) -> Iterator[Piece]:
        """The pieces that are no barcode, serial number, condition or bundle."""
        # The "New" of New Balance is no condition, nor the "W" of "DSC-W530" a "with".
        names = {at for link in links if self._is_name[link.node] for at in range(link.start, link.stop)}
        cues = [at for at, _ in self._word_lists.bundle_cues.find(tokens) if at and at not in names]
        plus = _PLUS.search(tokens.text)
        bundle_from = min([*(tokens.starts[at] for at in cues), plus.start() if plus else len(tokens.text)])
        remarks = [tokens.span(*at) for at in self._word_lists.item_words.find(tokens) if at[0] not in names]
        unless_linked = [match.span() for match in _MULTIPLE.finditer(tokens.text)]
        unless_linked += [
            tokens.span(*at) for values in self._nodes.unwanted.values() for at in values.find(tokens)
        ]
        after_code = False
        for start, end, piece in self._cutter.cut(tokens, links):
            if end > bundle_from:
                return
            is_code = bool(_CODE.search(piece.text)) and not any(self._is_name[node] for node in piece.nodes)
            is_personal = any(self._is_personal[node] for node in piece.nodes)
            unwanted = remarks if piece.nodes else remarks + unless_linked
            if not (is_code or after_code or is_personal or any(a < end and start < b for a, b in unwanted)):
                yield self._renamed(piece, tokens, links) if self._curated else piece
            after_code = is_code and not any(map(str.isdigit, piece.text))  # the number after "Serial"

    def _renamed(self, piece: Piece, tokens: Tokens, links: Sequence[Link]) -> Piece:
        """With the curator's name for a value that has been relabelled, or that another was merged into."""
        text = piece.text
        for link in (link for link in links if link.node in self._curated and link.node in piece.nodes):
            typed, label = tokens.quote(link.start, link.stop), self._nodes.labels[link.node]
            text = text if key(typed) == key(label) else text.replace(typed, label, 1)
        return Piece.of(text, piece.nodes)


@dataclass(frozen=True)
class TitleBank:
    """What each title of the sample can lend."""

    texts: list[str]
    nodes: list[list[int]]
    pieces: Ints
    """Every title's pieces, end to end, as positions in the two lists above."""
    offsets: Ints

    @classmethod
    def of(cls, readings: Sequence[Reading], linker: Linker, evidence: Evidence) -> "TitleBank":
        distinct = list({reading.tokens.text: reading for reading in readings}.values())
        lender = Lender(evidence)
        numbers: dict[Piece, int] = {}
        lent = {}
        for reading, links in zip(distinct, linker.link_all(distinct), strict=True):
            borrowed = lender.lend(reading.tokens, links)
            lent[reading.tokens.text] = [numbers.setdefault(piece, len(numbers)) for piece in borrowed]
        titles = [lent[reading.tokens.text] for reading in readings]
        return cls(
            texts=[piece.text for piece in numbers],
            nodes=[list(piece.nodes) for piece in numbers],
            pieces=np.array([piece for title in titles for piece in title], np.int32),
            offsets=np.cumsum([0, *map(len, titles)]),
        )

    def title(self, listing: int) -> Wording:
        if (title := self._titles.get(listing)) is None:
            positions = self.pieces[self.offsets[listing] : self.offsets[listing + 1]].tolist()
            title = self._titles[listing] = Wording.of(
                [self._made.get(at) or self._make(at) for at in positions]
            )
        return title

    def _make(self, at: int) -> Piece:
        return self._made.setdefault(at, Piece.of(self.texts[at], self.nodes[at]))

    @cached_property
    def _made(self) -> dict[int, Piece]:
        return {}

    @cached_property
    def _titles(self) -> dict[int, Wording]:
        return {}
