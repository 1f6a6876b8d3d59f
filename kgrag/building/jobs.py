"""The work of a build that runs in worker processes. A job reads and writes only files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from kgrag.embedding.training import embed
from kgrag.graph.counting import count
from kgrag.graph.model import Edges, Nodes, Sample
from kgrag.inventory.staging import StagedCategory
from kgrag.linking.learning import learn_lexicon
from kgrag.linking.linker import Linker
from kgrag.linking.router import vocabulary
from kgrag.ontology.curation import default_curation
from kgrag.ranking.evidence import Evidence
from kgrag.settings import Settings
from kgrag.storage.records import load, save
from kgrag.tasks.bank import TitleBank


def count_category(category: StagedCategory, settings: Settings) -> None:
    for record in count(category, settings, default_curation()):
        save(record, category.folder)


def embed_category(folder: Path, seed: int, embedder: str) -> None:
    save(embed(load(Nodes, folder), load(Edges, folder), seed, embedder), folder)


def index_category(folder: Path) -> Counter[int]:
    """Save what linking and the tasks look up, and return the category's vocabulary for the router."""
    nodes, sample, curation = load(Nodes, folder), load(Sample, folder), default_curation()
    lexicon, readings = learn_lexicon(nodes, sample, curation)
    evidence = Evidence.gather(nodes, lexicon, curation, sample, readings)
    linker = Linker(nodes, load(Edges, folder), lexicon, evidence.reliability)
    bank = TitleBank.of(readings, linker, evidence)
    for record in (
        lexicon,
        evidence.reliability,
        evidence.index,
        evidence.statistics,
        evidence.tendencies,
        bank,
    ):
        save(record, folder)
    return vocabulary(nodes, lexicon, (reading.tokens for reading in readings))


def train_categories(folders: Sequence[Path], learner: Path, seed: int) -> None:
    """Learn one tagger and one ranker for these categories."""
    from kgrag.ranking.training import Course, train

    courses = []
    for folder in folders:
        nodes, sample, curation = load(Nodes, folder), load(Sample, folder), default_curation()
        lexicon, readings = learn_lexicon(nodes, sample, curation)
        courses.append(Course(nodes, lexicon, curation, sample, readings))
    for record in train(courses, seed):
        save(record, learner)
