"""Title generation: the title of a like listing, altered to fit the query and trimmed to what is usual."""

from dataclasses import replace
from string import punctuation
from typing import NamedTuple

import numpy as np

from kgrag.answers import NOTHING_KNOWN, Title
from kgrag.errors import InputError
from kgrag.linking.linker import Linker
from kgrag.linking.reading import Reading
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.bank import Lender, TitleBank
from kgrag.tasks.brief import Brief
from kgrag.tasks.consensus import Consensus
from kgrag.tasks.guesses import Guesses
from kgrag.tasks.pieces import Cutter, Piece, words_of
from kgrag.tasks.precedents import Precedents, find_precedents
from kgrag.tasks.slots import SlotFinder
from kgrag.tasks.subject import Subject
from kgrag.tasks.tailoring import Tailor
from kgrag.tasks.wordings import Wording
from kgrag.text.keys import key
from kgrag.text.tokens import fold

TEMPLATES = 12
LEAST_WEIGHT = 0.01
"""Beside the likeliest listing's, for a title to serve as a template."""
THRIFTS = (0.0, 0.15)
"""Each template is trimmed twice: generously, and to what is nearly sure."""
USUAL_WORD = 0.4
USUAL_NAME = 0.55
"""The shares of the like titles that must have a word, or a name, for another product's title to lend it."""
MODEL_BONUS = 0.01


class _Template(NamedTuple):
    pieces: list[Piece]
    is_exact: bool
    """Whether its listing has all of the input."""
    bonus: float = 0


class TitleWriter:
    """Answers for one category."""

    def __init__(self, evidence: Evidence, linker: Linker, finder: SlotFinder, bank: TitleBank) -> None:
        self._evidence, self._linker, self._finder, self._bank = evidence, linker, finder, bank
        self._cutter, self._lender = Cutter(evidence.nodes), Lender(evidence)

    def write(
        self, subject: Subject, max_length: int, strict: bool, count: int, proposal: Reading | None = None
    ) -> Title:
        """A `proposal` from a language model competes with the listings' titles, on the same terms."""
        query, evidence = subject.request.text, self._evidence
        answer = Title(input=query, category=evidence.nodes.category)
        if len(" ".join(query.split())) > max_length:
            raise InputError(
                f"The query has more than the title's {max_length} characters. Raise --max-length."
            )
        links = self._linker.link(subject.reading, subject.known_nodes)
        given, subject = subject, subject.with_implied((link.node for link in links), evidence.nodes)
        # A value that has listings of its own finds better precedents than what it implies does.
        known = (given if any(evidence.nodes.counts[link.node] for link in links) else subject).known_nodes
        spans = dict.fromkeys(known, range(0)) | {k.node: range(k.start, k.stop) for k in links}
        precedents = find_precedents(evidence, subject.reading, spans)
        is_familiar = spans or precedents.complete.any() or self._is_mostly_known(subject)
        if not is_familiar or not len(precedents.listings):
            return replace(answer, note=NOTHING_KNOWN)

        absent = [] if precedents.complete.any() else self._finder.absent(subject.reading, links)
        brief = Brief.of(subject, self._cutter.cut(subject.reading.tokens, links, absent), absent, evidence)
        titles = [self._bank.title(listing) for listing in precedents.listings.tolist()]
        consensus = Consensus(titles, precedents.weights, brief.query_pieces)
        guesses = Guesses(evidence, precedents, titles, brief)

        def admits(piece: Piece, is_exact: bool) -> bool:
            return self._is_usual(piece, is_exact, consensus) and (not strict or guesses.is_settled(piece))

        templates = _templates(titles, precedents, consensus, TEMPLATES + 3 * (count - 1))
        if proposal:
            templates.append(self._proposed(proposal, consensus))
        drafts = _drafts(templates, Tailor(brief, evidence, admits), brief, consensus, max_length)
        drafts = [self._closed(draft, brief, consensus) for draft in drafts[:count]]
        best, *others = map(guesses.marked, drafts)
        return replace(answer, title=best.title, guessed=best.guessed, others=others)

    def _closed(self, draft: list[Piece], brief: Brief, consensus: Consensus) -> list[Piece]:
        """Less a last word such as "Size", whose value was left out. Like titles may well end in "Camera"."""
        *rest, last = draft
        names_aspect = not last.nodes and key(last.text) in self._evidence.nodes.aspect_numbers
        is_dangling = names_aspect and not consensus.may_end_with(last)
        return rest if rest and is_dangling and not brief.gave(last) else draft

    def _proposed(self, proposal: Reading, consensus: Consensus) -> _Template:
        """A model's title, less the words that no like listing has."""
        pieces = self._lender.lend(proposal.tokens, self._linker.link(proposal))
        attested = [piece for piece in pieces if all(map(consensus.share, piece.words))]
        return _Template(attested, is_exact=False, bonus=MODEL_BONUS)

    def _is_usual(self, piece: Piece, is_exact: bool, consensus: Consensus) -> bool:
        """Whether a piece may be borrowed. In another product's title, a "Neo" may be part of its name."""
        evidence, share = self._evidence, consensus.share(piece.words[0])
        if piece.nodes:
            is_name = evidence.is_identity[evidence.nodes.aspects[list(piece.nodes)]].any()
            return is_exact or not is_name or share >= USUAL_NAME
        # A word that no other title has is one seller's remark, such as "small tear".
        word = evidence.lexicon.word_ids.get(fold(piece.text.strip(punctuation)))
        is_single = word is not None and evidence.lexicon.word_counts[word] == 1
        is_remark = is_single and not any(map(str.isdigit, piece.text))
        return not is_remark and (is_exact or share >= USUAL_WORD)

    def _is_mostly_known(self, subject: Subject) -> bool:
        counts = self._evidence.lexicon.titles_with[subject.reading.word_ids]
        return bool(2 * np.count_nonzero(counts) > len(counts))


def _templates(
    titles: list[Wording], precedents: Precedents, consensus: Consensus, most: int
) -> list[_Template]:
    """The distinct titles with most that is worth keeping."""
    likely = np.flatnonzero(precedents.weights >= LEAST_WEIGHT * precedents.weights[0])
    distinct: dict[tuple[Piece, ...], bool] = {}
    for at in likely[np.argsort(-consensus.promise()[likely].round(9), kind="stable")].tolist():
        distinct.setdefault(titles[at].pieces, bool(precedents.complete[at]))
        if len(distinct) == most:
            break
    return [_Template(list(pieces), is_exact) for pieces, is_exact in distinct.items()]


def _drafts(
    templates: list[_Template], tailor: Tailor, brief: Brief, consensus: Consensus, limit: int
) -> list[list[Piece]]:
    """The distinct titles that the templates give, best first."""
    drafts: dict[tuple[str, ...], tuple[float, list[Piece]]] = {}
    for template in templates:
        altered, required = tailor.alter(template.pieces, template.is_exact)
        for thrift in THRIFTS:
            draft = _fitted(consensus.trim(altered, required, thrift), required, brief, consensus, limit)
            drafts.setdefault(words_of(draft), (template.bonus, draft))
    bonuses, distinct = zip(*drafts.values(), strict=True)
    scores = consensus.agreement(list(map(Wording.of, distinct))) + bonuses
    return [distinct[at] for at in np.argsort(-scores.round(9), kind="stable")]


def _fitted(
    pieces: list[Piece], required: set[Piece], brief: Brief, consensus: Consensus, limit: int
) -> list[Piece]:
    """Within the limit, and with no dash left hanging at either end."""
    while len(" ".join(piece.text for piece in pieces)) > limit:
        spare = [piece for piece in pieces if piece not in required]
        spare = spare or [piece for piece in pieces if piece in brief.known_pieces]
        if not spare:
            return brief.query_pieces
        pieces.remove(min(reversed(spare), key=consensus.worth))
    for end in (0, -1):
        while pieces[end] not in required and not any(map(str.isalnum, pieces[end].text)):
            del pieces[end]
    return pieces
