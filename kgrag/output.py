"""Writes the files that users ask for: whole or not at all, and never over their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from kgrag.errors import InputError


@contextmanager
def replacing(path: Path, *inputs: Path | None) -> Iterator[Path]:
    """A scratch file with the same ending, which takes the place of `path` if the block succeeds."""
    for given in filter(None, inputs):
        if path.resolve() == given.resolve() or (path.exists() and given.exists() and path.samefile(given)):
            raise InputError(
                f"{path} is also {'an input' if given.exists() else 'another output'}. Choose another name."
            )
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Choose another name.")
    scratch = path.resolve().with_name(f".{uuid4().hex[:8]}-{path.name}")
    try:
        scratch.touch(path.stat().st_mode if path.exists() else 0o666)
        yield scratch
        scratch.replace(path.resolve())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if scratch.exists():
            scratch.unlink()
