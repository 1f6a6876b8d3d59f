"""A knowledge graph of a shop's listings that fills in item specifics, writes titles and rescues searches."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kgrag.answers import Context, Extraction, Fact, Failure, Info, Reply, Rewrites, Title
from kgrag.errors import KgragError
from kgrag.progress import Observer
from kgrag.settings import Columns, Model, Serving, Settings, Tuning

if TYPE_CHECKING:
    from kgrag.api import Graph, open
    from kgrag.changes import apply_ontology, build, relearn, update
    from kgrag.curating.checks import check_ontology
    from kgrag.curating.preview import diff_ontology
    from kgrag.curating.starter import starter_ontology
    from kgrag.curating.suggest import suggest_ontology
    from kgrag.enriching.audit import audit
    from kgrag.enriching.enrich import enrich
    from kgrag.evaluation.evaluate import evaluate
    from kgrag.exporting.files import export
    from kgrag.exporting.search_rules import search_rules
    from kgrag.server.app import serve
    from kgrag.storage.history import rollback, verify, versions
    from kgrag.tuning.tune import tune

__all__ = [
    "Columns",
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
    "apply_ontology",
    "audit",
    "build",
    "check_ontology",
    "diff_ontology",
    "enrich",
    "evaluate",
    "export",
    "open",
    "relearn",
    "rollback",
    "search_rules",
    "serve",
    "starter_ontology",
    "suggest_ontology",
    "tune",
    "update",
    "verify",
    "versions",
]

# These pull in NumPy and the rest, so they are imported on first use and `kgrag --help` stays quick.
_HEAVY = {
    "Graph": "api",
    "open": "api",
    "build": "changes",
    "update": "changes",
    "relearn": "changes",
    "apply_ontology": "changes",
    "check_ontology": "curating.checks",
    "diff_ontology": "curating.preview",
    "starter_ontology": "curating.starter",
    "suggest_ontology": "curating.suggest",
    "audit": "enriching.audit",
    "enrich": "enriching.enrich",
    "evaluate": "evaluation.evaluate",
    "export": "exporting.files",
    "search_rules": "exporting.search_rules",
    "serve": "server.app",
    "rollback": "storage.history",
    "verify": "storage.history",
    "versions": "storage.history",
    "tune": "tuning.tune",
}


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module 'kgrag' has no attribute {name!r}")
    return getattr(import_module(f"kgrag.{_HEAVY[name]}"), name)
