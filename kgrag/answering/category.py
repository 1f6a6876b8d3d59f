"""One category of an open graph. It joins the stages, and loads each when it is first needed."""

from functools import cached_property
from pathlib import Path

import numpy as np

from kgrag.answers import Context
from kgrag.context.builder import ContextBuilder, Size
from kgrag.context.templates import Templates
from kgrag.context.verbalizer import Verbalizer
from kgrag.embedding.vectors import Vectors
from kgrag.graph.model import Edges, Nodes, Sample, Stock
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.linker import Linker
from kgrag.linking.mentions import Reliability
from kgrag.linking.reading import Reader
from kgrag.ontology.word_lists import word_lists
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.ranker import Ranker
from kgrag.ranking.statistics import Statistics
from kgrag.ranking.tagger import Tagger
from kgrag.ranking.tendencies import Tendencies
from kgrag.ranking.terms import TermIndex
from kgrag.storage.manifest import Manifest, category_folder
from kgrag.storage.records import load
from kgrag.tasks.bank import TitleBank
from kgrag.tasks.extract import Extractor
from kgrag.tasks.request import Request
from kgrag.tasks.rewrite import Rewriter
from kgrag.tasks.slots import SlotFinder
from kgrag.tasks.subject import Subject
from kgrag.tasks.switches import SwitchBook
from kgrag.tasks.title import TitleWriter
from kgrag.text.tokens import tokenize


class Category:
    """`version` is the folder of a graph's version."""

    def __init__(self, version: Path, manifest: Manifest, key: str, templates: Templates) -> None:
        self.folder = folder = version / category_folder(key)
        self._version, self._learner = version, version / manifest.lessons[key].learner
        self._base_iri, self._templates = manifest.settings.base_iri, templates
        self.word_lists = word_lists(manifest.entries)
        self.nodes = load(Nodes, folder)
        self._lexicon, self._reliability = load(Lexicon, folder), load(Reliability, folder)
        self.reader = Reader(self._lexicon, self.nodes, self.word_lists)

    def subject(self, request: Request) -> Subject:
        return Subject.of(request, tokenize(request.text), self.reader, self.nodes, self.word_lists)

    def context(self, subject: Subject, size: Size) -> Context:
        spans: dict[int, tuple[int, int] | None] = {}
        for link in self.linker.link(subject.reading, subject.known_nodes):
            spans.setdefault(link.node, subject.reading.tokens.span(link.start, link.stop))
        spans |= {node: None for node in subject.known_nodes if node not in spans}
        return self._context_builder.build(subject.request.text, spans, size)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.nodes, self.edges, self._lexicon, self._reliability)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(
            self.nodes,
            self._lexicon,
            self.word_lists,
            load(Sample, self.folder),
            self._reliability,
            load(TermIndex, self.folder),
            load(Statistics, self.folder),
            load(Tendencies, self.folder),
            linkable=np.ones(len(self.nodes), bool),
        )

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.evidence, self._tagger, load(Ranker, self._learner))

    @cached_property
    def title_writer(self) -> TitleWriter:
        return TitleWriter(self.evidence, self.linker, self.slot_finder, load(TitleBank, self.folder))

    @cached_property
    def slot_finder(self) -> SlotFinder:
        return SlotFinder(self.evidence, self.linker, self._tagger)

    @cached_property
    def rewriter(self) -> Rewriter:
        return Rewriter(
            self.evidence,
            self.slot_finder,
            load(Stock, self.folder),
            self.vectors,
            load(SwitchBook, self._version).of(self.nodes.category_key),
        )

    @cached_property
    def node_iris(self) -> dict[str, int]:
        return {self.nodes.iri(self._base_iri, node): node for node in range(len(self.nodes))}

    @cached_property
    def edges(self) -> Edges:
        return load(Edges, self.folder)

    @cached_property
    def vectors(self) -> Vectors:
        return load(Vectors, self.folder)

    @cached_property
    def _tagger(self) -> Tagger:
        return load(Tagger, self._learner)

    @cached_property
    def _context_builder(self) -> ContextBuilder:
        verbalizer = Verbalizer(self._templates, self.nodes.category)
        return ContextBuilder(self.nodes, self.edges, self.vectors, verbalizer, self._base_iri)
