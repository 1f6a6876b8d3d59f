"""Changes a graph folder: one writer at a time, and so that a stop at any moment loses nothing."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import portalocker
from portalocker import LockFlags

from kgrag.errors import GraphError
from kgrag.storage import checksums
from kgrag.storage.folder import (
    POINTER,
    VERSIONS,
    current_if_any,
    point_at,
    refuse_newer_format,
    version_numbers,
    version_path,
)
from kgrag.storage.manifest import MANIFEST

WRITER_LOCK = "kgrag.lock"
SCRATCH = "scratch-"
KEPT_VERSIONS = 3


@contextmanager
def sole_writer(root: Path) -> Iterator[None]:
    """Holds the folder's lock. A folder that gets no version is left as it was found."""
    ours = (root / WRITER_LOCK).exists() or bool(version_numbers(root) and (root / POINTER).exists())
    if root.exists() and not ours and (not root.is_dir() or any(root.iterdir())):
        raise GraphError(f"{root} exists and is not a graph, so it was left alone. Choose another folder.")
    refuse_newer_format(root)
    is_new = not root.exists()
    try:
        root.mkdir(parents=True, exist_ok=True)
        with (root / WRITER_LOCK).open("ab") as lock:
            try:
                portalocker.lock(lock, LockFlags.EXCLUSIVE | LockFlags.NON_BLOCKING)
            except portalocker.LockException as error:
                raise GraphError(f"Another process is changing {root}. Try again when it is done.") from error
            try:
                _clear_scratch(root)  # left by a writer that was killed
                yield
            finally:
                _clear_scratch(root)
                if not version_numbers(root) and not (root / POINTER).exists():
                    (root / WRITER_LOCK).unlink()
                    with suppress(OSError):
                        if is_new:
                            root.rmdir()
    except OSError as error:
        raise GraphError(f"Cannot write {root}: {error}.") from error


def scratch_folder(root: Path) -> Path:
    """An empty folder for the writer. Its name is new, in case a killed writer's workers live on."""
    folder = root.resolve() / f"{SCRATCH}{uuid4().hex[:8]}"
    folder.mkdir()
    return folder


def publish(root: Path, draft: Path) -> int:
    """Make a scratch folder the current version, and remove old ones, but not the one it replaces."""
    checksums.seal(draft)
    replaced, number = current_if_any(root), max(version_numbers(root), default=0) + 1
    (root / VERSIONS).mkdir(exist_ok=True)
    draft.rename(version_path(root, number))
    checksums.flush(root / VERSIONS)
    point_at(root, number)
    for old in set(version_numbers(root)[:-KEPT_VERSIONS]) - {replaced}:
        path = version_path(root, old)
        with suppress(portalocker.LockException, OSError), (path / MANIFEST).open("ab") as lease:
            portalocker.lock(lease, LockFlags.EXCLUSIVE | LockFlags.NON_BLOCKING)
            path.rename(root / f"{SCRATCH}{path.name}")
    return number


def carry_over(source: Path, target: Path) -> None:
    """Give a new version an old one's folder, without a copy where the file system has hard links."""
    shutil.copytree(source, target, copy_function=link)


def link(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def _clear_scratch(root: Path) -> None:
    for path in root.iterdir():
        if path.name.startswith(SCRATCH):
            shutil.rmtree(path, ignore_errors=True)
