"""Saves a dataclass as a folder: arrays as .npy files that load by memory map, the rest as JSON."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from kgrag.storage import checksums

Saved = TypeVar("Saved")
INDEX = "record.json"
MAPPED_FROM = 1 << 20
_SPARSE_PARTS = ("data", "indices", "indptr")


def save(record: Any, parent: Path) -> None:
    """Write a dataclass into the folder that its class names."""
    folder = _folder(type(record), parent)
    folder.mkdir(parents=True)
    index: dict[str, dict[str, Any]] = {"plain": {}, "dense": {}, "sparse": {}}
    for name, value in ((field.name, getattr(record, field.name)) for field in fields(record)):
        if isinstance(value, np.ndarray):
            index["dense"][name] = value.shape
            np.save(folder / f"{name}.npy", value, allow_pickle=False)
        elif isinstance(value, csr_array):
            index["sparse"][name] = value.shape
            for part in _SPARSE_PARTS:
                np.save(folder / f"{name}.{part}.npy", getattr(value, part), allow_pickle=False)
        else:
            index["plain"][name] = value
    (folder / INDEX).write_text(json.dumps(index, ensure_ascii=False), encoding="utf-8")
    checksums.seal(folder)


def load(kind: type[Saved], parent: Path) -> Saved:
    """Read what `save` wrote, if it is still whole."""
    folder = _folder(kind, parent)
    checksums.check(folder)

    def array(name: str) -> Any:
        # A map holds a file descriptor, so small arrays are read. The memmap subclass slows every operation.
        path = folder / f"{name}.npy"
        return np.asarray(
            np.load(path, "r" if path.stat().st_size > MAPPED_FROM else None, allow_pickle=False)
        )

    index = json.loads((folder / INDEX).read_bytes())
    dense = {name: array(name) for name in index["dense"]}
    sparse = {
        name: csr_array(tuple(array(f"{name}.{part}") for part in _SPARSE_PARTS), shape=tuple(shape))
        for name, shape in index["sparse"].items()
    }
    return kind(**index["plain"], **dense, **sparse)


def _folder(kind: type, parent: Path) -> Path:
    return parent / kind.__name__.lower()
