"""The commands of a knowledge engineer's loop."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import kgrag
from kgrag.cli.options import AsJson, GraphPath, TemplateFolders
from kgrag.cli.output import plain, progress, show, show_json, tell
from kgrag.cli.summaries import counted, show_change, show_preview
from kgrag.errors import InputError
from kgrag.output import replacing
from kgrag.settings import SUGGESTIONS

_CURATION = "The whole curation, as Turtle, RDF/XML or JSON-LD: a file, or a folder of them."
Curation = Annotated[Path, Argument(metavar="FILE", help=_CURATION, show_default=False)]
NewFile = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write to this new file, not to standard output."),
]


def init(graph: GraphPath, output: NewFile = None) -> None:
    """Write a commented starter file, with the graph's own IRIs and any curation that it has.

    Example: kgrag ontology init shop.kg -o curation.ttl
    """
    _write(kgrag.starter_ontology(graph), output)


def suggest(
    graph: GraphPath,
    output: NewFile = None,
    category: Annotated[str | None, Option(help="Look at just this category.")] = None,
    limit: Annotated[int, Option(help="The most suggestions.")] = SUGGESTIONS,
    json: AsJson = False,
) -> None:
    """Propose merges, aliases and junk, with evidence, as Turtle to review. Nothing is applied.

    Example: kgrag ontology suggest shop.kg -o suggestions.ttl
    """
    found = kgrag.suggest_ontology(graph, category=category, limit=limit)
    if json:
        for suggestion in found.suggestions:
            show_json(suggestion.to_dict())
    if output or not json:
        _write(found.turtle, output)
    tell(f"{counted(len(found.suggestions), 'suggestion')}.")


def check(
    graph: GraphPath,
    file: Annotated[Path | None, Argument(metavar="[FILE]", help=_CURATION)] = None,
    templates: TemplateFolders = None,
    json: AsJson = False,
) -> None:
    """Check a curation and Jinja rules. The exit status is 1 if there is an error.

    Example: kgrag ontology check shop.kg curation.ttl
    """
    if not file and not templates:
        raise InputError("Give a curation to check, or --templates FOLDER.")
    problems = kgrag.check_ontology(graph, file, templates=templates or ())
    for problem in problems:
        show_json(problem.to_dict()) if json else show(
            plain(f"{problem.level}: {problem}", "red" if problem.level == "error" else "yellow")
        )
    errors = sum(problem.level == "error" for problem in problems)
    (tell if json else show)(f"{counted(errors, 'error')}.")
    if errors:
        raise Exit(1)


def diff(graph: GraphPath, file: Curation, json: AsJson = False) -> None:
    """Show which nodes and sample answers a curation would change. The graph is left alone.

    Example: kgrag ontology diff shop.kg curation.ttl
    """
    with progress() as observer:
        preview = kgrag.diff_ontology(graph, file, observer=observer)
    show_json(preview.to_dict()) if json else show_preview(preview)


def apply(graph: GraphPath, file: Curation, json: AsJson = False) -> None:
    """Make a new version with this curation in place of the last. Later builds and updates keep it.

    Example: kgrag ontology apply shop.kg curation.ttl
    """
    with progress() as observer:
        change = kgrag.apply_ontology(graph, file, observer=observer)
    show_json(change.to_dict()) if json else show_change(change, graph)


def _write(turtle: str, output: Path | None) -> None:
    if output is None:
        return print(turtle, end="")
    if output.exists():
        raise InputError(
            f"{output} exists and may hold your edits, so it was left alone. Choose another name."
        )
    with replacing(output) as scratch:
        scratch.write_text(turtle, encoding="utf-8")
    show(f"Wrote {output}.")
    return None
