"""Imports the libraries that would bring in others which kgrag does not use."""

import sys
from importlib import import_module

_UNUSED = ("torch", "sklearn", "pandas", "matplotlib")


def import_alone(*names: str) -> None:
    """spaCy imports torch if it can, and LightGBM scikit-learn, at a cost of seconds and much memory.

    They then believe those to be missing for good, so this is only for kgrag's own processes.
    """
    hidden = [name for name in _UNUSED if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        for name in names:
            import_module(name)
    finally:
        for name in hidden:
            del sys.modules[name]
