"""Finds the ontology, queries and templates that ship with kgrag."""

from pathlib import Path


def resource(*parts: str) -> Path:
    """A shipped file: inside the package when installed from a wheel, else beside it."""
    package = Path(__file__).parent
    bundled = package / "_data"
    return (bundled if bundled.is_dir() else package.parent).joinpath(*parts)
