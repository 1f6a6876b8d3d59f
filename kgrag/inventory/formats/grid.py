"""What CSV files and worksheets share: a header somewhere near the top, and rows of cells below it."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from kgrag.errors import BadRow, InputError
from kgrag.inventory.rows import Row, field_name

HEADER_WITHIN_LINES = 20
MOSTLY = 0.6
SURELY_A_HEADER = 10
"""Names of columns in one row, whatever else it has."""


def header_score(cells: Sequence[str], wanted: Collection[str]) -> int:
    """Zero without a wanted column. A line with just that one is weak: it may be a report's title."""
    names = [field_name(cell.strip().strip('"')) for cell in cells if cell.strip()]
    return min(len(names), 2) if any(name in wanted for name in names) else 0


def no_header(source: str, wanted: Collection[str], first: str) -> InputError:
    advice = "Name the column with --title-column. " if "name" in wanted else ""
    return InputError(
        f'{source} has no header with a "{next(iter(wanted))}" column. {advice}It starts: {first[:120]}'
    )


def rows_below(
    source: str, header: list[str], records: Iterable[tuple[int, list[str] | str]]
) -> Iterator[Row | BadRow]:
    """A record is its line, and then its cells or what is wrong with it."""
    names, has_rows = [field_name(name) for name in header], False
    known = {*header, *names} - {""}
    for line, cells in records:
        if isinstance(cells, str):
            yield BadRow(source, line, cells)
        elif not any(map(str.strip, cells)):
            continue
        elif _is_header(cells, known):
            if [field_name(cell) for cell in cells if cell.strip()] == [name for name in names if name]:
                continue
            if has_rows:
                raise InputError(
                    f"{source}:{line}: another header starts here. Split the file, and give both parts."
                )
            yield BadRow(source, line, "is a second header; the rows are read by the first")
        elif any(map(str.strip, cells[len(header) :])):
            cause = (
                f"has {len(cells)} cells and the header has {len(header)}; "
                "quote cells that hold the separator"
            )
            yield BadRow(source, line, cause)
        else:
            has_rows = True
            yield Row(source, line, list(zip(header, cells + [""] * len(header), strict=False)))


def _is_header(cells: list[str], names: set[str]) -> bool:
    """Whether many of the cells are the names of columns."""
    filled = [cell for cell in map(str.strip, cells) if cell]
    named = {cell for cell in filled if len(cell) < 80 and (cell in names or cell.casefold() in names)}
    is_mostly_names = len(named) > MOSTLY * len(filled) and len(named) >= min(2, len(names) // 2)
    return is_mostly_names or len(named) >= SURELY_A_HEADER
