"""The two consoles. Results go to standard output, and progress and messages to standard error."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from kgrag.progress import Observer

MOST_WARNINGS = 50
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: object, style: str = "") -> Text:
    """Text from a listing or a user, which must not act as markup or as a terminal code."""
    return Text(_CONTROL.sub("�", str(text)), style)


def show(*parts: Any) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 160
    for part in parts:
        console.print(plain(part) if isinstance(part, str) else part, soft_wrap=not isinstance(part, Table))


def tell(message: str, style: str = "") -> None:
    Console(stderr=True).print(plain(message, style), soft_wrap=True)


def show_json(value: Any) -> None:
    print(json.dumps(value))


def table(headers: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        grid.add_column(plain(header), overflow="fold")
    for row in rows:
        grid.add_row(*(plain(f"{cell:,}" if type(cell) is int else cell) for cell in row))
    return grid


class _Bars(Observer):
    """A bar for each step on a terminal, and a line for each in a log."""

    def __init__(self, bars: Progress) -> None:
        self._bars = bars
        self._steps: dict[str, TaskID] = {}
        self.warnings: list[str] = []
        self.unshown = 0

    def begin(self, step: str, total: int | None) -> None:
        if step in self._steps:
            self._bars.remove_task(self._steps[step])
        elif self._bars.disable and total is not None:
            tell(f"{step}…")
        self._steps[step] = self._bars.add_task(step, total=total)

    def advance(self, step: str, units: int = 1) -> None:
        self._bars.advance(self._steps[step], units)

    def note(self, message: str) -> None:
        self._bars.console.print(plain(message), soft_wrap=True)

    def warn(self, message: str) -> None:
        if len(self.warnings) < MOST_WARNINGS:
            self.warnings.append(message)
        else:
            self.unshown += 1


@contextmanager
def progress() -> Iterator[Observer]:
    """Shows a long job's steps, and once it has succeeded, its warnings."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        observer = _Bars(bars)
        yield observer
    for warning in observer.warnings + [f"And {observer.unshown:,} more warnings."] * bool(observer.unshown):
        tell(warning, "yellow")
