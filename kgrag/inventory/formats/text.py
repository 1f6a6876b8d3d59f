"""Opens a file, gzipped or not, as bytes or as lines."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from kgrag.errors import InputError

LONGEST_LINE = 100_000_000


@contextmanager
def opened(path: Path, source: str = "") -> Iterator[IO[bytes]]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read {source or path}: {getattr(error, 'strerror', None) or error}."
        ) from error


def lines_of(path: Path, encoding: str | None) -> Iterator[str]:
    """Undecodable bytes become lone surrogates, which spoil their own row and no other."""
    try:
        with (
            opened(path) as raw,
            io.TextIOWrapper(raw, encoding or "utf-8-sig", "surrogateescape", "") as file,
        ):
            while line := file.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise InputError(f"{path} has a line of more than {LONGEST_LINE:,} characters.")
                yield line
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} as {encoding}: {error}. Check --encoding.") from error


@contextmanager
def written_like(path: Path, encoding: str | None, output: Path) -> Iterator[IO[str]]:
    """A new file with the encoding and the byte-order mark of `path`."""
    chosen = encoding or ("utf-8-sig" if has_utf8_mark(path) else "utf-8")
    opener: Any = gzip.open if output.suffix.lower() == ".gz" else open
    try:
        with opener(output, "wt", encoding=chosen, errors="surrogateescape", newline="") as text:
            yield text
    except UnicodeEncodeError as error:
        lacked = error.object[error.start : error.end]
        raise InputError(
            f'An addition has "{lacked}", which {chosen} lacks. Save {path} as UTF-8.'
        ) from error


def has_utf8_mark(path: Path) -> bool:
    with opened(path) as file:
        return file.read(3) == codecs.BOM_UTF8


def undecodable(text: str) -> str | None:
    try:
        text.encode()
    except UnicodeEncodeError:
        return "has bytes that are not UTF-8; name the file's encoding, as in --encoding cp1252 or utf-16"
    return "has zero bytes; if the file is UTF-16, add --encoding utf-16" if "\0" in text else None
