"""The work of a build, for worker processes here or on a cluster. A job reads and writes only files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kgrag.embedding.placing import place
from kgrag.embedding.training import embed
from kgrag.embedding.vectors import Vectors
from kgrag.graph.counting import count
from kgrag.graph.model import Edges, Nodes, Sample
from kgrag.graph.rdf import count_triples
from kgrag.graph.recipe import Recipe
from kgrag.linking.learning import learn_lexicon
from kgrag.linking.linker import Linker
from kgrag.linking.router import Vocabulary
from kgrag.ontology.word_lists import Entries, word_lists
from kgrag.ranking.course import Course
from kgrag.ranking.evidence import Evidence
from kgrag.storage.manifest import CategoryEntry
from kgrag.storage.records import load, save
from kgrag.tasks.bank import TitleBank

MOST_EXAMINED = 16
"""Of the categories that learn together, those that the ranker is trained on."""
MOST_TAGGED = 250
TITLES_IF_ONLY_TAGGED = 80


def count_category(recipe: Recipe, folder: Path, ingredients: str) -> CategoryEntry:
    nodes, edges, *rest = count(recipe, folder.parent)
    for record in (nodes, edges, *rest):
        save(record, folder)
    return CategoryEntry(
        key=recipe.key,
        label=recipe.label,
        other_keys=sorted(name[0] for name in recipe.edits.merged if len(name) == 1),
        ingredients=ingredients,
        listings=nodes.listings,
        aspects=len(nodes.aspect_keys),
        nodes=len(nodes),
        edges=int(edges.counts.nnz),
        triples=count_triples(nodes, edges),
        pruned=edges.pruned,
    )


def embed_category(recipe: Recipe, folder: Path, embedder: str, before: Path | None) -> None:
    """Where the category as it was `before` is given, its vectors are kept if they can be."""
    nodes, edges = load(Nodes, folder), load(Edges, folder)
    kept = before and place(nodes, edges, load(Nodes, before), load(Vectors, before))
    save(kept or embed(nodes, edges, recipe.settings.seed, embedder, recipe.effort.walks), folder)


def index_category(folder: Path, entries: Entries) -> None:
    """Save what routing, linking and the tasks look up."""
    nodes, sample, lists = load(Nodes, folder), load(Sample, folder), word_lists(entries)
    lexicon, readings = learn_lexicon(nodes, sample, lists)
    evidence = Evidence.gather(nodes, lexicon, lists, sample, readings)
    linker = Linker(nodes, load(Edges, folder), lexicon, evidence.reliability)
    bank = TitleBank.of(readings, linker, evidence)
    vocabulary = Vocabulary.of(nodes, lexicon, [reading.tokens for reading in readings])
    learnt = (evidence.reliability, evidence.index, evidence.statistics, evidence.tendencies)
    for record in (lexicon, *learnt, bank, vocabulary):
        save(record, folder)


def train_categories(folders: Sequence[Path], learner: Path, entries: Entries, seed: int) -> None:
    """Learn one tagger and one ranker for these categories, which come largest first."""
    from kgrag.ranking.training import train

    def course(folder: Path, most: int | None) -> Course:
        nodes, sample, lists = load(Nodes, folder), load(Sample, folder), word_lists(entries)
        if most and len(sample) > most:
            sample = sample.subset(np.random.default_rng(seed).permutation(len(sample))[:most])
        lexicon, readings = learn_lexicon(nodes, sample, lists)
        return Course(nodes, lexicon, lists, sample, readings)

    examined = folders[:: -(-len(folders) // MOST_EXAMINED)]
    tagged = [folder for folder in folders[:MOST_TAGGED] if folder not in examined]
    courses = [course(folder, None) for folder in examined]
    more = [course(folder, TITLES_IF_ONLY_TAGGED) for folder in tagged]
    for record in train(courses, more, seed):
        save(record, learner)
