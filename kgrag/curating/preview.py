"""Shows what a curation would do, by applying it to a scratch copy of the graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from kgrag import api
from kgrag.answers import Extraction, Record, Rewrites, Title
from kgrag.building.inheritance import search_log_of
from kgrag.building.plan import Plan
from kgrag.building.revision import revising
from kgrag.curating.checks import checked_curation
from kgrag.graph.model import Nodes, Sample
from kgrag.ontology.edits import Edits
from kgrag.ontology.statements import Name
from kgrag.progress import Observer
from kgrag.settings import StrPath
from kgrag.storage.folder import Version
from kgrag.storage.manifest import category_folder
from kgrag.storage.records import load

TRIED = 60
SHOWN = 4
"""Both for each task and category."""


@dataclass(frozen=True, kw_only=True)
class NodeChange(Record):
    """`before` is empty for something new, and `after` for something that vanishes."""

    change: str
    """One of merged, vanished, new and relabelled."""
    before: str
    after: str
    listings: tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class AnswerChange(Record):
    """Just the parts of the answer that differ."""

    task: str
    input: str
    before: list[str]
    after: list[str]


@dataclass(frozen=True, kw_only=True)
class Preview(Record):
    categories: list[str]
    """Those that would be rebuilt."""
    nodes: tuple[int, int]
    edges: tuple[int, int]
    changes: list[NodeChange]
    answers: list[AnswerChange]


def diff_ontology(graph: StrPath, ontology: StrPath, *, observer: Observer | None = None) -> Preview:
    """What `apply_ontology` would change. The graph is left alone."""
    opened = api.open(graph)
    before = Version(Path(graph), opened.version)
    manifest = before.manifest
    curation = checked_curation(Path(ontology), manifest.settings.base_iri, before)
    plan = Plan(manifest.shelves, before.path, manifest.settings, curation, manifest.lessons)
    with TemporaryDirectory() as scratch:
        with revising(Path(scratch, "preview.kg"), observer or Observer()) as revision:
            pipeline = revision.pipeline(plan, before, has_store=False)
            revision.publish(pipeline, "apply", [], search_log_of(before), {})
        after = Version(revision.root)
        keys = pipeline.touched
        old, new = (_nodes_of(version, keys) for version in (before, after))
        graphs = opened, api.open(revision.root)
        answers = [
            change
            for key in keys
            if key in old and key in new
            for change in _answers(graphs, before, old[key], new[key])
        ]
        was, will_be = (side.info() for side in graphs)
        return Preview(
            categories=[nodes.category for nodes in (old | new).values()],
            nodes=(was.nodes, will_be.nodes),
            edges=(was.edges, will_be.edges),
            changes=sorted(
                _changes(_described(old), _described(new), curation.edits),
                key=lambda change: -max(change.listings),
            ),
            answers=answers,
        )


def _nodes_of(version: Version, keys: list[str]) -> dict[str, Nodes]:
    return {
        entry.key: load(Nodes, version.path / entry.folder)
        for entry in version.manifest.categories
        if entry.key in keys
    }


def _described(categories: dict[str, Nodes]) -> dict[Name, tuple[str, int]]:
    """The label and the listings of each category, aspect and value."""
    found: dict[Name, tuple[str, int]] = {}
    for key, nodes in categories.items():
        found[key,] = nodes.category, nodes.listings
        found |= zip(
            nodes.aspect_names,
            zip(nodes.aspect_labels, nodes.aspect_counts.tolist(), strict=True),
            strict=True,
        )
        found |= zip(nodes.numbers, zip(nodes.labels, nodes.counts.tolist(), strict=True), strict=True)
    return found


def _changes(
    old: dict[Name, tuple[str, int]], new: dict[Name, tuple[str, int]], edits: Edits
) -> Iterator[NodeChange]:
    """What only follows from a change to its aspect or category is left out."""

    def path(names: dict[Name, tuple[str, int]], name: Name) -> str:
        return " / ".join(names[name[:level]][0] for level in range(1, len(name) + 1))

    reached = {name: edits.resolve(name) for name in old}
    for name, now in reached.items():
        if now not in new:
            if not now[:-1] or now[:-1] in new:
                yield NodeChange(
                    change="vanished", before=path(old, name), after="", listings=(old[name][1], 0)
                )
        elif now[-1] != name[-1] or (now == name and new[now][0] != old[name][0]):
            change = "relabelled" if now == name else "merged"
            yield NodeChange(
                change=change,
                before=path(old, name),
                after=path(new, now),
                listings=(old[name][1], new[now][1]),
            )
    arrived = new.keys() - reached.values()
    for name in sorted(name for name in arrived if name[:-1] not in arrived):
        yield NodeChange(change="new", before="", after=path(new, name), listings=(0, new[name][1]))


def _answers(
    graphs: tuple[api.Graph, api.Graph], before: Version, old: Nodes, new: Nodes
) -> list[AnswerChange]:
    """Tries the edited values' own names, and then titles, starting with those that have such values."""
    edited = sorted(set(old.edits.statements) ^ set(new.edits.statements))
    names = {name for said in edited for name in (said.subject, said.target)}
    nodes = [
        node
        for name, node in old.numbers.items()
        if not names.isdisjoint((name, name[:-1], new.edits.resolve(name)))
    ]
    queries = [
        said.text for said in edited if said.predicate.endswith(("Label", "Alias")) and len(said.subject) == 3
    ]
    queries += [old.labels[node] for name, node in old.numbers.items() if name in names]
    sample = load(Sample, before.path / category_folder(old.category_key))
    titles = [
        sample.titles[at] for at in np.argsort(-sample.nodes[:, nodes].sum(axis=1), kind="stable")[:TRIED]
    ]
    queries = list(dict.fromkeys(queries))[:TRIED]
    found = []
    for task, texts in (
        ("extract", queries),
        ("rewrite", queries),
        ("title", queries),
        ("extract", list(dict.fromkeys(titles))),
    ):
        pairs = zip(
            *(g.stream(task, texts, category=n.category) for g, n in zip(graphs, (old, new), strict=True)),
            strict=True,
        )
        changed = []
        for text, (was, now) in zip(texts, (map(_parts, pair) for pair in pairs), strict=True):
            if was != now:
                gone = [part for part in was if part not in now]
                come = [part for part in now if part not in was]
                changed.append(AnswerChange(task=task, input=text, before=gone, after=come))
        found += changed[:SHOWN]
    return found


def _parts(answer: Any) -> list[str]:
    if isinstance(answer, Extraction):
        return sorted(f"{name}: {value}" for name, values in answer.aspects.items() for value in values)
    if isinstance(answer, Rewrites):
        return [f"{at}. {rewrite.query} ({rewrite.stock})" for at, rewrite in enumerate(answer.details, 1)]
    return [answer.title] if isinstance(answer, Title) and answer.title else []
