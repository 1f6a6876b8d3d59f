"""The surface forms that may name a category's nodes, and the words of its titles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kgrag.arrays import Bools, Ints, Sparse, cells, incidence, rows_of
from kgrag.graph.model import Nodes
from kgrag.text.keys import without_point_zero
from kgrag.text.tokens import Tokens, fold, tokenize

LONGEST_FORM = 12
BARCODE_DIGITS = 11


@dataclass(frozen=True)
class Lexicon:
    """A form is normalised words joined by spaces. A sense is one node that a form may name."""

    words: list[str]
    word_counts: Ints
    """The titles that have each word."""
    forms: list[str]
    senses: Sparse
    """Form by node."""
    is_alias: Bools
    """For each sense, whether it was learnt from titles and is no spelling of the node."""
    label_words: Sparse
    """Node by word. Empty for a label too long to be a form."""

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words)}

    @cached_property
    def titles_with(self) -> Ints:
        """`word_counts`, and a last zero for the number -1 of a word that the lexicon lacks."""
        return np.append(self.word_counts, 0)

    @cached_property
    def form_ids(self) -> dict[str, int]:
        return {form: at for at, form in enumerate(self.forms)}

    @cached_property
    def sense_forms(self) -> Ints:
        return rows_of(self.senses)

    def vouched(self, nodes: Nodes) -> Bools:
        """For each sense, whether a curator has said that its form names its node."""
        marks = np.zeros(self.senses.nnz, bool)
        unlisted = [(node, label) for node, label in nodes.rules.labels() if not nodes.counts[node]]
        senses = ((form, node) for node, label in nodes.rules.aliases + unlisted for form in forms_of(label))
        for form, node in ((self.form_ids.get(form), node) for form, node in senses):
            if form is not None:
                entries = slice(*self.senses.indptr[form : form + 2])
                marks[entries] |= self.senses.indices[entries] == node
        return marks

    def with_aliases(self, aliases: Sequence[tuple[str, int]]) -> "Lexicon":
        """This lexicon and some more senses. The forms that it has keep their numbers."""
        named = dict(zip(self.forms, self.senses.tolil().rows, strict=True))
        for form, node in aliases:
            named.setdefault(form, []).append(node)
        senses = incidence(list(named.values()), self.senses.shape[1])
        spelled = self.senses.copy()
        spelled.resize(senses.shape)
        is_alias = cells(spelled, rows_of(senses), senses.indices) == 0
        return replace(self, forms=list(named), senses=senses, is_alias=is_alias)


def build_lexicon(nodes: Nodes, titles: Iterable[Tokens]) -> Lexicon:
    """The forms of every spelling of every node."""
    counts = Counter(word for title in titles for word in set(title.words))
    named: dict[str, set[int]] = defaultdict(set)
    labels = []
    for node, label in enumerate(nodes.labels):
        its_forms = [form for spelling in (label, *nodes.alt_labels[node]) for form in forms_of(spelling)]
        labels.append(its_forms[0].split() if its_forms else [])
        for form in its_forms:
            named[form].add(node)
    for node, label in nodes.rules.labels():
        for form in forms_of(label):
            named[form].add(node)
    for form, node in ignored_senses(nodes):
        named[form].discard(node)
    forms = sorted(form for form in named if named[form])
    words = sorted({*counts, *" ".join(named).split()})
    senses = incidence([named[form] for form in forms], len(nodes))
    word_counts = np.array([counts[word] for word in words], np.int32)
    ids = {word: at for at, word in enumerate(words)}
    label_words = incidence([[ids[word] for word in label] for label in labels], len(words))
    return Lexicon(words, word_counts, forms, senses, np.zeros(senses.nnz, bool), label_words)


def ignored_senses(nodes: Nodes) -> set[tuple[str, int]]:
    return {(form, node) for node, alias in nodes.rules.labels("kg:ignoredAlias") for form in forms_of(alias)}


def forms_of(spelling: str) -> Iterator[str]:
    """The ways to type a spelling: "E-PL3" is also "EPL3", and "Black & White" has an "and"."""
    tokens = tokenize(spelling)
    if not 0 < len(tokens) <= LONGEST_FORM:
        return
    yield " ".join(tokens.words)
    if (whole := without_point_zero(spelling)) != spelling:
        yield fold(whole)
    if spelling.isdecimal() and len(spelling) >= BARCODE_DIGITS:  # spreadsheets drop a barcode's zeros
        yield from (spelling.lstrip("0").zfill(digits) for digits in range(BARCODE_DIGITS, 15))
    if " / " in spelling:  # two names of one thing
        yield from (" ".join(words) for name in spelling.split(" / ") if (words := tokenize(name).words))
    if "&" in spelling:
        yield " ".join(tokenize(spelling.replace("&", " and ")).words)
    if "-" in spelling or (len(tokens) == 2 and spelling.replace(" ", "").isalpha()):
        joined = tokens.words[0]
        for before, word in zip(tokens.words, tokens.words[1:], strict=False):
            joined += word if before.isalpha() and word.isalpha() else f" {word}"
        yield joined
