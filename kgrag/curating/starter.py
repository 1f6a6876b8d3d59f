"""Writes the commented file that a curation starts from."""

from pathlib import Path

import numpy as np

from kgrag.context.templates import Templates
from kgrag.graph.model import Nodes
from kgrag.ontology.iris import iri
from kgrag.settings import StrPath
from kgrag.storage.folder import Version
from kgrag.storage.manifest import CURATION
from kgrag.storage.records import load

CATEGORIES, ASPECTS, VALUES = 20, 12, 4


def starter_ontology(graph: StrPath) -> str:
    """Turtle that shows each kind of edit on the graph's own IRIs. Any curation in force is part of it."""
    version = Version(Path(graph))
    entries = [entry for entry in version.manifest.categories if entry.nodes][:CATEGORIES]
    categories = [_commonest(load(Nodes, version.path / entry.folder)) for entry in entries]
    aspects = list(categories[0].items())
    aspect, values = max(aspects, key=lambda pair: min(len(pair[1]), 2))
    applied = (version.path / CURATION).read_text(encoding="utf-8").strip()
    text = Templates().render(
        "ontology/starter.ttl.jinja",
        base=version.manifest.settings.base_iri,
        categories=categories,
        aspect=aspect,
        one=values[0],
        two=values[:2][-1],
        other_aspect=next((name for name, _ in aspects if name != aspect), aspect),
        other=next((held[0] for name, held in aspects if name != aspect), values[-1]),
        applied=applied,
    )
    return text + "\n"


def _commonest(nodes: Nodes) -> dict[str, list[str]]:
    """The commonest aspects' relative IRIs, each with those of its commonest values."""
    found = {}
    for aspect in np.argsort(-nodes.aspect_counts, kind="stable")[:ASPECTS].tolist():
        values = sorted(nodes.values_of(aspect), key=lambda node: -nodes.counts[node])[:VALUES]
        found[iri("", *nodes.aspect_names[aspect])] = [nodes.iri("", node) for node in values]
    return found
