"""Finds the IRIs of a curation that name nothing, most often for a slip in typing."""

from difflib import get_close_matches

from kgrag.inventory.cleaning import names_given
from kgrag.ontology.curation import Curation
from kgrag.ontology.edits import Edits
from kgrag.ontology.iris import iri
from kgrag.ontology.statements import LEVELS, VALUE, Name
from kgrag.storage.folder import Version

_KINDS = ("category", "aspect", "value")


def unknown_names(curation: Curation, version: Version) -> dict[Name, str]:
    """A message for each name that no listing has, and that the curation does not bring about either."""
    edits, named = curation.edits, set(curation.names.values())
    existing = _existing(edits, version, {edits.resolve(name[:1]) for name in named})
    known = set(map(edits.resolve, existing))
    # A misspelt name that is merged into a real one would resolve, so it must exist before its merge.
    unmerged = known | set(map(edits.unmerged, existing))
    merged_away = {said.subject for said in curation.said if said.predicate == "owl:sameAs"}
    return {
        name: _message(name, edits, known)
        for name in sorted(named)
        if edits.resolve(name) not in known or (name in merged_away and edits.unmerged(name) not in unmerged)
    }


def _existing(edits: Edits, version: Version, categories: set[Name]) -> set[Name]:
    """Every category, and in the given ones, the aspects and values that are listed or declared."""
    names: set[Name] = {(shelf.key,) for shelf in version.manifest.shelves}
    listed = set(map(edits.resolve, names))
    for shelf in version.manifest.shelves:
        if edits.resolve((shelf.key,)) in categories:
            names |= names_given(version.path / shelf.folder, shelf.key)
    return names | {value[:level] for value in edits.declared if value[:1] in listed for level in LEVELS}


def _message(name: Name, edits: Edits, known: set[Name]) -> str:
    level = next(at for at in LEVELS if at == len(name) or edits.resolve(name[:at]) not in known)
    parent = edits.resolve(name[: level - 1])
    close = get_close_matches(name[level - 1], [other[-1] for other in known if other[:-1] == parent], 1)
    advice = f" Did you mean <{iri('', *parent, *close, *name[level:])}>?" if close else ""
    if level == VALUE:
        advice += " A new value needs `a kg:AspectValue` and a skos:prefLabel."
    return f"<{iri('', *name)}> names no {_KINDS[level - 1]} that a listing has.{advice}"
