"""A knowledge graph of a shop's listings that fills in item specifics, writes titles and rescues searches."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kgrag.answers import Context, Extraction, Fact, Failure, Info, Reply, Rewrites, Title
from kgrag.errors import KgragError
from kgrag.progress import Observer
from kgrag.settings import Model, Serving, Settings, Tuning

if TYPE_CHECKING:
    from kgrag.api import Graph, build, open
    from kgrag.evaluation.evaluate import evaluate
    from kgrag.server.app import serve
    from kgrag.tuning.tune import tune

__all__ = [
    "Context",
    "Extraction",
    "Fact",
    "Failure",
    "Graph",
    "Info",
    "KgragError",
    "Model",
    "Observer",
    "Reply",
    "Rewrites",
    "Serving",
    "Settings",
    "Title",
    "Tuning",
    "build",
    "evaluate",
    "open",
    "serve",
    "tune",
]

# These pull in NumPy and the rest, so they are imported on first use and `kgrag --help` stays quick.
_HEAVY = {
    "Graph": "api",
    "build": "api",
    "open": "api",
    "evaluate": "evaluation.evaluate",
    "serve": "server.app",
    "tune": "tuning.tune",
}


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module 'kgrag' has no attribute {name!r}")
    return getattr(import_module(f"kgrag.{_HEAVY[name]}"), name)
