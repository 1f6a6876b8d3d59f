"""A value of a listing that may be wrong."""

from dataclasses import dataclass

from kgrag.tasks.subject import Given


@dataclass(frozen=True)
class Doubt:
    given: Given
    expected: str
    certainty: float
    evidence: str
