"""An evaluation as tables of text, for the terminal and for the report alike."""

from collections.abc import Callable
from dataclasses import dataclass

from kgrag.evaluation.results import Evaluation, Row, TaskResult

HEADINGS = {"extract": "Extraction", "title": "Titles", "rewrite": "Rewrites"}
_EXTRAS: dict[str, Callable[[Row], str]] = {
    "Seconds": lambda row: "" if row.seconds is None else f"{row.seconds:.2g}",
    "Tokens": lambda row: "" if row.tokens is None else f"{row.tokens:.0f}",
    "Asked": lambda row: "" if row.asked is None else f"{row.asked:.0%}",
    "Failed": lambda row: str(row.failures or ""),
}


@dataclass(frozen=True)
class Table:
    heading: str
    headers: list[str]
    rows: list[list[str]]


def tables(evaluation: Evaluation) -> list[Table]:
    found = [_task_table(result) for result in evaluation.tasks]
    if evaluation.aspects:
        rows = [
            [aspect.aspect, f"{aspect.values:,}", *map(str, aspect.scores.values())]
            for aspect in evaluation.aspects
        ]
        found.append(
            Table(
                "Extraction by aspect, graph only", ["Aspect", "Values", *evaluation.aspects[0].scores], rows
            )
        )
    if points := [point for point in evaluation.curve if point.confidence in (0.5, 0.7, 0.9, 0.98)]:
        rows = [
            [f"{point.confidence:g}", f"{point.precision:.1f}", f"{point.recall:.1f}"] for point in points
        ]
        found.append(
            Table(
                "Facts by confidence, on the aspects that a listing gives",
                ["At least", "Precision", "Recall"],
                rows,
            )
        )
    return found


def _task_table(result: TaskResult) -> Table:
    if not result.rows:
        return Table(f"{HEADINGS[result.task]}: {result.note}", [], [])
    extras = {name: show for name, show in _EXTRAS.items() if any(map(show, result.rows))}
    rows = [
        [row.system, *map(str, row.scores.values()), *(show(row) for show in extras.values())]
        for row in result.rows
    ]
    return Table(
        f"{HEADINGS[result.task]}, {result.cases:,} cases{f' ({result.note})' if result.note else ''}",
        ["", *result.rows[0].scores, *extras],
        rows,
    )
