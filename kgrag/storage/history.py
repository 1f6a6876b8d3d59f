"""Lists a graph's versions, switches among them, and checks them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kgrag.answers import Record
from kgrag.errors import GraphError, InputError
from kgrag.settings import StrPath
from kgrag.storage import checksums
from kgrag.storage.folder import (
    Version,
    current_if_any,
    current_number,
    point_at,
    refuse_newer_format,
    version_numbers,
    version_path,
)
from kgrag.storage.writing import sole_writer


@dataclass(frozen=True, kw_only=True)
class VersionInfo(Record):
    version: int
    is_current: bool
    built: str = ""
    action: str
    """What made it, or else why it cannot be read."""
    listings: int = 0
    nodes: int = 0


def versions(graph: StrPath) -> list[VersionInfo]:
    """The versions that a graph keeps, oldest first."""
    root = Path(graph)
    current, found = current_if_any(root) if version_numbers(root) else current_number(root), []
    refuse_newer_format(root)
    for number in version_numbers(root):
        try:
            manifest = Version(root, number).manifest
        except GraphError as error:
            found.append(VersionInfo(version=number, is_current=number == current, action=str(error)))
            continue
        listings, nodes = (
            sum(getattr(c, name) for c in manifest.categories) for name in ("listings", "nodes")
        )
        action = " ".join([manifest.action, *manifest.sources])
        found.append(
            VersionInfo(
                version=number,
                is_current=number == current,
                built=manifest.built,
                action=action,
                listings=listings,
                nodes=nodes,
            )
        )
    return found


def rollback(graph: StrPath, number: int | None = None) -> int:
    """Make a kept version current, by default the one before. Later ones stay, so this can be undone."""
    root = Path(graph)
    if not version_numbers(root):
        current_number(root)
    with sole_writer(root):
        kept = version_numbers(root)
        if number is None:
            number = _before(root, kept)
        if number is None or number not in kept:
            wanted = "earlier version" if number is None else f"version {number}"
            raise InputError(f"{root} has no {wanted}. It has: {', '.join(map(str, kept))}.")
        for fault in checksums.faults(version_path(root, number)):
            raise GraphError(f"{fault} Version {number} cannot be used.")
        point_at(root, number)
    return number


def _before(root: Path, kept: list[int]) -> int | None:
    """The version that the current one replaced. After a rollback, that is not the one just below."""
    with suppress(GraphError):
        if (parent := Version(root).manifest.parent) in kept:
            return parent
    return max((number for number in kept if number < current_number(root)), default=None)


def verify(graph: StrPath) -> list[str]:
    """Every fault in the files of the current version."""
    path = version_path(Path(graph), current_number(Path(graph)))
    return list(checksums.faults(path)) if path.is_dir() else [f"{path} is missing."]
