"""RSS and Atom product feeds. An entity is never expanded."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kgrag.errors import BadRow, InputError
from kgrag.inventory.formats.delimited import LONGEST_CELL
from kgrag.inventory.formats.text import opened
from kgrag.inventory.rows import Row

DEEPEST = 32


class Feed:
    def __init__(self, path: Path, source: str) -> None:
        self._path, self._source = path, source

    def rows(self) -> Iterator[Row | BadRow]:
        from defusedxml import DefusedXmlException
        from defusedxml.ElementTree import ParseError, iterparse

        number, open_elements = 0, []
        try:
            with opened(self._path) as file:
                for event, element in iterparse(file, ("start", "end")):
                    if event == "start":
                        open_elements.append(element)
                        if len(open_elements) > DEEPEST:
                            raise InputError(f"{self._source} nests elements more than {DEEPEST} deep.")
                    elif _name(open_elements.pop()) in ("item", "entry") and open_elements:
                        yield self._row(number := number + 1, element)
                        open_elements[-1].clear()
        except DefusedXmlException as error:
            raise InputError(f"{self._source} declares XML entities, which kgrag never expands.") from error
        except (ParseError, ValueError, LookupError) as error:
            raise InputError(f"{self._source} is not valid XML: {error}.") from error
        if not number:
            raise InputError(f"{self._source} is XML, but no product feed: it has no <item> or <entry>.")

    def _row(self, number: int, item: Any) -> Row | BadRow:
        if any(len(text) > LONGEST_CELL for text in item.itertext()):
            return BadRow(self._source, number, f"has a text of more than {LONGEST_CELL:,} characters")
        return Row(self._source, number, [(_name(child), _value(child)) for child in item])


def _value(element: Any) -> Any:
    return {_name(child): child.text for child in element} if len(element) else element.text


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
