"""A graph folder: immutable versions, and a pointer to the current one that an atomic rename switches."""

import json
import weakref
from contextlib import suppress
from pathlib import Path

import portalocker
from portalocker import LockFlags

from kgrag.errors import GraphError
from kgrag.storage import checksums
from kgrag.storage.manifest import FORMAT, MANIFEST, Manifest

POINTER = "kgrag.json"
VERSIONS = "versions"


class Version:
    """A version of a graph, by default the current one. No writer removes it while this object lives."""

    def __init__(self, root: Path, number: int | None = None) -> None:
        self._root = root.resolve()
        while True:
            self.stamp = _stamp(root)
            self.number = current_number(root) if number is None else number
            self.path = version_path(self._root, self.number)
            if self._lease() or self.is_current():  # or else it was pruned just now, so look again
                break
        self.manifest = Manifest.read(self.path)

    def is_current(self) -> bool:
        return _stamp(self._root) == self.stamp

    def _lease(self) -> bool:
        with suppress(OSError):
            lease = (self.path / MANIFEST).open("rb")
            weakref.finalize(self, lease.close)
            portalocker.lock(lease, LockFlags.SHARED)
            return self.path.exists()
        return False


def current_number(root: Path) -> int:
    if not (root / POINTER).is_file():
        if version_numbers(root):
            raise GraphError(
                f"{root / POINTER} is missing. Choose a version with: kgrag versions {root} --use N"
            )
        cause = "is not a graph" if root.exists() else "does not exist"
        raise GraphError(f"{root} {cause}. Make a graph with: kgrag build LISTINGS -o GRAPH")
    refuse_newer_format(root)
    try:
        return int(json.loads((root / POINTER).read_bytes())["version"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise GraphError(
            f"{root / POINTER} is damaged ({error}). Choose a version with: kgrag versions {root} --use N"
        ) from error


def current_if_any(root: Path) -> int | None:
    """None where the pointer is missing or damaged."""
    with suppress(GraphError):
        return current_number(root)
    return None


def point_at(root: Path, number: int) -> None:
    pointer = root / f"{POINTER}.new"
    pointer.write_text(json.dumps({"format": FORMAT, "version": number}), encoding="utf-8")
    checksums.flush(pointer)
    pointer.replace(root / POINTER)
    checksums.flush(root)


def refuse_newer_format(root: Path) -> None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (number := json.loads((root / POINTER).read_bytes())["format"]) > FORMAT:
            raise GraphError(
                f"{root} has format {number}, and this kgrag knows up to {FORMAT}. Upgrade kgrag."
            )


def version_numbers(root: Path) -> list[int]:
    with suppress(OSError):
        return sorted(int(path.name) for path in (root / VERSIONS).iterdir() if path.name.isdecimal())
    return []


def version_path(root: Path, number: int) -> Path:
    return root / VERSIONS / f"{number:06}"


def _stamp(root: Path) -> str:
    """Changes whenever the pointer is written."""
    try:
        status = (root / POINTER).stat()
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_mtime_ns}"
