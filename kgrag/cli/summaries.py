"""A graph and its changes, as people read them."""

from pathlib import Path
from typing import TYPE_CHECKING

from kgrag.answers import Info
from kgrag.cli.output import plain, show, table

if TYPE_CHECKING:
    from kgrag.building.partial import Change
    from kgrag.curating.preview import Preview

MOST_NAMED = 3
MOST_ROWS = 40


def show_info(info: Info) -> None:
    rows = [
        (c.name, c.listings, c.aspects, c.nodes, f"{c.edges:,}" + " (thinned)" * c.pruned)
        for c in info.by_category
    ]
    show(table(["Category", "Listings", "Aspects", "Nodes", "Edges"], rows), summary(info))
    show(f"Version {info.version}, made {info.built} from {', '.join(info.sources) or 'the version before'}.")
    show(f"Embedded with {info.embedder}.")


def summary(info: Info) -> str:
    sizes = [counted(info.listings, "listing"), counted(info.categories, "category", "categories")]
    sizes += [
        counted(info.nodes, "node"),
        counted(info.edges, "edge"),
        f"{counted(info.skipped, 'row')} skipped",
    ]
    return ", ".join(sizes) + (f" (listed in {info.skipped_file})." if info.skipped else ".")


def show_change(change: "Change", graph: Path) -> None:
    counts = {
        name: getattr(change, name) for name in ("added", "replaced", "removed", "unchanged", "skipped")
    }
    if any(counts.values()):
        show(f"Listings: {', '.join(f'{count:,} {name}' for name, count in counts.items() if count)}.")
    if change.moved:
        show(f"Of those replaced, {change.moved:,} moved to another category.")
    if change.unknown_ids:
        show(f"Not in the graph, so not removed: {_some(change.unknown_ids)}.")
    rows = [
        (category.name, _from_to(category.listings), _some(category.new_values), _some(category.lost_values))
        for category in change.categories
    ]
    _show_rows(["Category", "Listings", "New values", "Values gone"], rows)
    show(f"Version {change.version} is now current." if change.is_new_version else "Nothing changed.")
    if change.stale:
        advice = (
            f"Much has changed in {_some(change.stale)}, so a full build is due: "
            f"kgrag update {graph} --relearn"
        )
        show(plain(advice, "yellow"))


def show_preview(preview: "Preview") -> None:
    if not preview.categories:
        return show("Nothing would change.")
    show(
        f"Rebuilds {_some(preview.categories)}. Nodes: {_from_to(preview.nodes)}. Edges: "
        f"{_from_to(preview.edges)}.",
        "",
    )
    rows = [
        (node.change, node.before[:90], node.after[:90], _from_to(node.listings)) for node in preview.changes
    ]
    _show_rows(["Change", "Before", "After", "Listings"], rows)
    for answer in preview.answers[:MOST_ROWS]:
        show("", plain(f"{answer.task}: {answer.input}", "bold"))
        show(
            *(plain(f"  - {part}", "red") for part in answer.before),
            *(plain(f"  + {part}", "green") for part in answer.after),
        )
    if not preview.answers:
        show("", "None of the sample answers would change.")
    return None


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _show_rows(headers: list[str], rows: list[tuple[str, str, str, str]]) -> None:
    if rows:
        show(table(headers, rows[:MOST_ROWS]))
    if rows[MOST_ROWS:]:
        show(f"And {len(rows) - MOST_ROWS:,} more, which --json lists.")


def _from_to(pair: tuple[int, int]) -> str:
    return f"{pair[0]:,} → {pair[1]:,}"


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if names[MOST_NAMED:] else ""
    return ", ".join(name[:40] for name in names[:MOST_NAMED]) + more
