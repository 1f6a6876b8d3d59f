"""Curated statements with their merges worked out, so that each thing has one name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kgrag.ontology.iris import name_key
from kgrag.ontology.statements import ASPECT, LABEL, LABELS, LEVELS, PARENTS, VALUE, Name, Statement, shows
from kgrag.text.keys import tidy, without_point_zero

_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Edits:
    """The names in `statements` are those after merging."""

    statements: list[Statement] = field(default_factory=list)
    merged: dict[Name, Name] = field(default_factory=dict)
    """What each merged name has become."""
    units: dict[Name, str] = field(default_factory=dict)

    @classmethod
    def of(cls, said: Iterable[Statement], conflicts: list[str]) -> "Edits":
        """Categories merge first, then their aspects, then values. Merges that cannot be are reported."""
        edits, said = cls(), sorted(set(said))
        for level in LEVELS:
            at_level = [statement for statement in said if len(statement.subject) == level]
            edits._merge(at_level, conflicts)
            edits.units.update(
                {edits.resolve(s.subject): tidy(s.text) for s in at_level if s.predicate == "kg:unit"}
            )
        mined = {
            statement.subject
            for statement in said
            if statement.predicate == "kg:count" and statement.text != "0"
        }
        edits.statements.extend(
            sorted({resolved for s in said for resolved in edits._resolved(s, mined, conflicts)})
        )
        return edits

    def of_category(self, key: str) -> "Edits":
        return Edits(
            [statement for statement in self.statements if statement.subject[0] == key],
            {old: new for old, new in self.merged.items() if new[0] == key},
            {aspect: unit for aspect, unit in self.units.items() if aspect[0] == key},
        )

    def to_json(self) -> list[Any]:
        return [self.statements, sorted(self.merged.items()), sorted(self.units.items())]

    @classmethod
    def from_json(cls, saved: list[Any]) -> "Edits":
        statements, merged, units = saved
        return cls(
            [
                Statement(tuple(subject), verb, tuple(target), *rest)
                for subject, verb, target, *rest in statements
            ],
            {tuple(old): tuple(new) for old, new in merged},
            {tuple(aspect): unit for aspect, unit in units},
        )

    def resolve(self, name: Name) -> Name:
        """What a name stands for, once every merge along it is made."""
        if not self.merged and not self.units:
            return name
        resolved: Name = ()
        for key in name:
            resolved = self._child(resolved, key)
            resolved = self.merged.get(resolved, resolved)
        return resolved

    def with_unit(self, aspect: Name, spelling: str) -> str:
        """A bare number, with its aspect's unit."""
        unit = self.units.get(aspect)
        return f"{without_point_zero(spelling)} {unit}" if unit and _NUMBER.fullmatch(spelling) else spelling

    def admits(self, name: Name) -> bool:
        """Whether a resolved name is neither ignored nor outside its aspect's closed list."""
        return self._ignored.isdisjoint(name[:level] for level in LEVELS) and not self.is_outside_list(name)

    def is_outside_list(self, name: Name) -> bool:
        return len(name) == VALUE and name not in self._allowed.get(name[:ASPECT], [name])

    def saying(self, *predicates: str) -> list[Statement]:
        return [statement for predicate in predicates for statement in self._by_predicate.get(predicate, ())]

    @cached_property
    def labels(self) -> dict[Name, str]:
        """The preferred label with no language tag, or else the English one."""
        shown = [said for said in self.saying(LABEL) if shows(said.language)]
        return {
            said.subject: tidy(said.text)
            for said in sorted(shown, key=lambda said: said.language, reverse=True)
        }

    @cached_property
    def declared(self) -> dict[Name, str]:
        """The values that are in the graph whether or not a listing has them, each with a spelling."""
        spellings = {said.subject: tidy(said.text) for said in self.saying(*reversed(LABELS))}
        names = (said.subject for said in self.saying("kg:aspect"))
        return {name: spellings[name] for name in names if name in spellings and self.admits(name)}

    @cached_property
    def _ignored(self) -> set[Name]:
        return {said.subject for said in self.saying("owl:deprecated") if said.is_true}

    @cached_property
    def _allowed(self) -> dict[Name, set[Name]]:
        allowed = defaultdict(set)
        for said in self.saying("kg:allowedValue"):
            allowed[said.subject].add(said.target)
        return allowed

    @cached_property
    def _by_predicate(self) -> dict[str, list[Statement]]:
        grouped = defaultdict(list)
        for statement in self.statements:
            grouped[statement.predicate].append(statement)
        return grouped

    def _child(self, parent: Name, key: str) -> Name:
        spelled = self.with_unit(parent, key)
        return (*parent, key if spelled == key else name_key(spelled))

    def unmerged(self, name: Name) -> Name:
        """A name under its resolved parent, before its own merge."""
        return self._child(self.resolve(name[:-1]), name[-1])

    def _merge(self, said: list[Statement], conflicts: list[str]) -> None:
        """A label takes in whatever is spelled so. With owl:sameAs, the subject goes into the object."""
        claims, same = defaultdict(set), []
        for statement in said:
            own = self.unmerged(statement.subject)
            if statement.predicate in LABELS and name_key(statement.text):
                claims[self._child(own[:-1], name_key(statement.text))].add(own)
            elif statement.predicate == "owl:sameAs" and statement.target:
                same.append((own, self.unmerged(statement.target)))
        into: dict[Name, Name] = {}

        def root(name: Name) -> Name:
            while name in into:
                name = into[name]
            return name

        labelled = {self.unmerged(statement.subject) for statement in said if statement.predicate == LABEL}
        for one, other in same:
            if one[:-1] != other[:-1]:
                conflicts.append(
                    f"{_shown(one)} cannot merge with {_shown(other)}, which is not its sibling."
                )
            elif root(one) != root(other):
                # Protégé may save the pair either way round, so the one with a label stays.
                gone, kept = (other, one) if one in labelled and other not in labelled else (one, other)
                into[root(gone)] = root(kept)
        for spelled, owners in sorted(claims.items()):
            roots = sorted({root(owner) for owner in owners} - {root(spelled)})
            if len(roots) > 1:
                conflicts.append(f'"{spelled[-1]}" is a label of both {" and ".join(map(_shown, roots))}.')
            elif roots:
                into[root(spelled)] = roots[0]
        self.merged.update({name: root(name) for name in into})

    def _resolved(self, statement: Statement, mined: set[Name], conflicts: list[str]) -> Iterator[Statement]:
        """`mined` has what was copied from an exported graph, and so declares nothing."""
        subject, predicate = self.resolve(statement.subject), statement.predicate
        is_absorbed = self.unmerged(statement.subject) != subject
        if predicate == "owl:deprecated" and statement.is_true and is_absorbed:
            conflicts.append(
                f"{_shown(statement.subject)} is both ignored and merged into {_shown(subject)}."
            )
        elif predicate == "rdf:type":
            if statement.text == "kg:AspectValue" and statement.subject not in mined:
                yield Statement(subject, "kg:aspect", subject[:-1])
        elif predicate == LABEL and is_absorbed:
            yield statement._replace(subject=subject, predicate="skos:altLabel")
        elif predicate not in ("kg:count", "kg:countWithNarrower", "kg:curated") and not (
            predicate in PARENTS and statement.subject in mined
        ):
            yield statement._replace(subject=subject, target=self.resolve(statement.target))


def _shown(name: Name) -> str:
    return f"<{'/'.join(name)}>"
