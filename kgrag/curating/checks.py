"""Finds what is wrong with a curation before it is applied."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pyoxigraph import NamedNode

from kgrag.answers import Record
from kgrag.api import paths
from kgrag.building.inheritance import curation_of
from kgrag.curating.shapes import violations
from kgrag.curating.unknown_names import unknown_names
from kgrag.curating.vocabulary import CURATING, misspelt
from kgrag.curating.wording import template_faults
from kgrag.errors import InputError
from kgrag.ontology.curation import Curation
from kgrag.ontology.files import ontology_files
from kgrag.ontology.iris import abbreviated
from kgrag.settings import StrPath
from kgrag.storage.folder import Version


@dataclass(frozen=True, kw_only=True)
class Problem(Record):
    level: Literal["error", "warning"] = "error"
    message: str

    def __str__(self) -> str:
        return self.message


def check_ontology(
    graph: StrPath, ontology: StrPath | None = None, *, templates: StrPath | Iterable[StrPath] = ()
) -> list[Problem]:
    """The problems of a curation, and of folders of Jinja rules. With no error, it can be applied."""
    version = Version(Path(graph))
    problems = [Problem(message=fault) for fault in template_faults(paths(templates))]
    if ontology is None:
        return problems
    try:
        curation = Curation.read(Path(ontology), version.manifest.settings.base_iri)
    except InputError as error:
        return [Problem(message=str(error)), *problems]
    return _problems(curation, Path(ontology), version) + problems


def checked_curation(path: Path, base: str, version: Version | None = None) -> Curation:
    """Without a version, its IRIs cannot be looked up."""
    curation = Curation.read(path, base)
    if errors := [str(problem) for problem in _problems(curation, path, version) if problem.level == "error"]:
        raise InputError("\n".join([f"{path} fails its checks, so nothing was changed.", *errors]))
    return curation


def _problems(curation: Curation, path: Path, version: Version | None) -> list[Problem]:
    errors = [*misspelt(curation.triples), *_strangers(curation), *curation.conflicts, *violations(curation)]
    outside = (said.term for said in curation.said if said.predicate == "owl:sameAs" and not said.target)
    warnings = [f"{term} is not one of the graph's IRIs, so owl:sameAs merges nothing." for term in outside]
    if version:
        # What was right when it was applied may since have sold out. It waits for its listings to come back.
        applied = set(curation_of(version).names.values())
        for name, message in unknown_names(curation, version).items():
            (warnings if name in applied else errors).append(message)
    lines = [
        (f"{file}:{number}", line)
        for file in ontology_files(path)
        for number, line in enumerate(file.read_text("utf-8-sig").splitlines(), 1)
        if not line.lstrip().startswith("#")
    ]
    return [
        *(Problem(message=f"{_place(error, lines) or path}: {error}") for error in dict.fromkeys(errors)),
        *(
            Problem(level="warning", message=f"{_place(warning, lines) or path}: {warning}")
            for warning in warnings
        ),
    ]


def _strangers(curation: Curation) -> Iterator[str]:
    """Edits of things that are not the graph's, most often for a wrong @base."""
    for triple in curation.triples:
        subject, predicate = triple.subject, abbreviated(triple.predicate.value)
        is_known = isinstance(subject, NamedNode) and (
            subject in curation.names or abbreviated(subject.value) != subject.value
        )
        if predicate == "kg:aspect" and not is_known:
            yield f"{subject} needs a skos:prefLabel, and one of the graph's aspects as its kg:aspect."
        elif predicate in CURATING and not is_known:
            yield f"{subject} is no category, aspect or value. This graph's IRIs start with {curation.base}"


def _place(message: str, lines: list[tuple[str, str]]) -> str | None:
    """RDF keeps no line numbers, so this is the first line with the term that a message starts with."""
    term = re.sub(r'^[<"]|[>"]$', "", message.split()[0])
    for tail in (term, term.rpartition(":")[2]):
        pattern = re.compile(rf"{re.escape(tail)}(?![\w/])")
        if place := next((place for place, line in lines if pattern.search(line)), None):
            return place
    return None
