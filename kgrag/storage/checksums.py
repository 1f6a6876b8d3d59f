"""Each finished folder of a version lists its entries, with a CRC-32 for each file."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from zlib import crc32

from kgrag.errors import GraphError

CHECKSUMS = "checksums.json"
_FOLDER = "folder"


def seal(folder: Path, known: Mapping[str, str] | None = None) -> None:
    """Write the checksums of a folder and of any below that has none, and flush them all to the disk.

    `known` has the checksums of files that were linked from an earlier version.
    """
    sums = {}
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            sums[path.name] = _FOLDER
            if not (path / CHECKSUMS).exists():
                seal(path)
        elif known and path.name in known:
            sums[path.name] = known[path.name]
        else:
            sums[path.name] = _checksum(path)
            flush(path)
    (folder / CHECKSUMS).write_text(json.dumps(sums), encoding="utf-8")
    flush(folder / CHECKSUMS)
    flush(folder)


def flush(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def recorded(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / CHECKSUMS).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise GraphError(_remedied(_fault(folder / CHECKSUMS if folder.is_dir() else folder))) from error


def check(folder: Path, trusted: str | None = None) -> None:
    """Refuse a folder in which a file is missing or changed. Those that end in `trusted` need only exist."""
    for fault in _own_faults(folder, recorded(folder), trusted):
        raise GraphError(_remedied(fault))


def faults(folder: Path) -> Iterator[str]:
    """All that is wrong in and below a folder."""
    try:
        sums = recorded(folder)
    except GraphError:
        yield _fault(folder / CHECKSUMS)
        return
    yield from _own_faults(folder, sums, None)
    for name, checksum in sums.items():
        if checksum == _FOLDER and (folder / name).is_dir():
            yield from faults(folder / name)


def _own_faults(folder: Path, sums: dict[str, str], trusted: str | None) -> Iterator[str]:
    for name, checksum in sums.items():
        path, is_read = folder / name, checksum != _FOLDER and not (trusted and name.endswith(trusted))
        if not os.access(path, os.R_OK) or (is_read and _checksum(path) != checksum):
            yield _fault(path)


def _checksum(path: Path) -> str:
    checksum = size = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            checksum, size = crc32(block, checksum), size + len(block)
    return f"{size}:{checksum:08x}"


def _fault(path: Path) -> str:
    state = "damaged" if os.access(path, os.R_OK) else "not readable" if path.exists() else "missing"
    return f"{path} is {state}."


def _remedied(fault: str) -> str:
    return (
        f"{fault} Roll back with `kgrag versions GRAPH --rollback`, restore a copy, or build the graph again."
    )
