"""The failures that a user can act on. Each message names the input, the cause and the next step."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

MOST_CHOICES = 12


class KgragError(Exception):
    """The base of every error that kgrag raises on purpose."""


class InputError(KgragError):
    """A file, row, text or option cannot be used."""


class GraphError(KgragError):
    """A graph folder cannot be opened or written."""


class TemplateError(KgragError):
    """A Jinja template cannot be loaded or rendered."""


class ModelError(KgragError):
    """A language model cannot be used at all, so asking again is pointless."""


class ReplyError(KgragError):
    """A language model gave no usable reply to one prompt."""


@dataclass(frozen=True)
class BadRow:
    """A row that cannot be used, and why. In Parquet, `line` counts rows."""

    source: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.cause}"


def unknown_name(owner: str, kind: str, name: str, choices: Iterable[str]) -> InputError:
    """An error such as 'Sneakers has no aspect "Colr". Did you mean Color?', with the choices."""
    folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(name.casefold(), folded, n=1)
    guess = f" Did you mean {folded[close[0]]}?" if close else ""
    listed = ", ".join(list(folded.values())[:MOST_CHOICES]) or "none"
    more = f" and {len(folded) - MOST_CHOICES} more" if len(folded) > MOST_CHOICES else ""
    return InputError(f'{owner} has no {kind} "{name}".{guess} It has: {listed}{more}.')
