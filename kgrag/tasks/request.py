"""One input to a task: a text, and what the caller already knows about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from kgrag.errors import BadRow, InputError
from kgrag.inventory.listings import LONGEST_TEXT, MOST_VALUES, as_aspects, as_text, parsed
from kgrag.inventory.rows import field_name

Input: TypeAlias = str | Mapping[str, Any]
Known: TypeAlias = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class Request:
    """A checked input."""

    text: str = ""
    category: str | None = None
    aspects: list[str] = field(default_factory=list)
    known: dict[str, list[str]] = field(default_factory=dict)
    task: str = ""
    """What `ask` is to do, where the call does not say."""

    def filled(self, given: Input | BadRow, text_fields: Sequence[str]) -> "Request":
        """This request's settings with one input, whose own fields come first."""
        if isinstance(given, BadRow):
            raise InputError(str(given))
        if not isinstance(given, str | Mapping):
            raise InputError(f"An input is a text or a mapping, not {type(given).__name__}.")
        row = (
            {text_fields[0]: given}
            if isinstance(given, str)
            else {field_name(str(k)): v for k, v in given.items()}
        )
        try:
            return self._with(row, text_fields)
        except InputError as error:
            raise InputError(f"The input {error}.") from error

    def _with(self, row: Mapping[str, Any], text_fields: Sequence[str]) -> "Request":
        name = next((name for name in text_fields if name in row), text_fields[0])
        if not as_text(row.get(name), name):
            raise InputError(f"has no {name}" if name in row else f'has no {name}, as a field named "{name}"')
        text = row[name] if isinstance(row[name], str) else as_text(row[name], name)  # spans point into it
        if len(text) > LONGEST_TEXT:
            raise InputError(f"has more than {LONGEST_TEXT:,} characters")
        known = self.known | as_aspects(parsed(row.get("known"), "known"))
        if sum(map(len, known.values())) > MOST_VALUES:
            raise InputError(f"has more than {MOST_VALUES:,} known values")
        aspects = as_aspects({"aspect": row.get("aspect")}).get("aspect", self.aspects)
        category = as_text(row.get("category"), "category") or self.category
        task = row["task"].strip() if isinstance(row.get("task"), str) else ""
        return replace(self, text=text, category=category, aspects=aspects, known=known, task=task)
