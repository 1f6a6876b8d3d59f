"""Proposes edits, each with its evidence. It applies nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kgrag.answering.catalogue import Catalogue
from kgrag.answers import Record
from kgrag.context.templates import Templates
from kgrag.curating.aspect_merges import aspect_merges
from kgrag.curating.junk import junk
from kgrag.curating.suggestion import Suggestion, quoted, triple
from kgrag.curating.value_merges import value_merges
from kgrag.graph.model import Nodes
from kgrag.linking.mentions import Place
from kgrag.ranking.evidence import Evidence
from kgrag.settings import SUGGESTIONS, StrPath, require_at_least
from kgrag.storage.folder import Version
from kgrag.text.inflection import same_name
from kgrag.text.tokens import tokenize
from kgrag.text.units import UNITS

MOSTLY = 0.6
FEWEST_TITLES = 10


@dataclass(frozen=True, kw_only=True)
class Suggestions(Record):
    suggestions: list[Suggestion]
    turtle: str
    """All of them, as a file to review."""


def suggest_ontology(graph: StrPath, *, category: str | None = None, limit: int = SUGGESTIONS) -> Suggestions:
    """Merges, units, aliases and junk, those that affect most listings first."""
    require_at_least(1, limit=limit)
    version, templates = Version(Path(graph)), Templates()
    catalogue = Catalogue(version.path, version.manifest, templates)
    found = [] if category else list(_category_merges(catalogue))
    for opened in [catalogue.named(category)] if category else catalogue:
        nodes, evidence = opened.nodes, opened.evidence
        found += [*aspect_merges(nodes, evidence.sample, opened.word_lists), *value_merges(evidence)]
        found += [*_units(nodes), *junk(nodes), *_aliases(evidence)]
    best = _compatible(sorted(found, key=lambda suggestion: -suggestion.listings))[:limit]
    base = version.manifest.settings.base_iri
    turtle = templates.render("ontology/suggestions.ttl.jinja", base=base, suggestions=best)
    return Suggestions(suggestions=best, turtle=turtle + "\n")


def _compatible(best_first: list[Suggestion]) -> list[Suggestion]:
    """Nothing about what is to be ignored, and nothing inside what is to be merged, so all can be applied."""
    merged = {suggestion.about[0] for suggestion in best_first if suggestion.kind == "merge"}
    ignored = {name for suggestion in best_first if suggestion.kind == "junk" for name in suggestion.about}

    def stands(suggestion: Suggestion) -> bool:
        subject = suggestion.about[0]
        is_moot = subject[:-1] in merged or (suggestion.kind != "merge" and subject in merged)
        return not is_moot and ignored.isdisjoint([subject[:-1], *suggestion.about])

    return [suggestion for suggestion in best_first if suggestion.kind == "junk" or stands(suggestion)]


def _category_merges(catalogue: Catalogue) -> Iterator[Suggestion]:
    entries = catalogue.manifest.categories
    for at, entry in enumerate(entries):
        alike = (
            other
            for other in entries[:at]
            if other.key[:3] == entry.key[:3] and same_name(entry.label, other.label)
        )
        if other := next(alike, None):
            yield Suggestion(
                kind="merge",
                summary=f"The category {quoted(entry.label)} is {quoted(other.label)}.",
                evidence="One name is the other's plural.",
                listings=entry.listings,
                turtle=triple((entry.key,), "owl:sameAs", (other.key,)),
                about=[(entry.key,), (other.key,)],
            )


def _units(nodes: Nodes) -> Iterator[Suggestion]:
    """Aspects in which some sellers write "128 GB" and others just "128"."""
    for aspect, name in enumerate(nodes.aspect_names):
        counts = {nodes.keys[node]: int(nodes.counts[node]) for node in nodes.values_of(aspect)}
        units, spelled = Counter[str](), dict[str, str]()
        for node in nodes.values_of(aspect):
            if (quantity := re.fullmatch(r"[\d.]+(\D+)", nodes.keys[node])) and quantity[1] in UNITS:
                units[quantity[1]] += counts[nodes.keys[node]]
                if written := re.search(rf"(?i){quantity[1]}$", nodes.labels[node]):
                    spelled.setdefault(quantity[1], written[0])
        for unit, listings in units.most_common(1):
            bare = {key: count for key, count in counts.items() if re.fullmatch(r"[\d.]+", key)}
            matched = sum(count for key, count in bare.items() if key + unit in counts)
            if listings >= 0.9 * units.total() and matched and matched >= MOSTLY * sum(bare.values()):
                yield Suggestion(
                    kind="unit",
                    summary=(
                        f"In {nodes.category}, a bare number in {quoted(nodes.aspect_labels[aspect])} "
                        f"is in {spelled.get(unit, unit)}."
                    ),
                    evidence=(
                        f"{listings} listings write that unit, "
                        f"and {matched} give one of their numbers without it."
                    ),
                    listings=sum(bare.values()),
                    turtle=triple(name, "kg:unit", spelled.get(unit, unit)),
                    about=[name],
                )


def _aliases(evidence: Evidence) -> Iterator[Suggestion]:
    """Words that titles use for a value. They link already, but only for as long as the statistics hold."""
    nodes, lexicon, counts = evidence.nodes, evidence.lexicon, evidence.reliability
    for sense in lexicon.is_alias.nonzero()[0].tolist():
        node, form = int(lexicon.senses.indices[sense]), lexicon.forms[lexicon.sense_forms[sense]]
        right, given = (int(table[sense, Place.ALONE]) for table in (counts.right, counts.given))
        is_part = form in tokenize(nodes.labels[node]).words
        if right >= FEWEST_TITLES and not is_part and nodes.find(int(nodes.aspects[node]), form) is None:
            yield Suggestion(
                kind="alias",
                summary=(
                    f"In {nodes.category}, {quoted(form)} means "
                    f"{nodes.aspect_label(node)} {quoted(nodes.labels[node])}."
                ),
                evidence=f"Of {given} listings with that word that give the aspect, {right} have this value.",
                listings=right,
                turtle=triple(nodes.name(node), "skos:altLabel", form),
                about=[nodes.name(node)],
            )
