"""Title generation: the title of a like listing, made to fit the query and trimmed to what is usual."""

from collections import Counter

import numpy as np

from kgrag.answers import NOTHING_KNOWN, Draft, Guess, Title
from kgrag.errors import InputError
from kgrag.graph.model import Stock
from kgrag.linking.linker import Linker
from kgrag.linking.reading import Reading
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.consensus import Consensus, words_of
from kgrag.tasks.pieces import Cutter, Piece, TitleBank
from kgrag.tasks.precedents import Precedents, find_precedents
from kgrag.tasks.subject import Subject
from kgrag.tasks.tailoring import Brief, tailor

VOTERS = 60
TEMPLATES = 16
SETTLED = 0.95
CUSTOMARY = 0.8
ALTERNATIVES = 5
MODEL_BONUS = 0.1


class TitleWriter:
    """Answers for one category."""

    def __init__(self, evidence: Evidence, linker: Linker, bank: TitleBank) -> None:
        self._evidence, self._linker, self._bank = evidence, linker, bank
        self._cutter = Cutter(evidence.nodes, evidence.curation)
        self._holders = Stock(evidence.sample.nodes.T.tocsr())

    def write(
        self, subject: Subject, max_length: int, strict: bool, count: int, proposal: Reading | None = None
    ) -> Title:
        """A `proposal` from a language model competes with the listings' titles, on the same terms."""
        query, nodes = subject.request.text, self._evidence.nodes
        if len(" ".join(query.split())) > max_length:
            raise InputError(
                f"The query is longer than the title's limit of {max_length}. Raise --max-length."
            )
        links = self._linker.link(subject.reading, subject.known_nodes)
        spans = dict.fromkeys(subject.known_nodes, range(0)) | {k.node: range(k.start, k.stop) for k in links}
        precedents = find_precedents(self._evidence, self._holders, subject.reading, spans)
        if not len(precedents.listings) or not (
            spans or precedents.exact.any() or self._mostly_known(subject)
        ):
            return Title(input=query, category=nodes.category, note=NOTHING_KNOWN)

        brief = Brief.of(
            subject, [piece for *_, piece in self._cutter.cut(subject.reading, links)], self._evidence
        )
        titles = [self._bank.title(listing) for listing in precedents.listings[:VOTERS]]
        consensus = Consensus(titles, precedents.weights[:VOTERS].tolist())
        settled = _Settled(self._evidence, precedents, titles, brief)
        drafts: dict[str, tuple[float, list[Piece]]] = {}
        templates = [(*template, 0.0) for template in self._templates(titles, precedents, consensus, count)]
        if proposal:
            pieces = self._cutter.borrowable(proposal, self._linker.link(proposal))
            attested = [
                piece for piece in pieces if all(word in consensus.words for word in words_of([piece]))
            ]
            templates.append((attested, False, MODEL_BONUS))
        for template, is_exact, bonus in templates:
            pieces, required = tailor(template, brief, self._evidence, is_exact)
            pieces = [piece for piece in pieces if piece in required or not strict or settled(piece)]
            score, chosen = consensus.trim(pieces, required.__contains__)
            chosen = _fitted(chosen, required, brief, consensus, max_length)
            drafts.setdefault(" ".join(words_of(chosen)), (score + bonus, chosen))
        ranked = sorted(drafts.values(), key=lambda draft: -draft[0])[:count]
        best, *others = (settled.draft(pieces) for _, pieces in ranked)
        return Title(
            input=query, category=nodes.category, title=best.title, guessed=best.guessed, others=others
        )

    def _mostly_known(self, subject: Subject) -> bool:
        counts = self._evidence.lexicon.word_counts
        return bool(np.mean([word >= 0 and counts[word] > 0 for word in subject.reading.word_ids]) > 0.5)

    def _templates(
        self, titles: list[list[Piece]], precedents: Precedents, consensus: Consensus, count: int
    ) -> list[tuple[list[Piece], bool]]:
        """The distinct titles with most that is worth keeping, from listings about as likely as the best."""
        likely = precedents.weights[: len(titles)] >= 0.02 * precedents.weights[0]
        distinct = {tuple(titles[at]): bool(precedents.exact[at]) for at in np.flatnonzero(likely)}
        worth = {piece: max(consensus.worth(piece), 0) for title in distinct for piece in title}
        ranked = sorted(distinct, key=lambda title: -sum(worth[piece] for piece in set(title)))
        return [(list(title), distinct[title]) for title in ranked[: TEMPLATES + 3 * (count - 1)]]


def _fitted(
    pieces: list[Piece], required: set[Piece], brief: Brief, consensus: Consensus, limit: int
) -> list[Piece]:
    """Within the limit, and with no dash or "and" left hanging at either end."""
    pieces = list(pieces)
    while len(" ".join(piece.text for piece in pieces)) > limit:
        spare = [piece for piece in pieces if piece not in required] or [
            p for p in pieces if p in brief.known_pieces
        ]
        if not spare:
            return brief.query_pieces
        pieces.remove(min(reversed(spare), key=consensus.worth))
    for end in (0, -1):
        while pieces[end] not in required and not any(map(str.isalnum, pieces[end].text)):
            del pieces[end]
    return pieces


class _Settled:
    """Tells the details that the input settles from those that are only the likeliest."""

    def __init__(
        self, evidence: Evidence, precedents: Precedents, titles: list[list[Piece]], brief: Brief
    ) -> None:
        self._nodes, self._brief = evidence.nodes, brief
        exact = precedents.listings[precedents.exact]
        self._is_sure = len(exact) > 1
        basis = exact if len(exact) else precedents.listings[:VOTERS]
        self._values = Counter(evidence.sample.nodes[basis].indices.tolist())
        own = [title for title, is_exact in zip(titles, precedents.exact, strict=False) if is_exact]
        self._words, self._titles = Counter(word for title in own for word in set(words_of(title))), len(own)

    def __call__(self, piece: Piece) -> bool:
        if self._brief.gave(piece) or not any(map(str.isalnum, piece.text)):
            return True
        if not self._is_sure:
            return False
        if all(self._words[word] >= max(2, SETTLED * self._titles) for word in words_of([piece])):
            return True
        if piece.nodes:
            return not any(self._unsure(node) for node in piece.nodes)
        return piece.text.isalpha() and self._words[piece.text.casefold()] >= max(3, CUSTOMARY * self._titles)

    def draft(self, pieces: list[Piece]) -> Draft:
        guessed, start = [], 0
        for piece in pieces:
            if not self(piece):
                node = next(filter(self._unsure, piece.nodes), None)
                guess = Guess(
                    text=piece.text,
                    span=(start, start + len(piece.text)),
                    aspect=None if node is None else self._nodes.aspect_label(node),
                    alternatives=[]
                    if node is None
                    else [self._nodes.labels[at] for at in self._rivals(node)[:ALTERNATIVES]],
                )
                guessed.append(guess)
            start += len(piece.text) + 1
        return Draft(title=" ".join(piece.text for piece in pieces), guessed=guessed)

    def _unsure(self, node: int) -> bool:
        if node in self._brief.nodes:
            return False
        given = self._values[node] + sum(self._values[rival] for rival in self._rivals(node))
        return not self._is_sure or self._values[node] < max(2, SETTLED * given)

    def _rivals(self, node: int) -> list[int]:
        values = self._nodes.values_of(int(self._nodes.aspects[node]))
        return [other for other, _ in self._values.most_common() if other in values and other != node]
