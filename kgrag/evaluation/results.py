"""What an evaluation finds."""

from dataclasses import dataclass, field

from kgrag.answers import Record
from kgrag.evaluation.metrics import Score


@dataclass(frozen=True, kw_only=True)
class Row(Record):
    """One way of answering, and how it did. An input that fails counts as an empty answer."""

    system: str
    scores: dict[str, Score]
    failures: int = 0
    seconds: float | None = None
    """For each answer. It is unset where all the replies came from the cache."""
    tokens: float | None = None
    """Of prompt and reply, for each answer."""
    asked: float | None = None
    """The share of the inputs that went to the model."""


@dataclass(frozen=True, kw_only=True)
class Mistake(Record):
    input: str
    expected: str
    given: str


@dataclass(frozen=True, kw_only=True)
class TaskResult(Record):
    """One task's table. With no cases, `note` says what is missing."""

    task: str
    cases: int
    rows: list[Row] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class AspectResult(Record):
    aspect: str
    values: int
    scores: dict[str, Score]


@dataclass(frozen=True, kw_only=True)
class Point(Record):
    """The facts at or above one confidence, on the aspects that each listing gives."""

    confidence: float
    precision: float
    recall: float


@dataclass(frozen=True, kw_only=True)
class Bin(Record):
    """Facts of about one confidence, and the share of them that were right."""

    confidence: float
    right: float
    facts: int


@dataclass(frozen=True, kw_only=True)
class Evaluation(Record):
    """The figures for one inventory. Scores are percentages."""

    listings: int
    """In the graph that answered."""
    tasks: list[TaskResult]
    aspects: list[AspectResult] = field(default_factory=list)
    curve: list[Point] = field(default_factory=list)
    calibration: list[Bin] = field(default_factory=list)
    model_calls: int | None = None
