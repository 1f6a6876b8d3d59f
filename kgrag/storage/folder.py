"""A graph folder: immutable versions, and a pointer to the current one that an atomic rename switches."""

import json
import os
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import portalocker
from portalocker import LockFlags

from kgrag.errors import GraphError
from kgrag.storage.manifest import FORMAT, MANIFEST, Manifest

POINTER = "kgrag.json"
WRITER_LOCK = "kgrag.lock"
KEPT_VERSIONS = 2


class Version:
    """The current version of a graph, which no build removes while this object lives."""

    def __init__(self, root: Path) -> None:
        self._root, self.stamp = root.resolve(), _stamp(root)
        self.number = _current_number(root)
        self.path = _version_path(root, self.number).resolve()
        self.manifest = Manifest.read(self.path)
        lease = (self.path / MANIFEST).open("rb")
        portalocker.lock(lease, LockFlags.SHARED)
        weakref.finalize(self, lease.close)

    def is_current(self) -> bool:
        return _stamp(self._root) == self.stamp


@contextmanager
def new_version(root: Path) -> Iterator[Path]:
    """An empty folder that becomes the current version if the block succeeds, and vanishes if not."""
    created = not root.exists()
    with _sole_writer(root):
        first = not (root / POINTER).exists()
        draft = root.resolve() / "draft"
        shutil.rmtree(draft, ignore_errors=True)  # left by a build that was killed
        draft.mkdir()
        try:
            yield draft
            _publish(root, draft)
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            if first:
                (root / WRITER_LOCK).unlink()
            if created:
                with suppress(OSError):
                    root.rmdir()
            raise
        _prune(root)


@contextmanager
def _sole_writer(root: Path) -> Iterator[None]:
    ours = (root / WRITER_LOCK).exists() or ((root / "versions").is_dir() and (root / POINTER).exists())
    if root.exists() and not ours and (not root.is_dir() or any(root.iterdir())):
        raise GraphError(f"{root} exists and is not a graph, so it was left alone. Choose another folder.")
    if (root / POINTER).exists():
        with suppress(ValueError, KeyError, TypeError):  # building again is how damage is mended
            _refuse_newer_format(root, json.loads((root / POINTER).read_bytes())["format"])
    root.mkdir(parents=True, exist_ok=True)
    with (root / WRITER_LOCK).open("ab") as lock:
        try:
            portalocker.lock(lock, LockFlags.EXCLUSIVE | LockFlags.NON_BLOCKING)
        except portalocker.LockException as error:
            raise GraphError(f"Another process is building {root}. Try again when it is done.") from error
        yield


def _publish(root: Path, draft: Path) -> None:
    number = max(_numbers(root), default=0) + 1
    pointer = root / f"{POINTER}.new"
    pointer.write_text(json.dumps({"format": FORMAT, "version": number}), encoding="utf-8")
    for path in (*filter(Path.is_file, draft.rglob("*")), pointer):
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    (root / "versions").mkdir(exist_ok=True)
    draft.rename(_version_path(root, number))
    pointer.replace(root / POINTER)


def _prune(root: Path) -> None:
    """Remove the old versions that no reader holds."""
    for number in sorted(_numbers(root))[:-KEPT_VERSIONS]:
        path = _version_path(root, number)
        with suppress(portalocker.LockException), (path / MANIFEST).open("ab") as lease:
            portalocker.lock(lease, LockFlags.EXCLUSIVE | LockFlags.NON_BLOCKING)
            shutil.rmtree(path, ignore_errors=True)


def _stamp(root: Path) -> str:
    """Changes whenever the pointer is written."""
    try:
        status = (root / POINTER).stat()
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_mtime_ns}"


def _current_number(root: Path) -> int:
    if not (root / POINTER).is_file():
        cause = "is not a graph" if root.exists() else "does not exist"
        raise GraphError(f"{root} {cause}. Make a graph with: kgrag build LISTINGS -o GRAPH")
    try:
        pointer = json.loads((root / POINTER).read_bytes())
        _refuse_newer_format(root, pointer["format"])
        return int(pointer["version"])
    except (ValueError, KeyError, TypeError) as error:
        raise GraphError(f"{root / POINTER} is damaged ({error}). Build the graph again.") from error


def _refuse_newer_format(root: Path, number: int) -> None:
    if number > FORMAT:
        raise GraphError(f"{root} has format {number}, and this kgrag knows up to {FORMAT}. Upgrade kgrag.")


def _numbers(root: Path) -> list[int]:
    return [int(path.name) for path in root.glob("versions/*") if path.name.isdecimal()]


def _version_path(root: Path, number: int) -> Path:
    return root / "versions" / f"{number:06}"
