"""Reads a curator's files. Nothing that they import or refer to is ever fetched."""

from pathlib import Path
from typing import Any
from xml.parsers import expat

from pyoxigraph import RdfFormat, Triple, parse

from kgrag.errors import InputError

ENDINGS = (".ttl", ".nt", ".rdf", ".owl", ".jsonld")
LARGEST_FILE = 100_000_000
LONGEST_ENTITY = 200


def ontology_files(path: Path) -> list[Path]:
    """The file, or the files of a folder."""
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in ENDINGS)
    if not files:
        raise InputError(f"{path} has no Turtle, RDF/XML or JSON-LD file.")
    return files


def read_triples(file: Path, base: str) -> list[Triple]:
    """Relative IRIs are taken to be the graph's."""
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise InputError(f"{file} has more than {LARGEST_FILE:,} bytes.")
        text = file.read_text(encoding="utf-8-sig")
        return [
            quad.triple for quad in parse(text, _format(file, text), base_iri=base, rename_blank_nodes=True)
        ]
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{file} is not UTF-8 ({error}). Save it as that.") from error
    except (SyntaxError, expat.ExpatError) as error:
        cause = error.msg if isinstance(error, SyntaxError) else str(error)
        if "LoadDocumentCallback" in cause:
            cause = "Its @context is a URL, and kgrag fetches nothing. Put the context in the file."
        raise InputError(f"{file}{f':{error.lineno}' if error.lineno else ''}: {cause}") from error


def _format(file: Path, text: str) -> RdfFormat:
    """By its content, since Protégé saves any syntax as .owl."""
    opening = text.lstrip()
    if opening.startswith(("<?xml", "<!", "<rdf:RDF")):
        _check_xml(file, text)
        return RdfFormat.RDF_XML
    is_json = opening.startswith("{") or "".join(opening[:99].split()).startswith(("[{",))
    return RdfFormat.JSON_LD if is_json or file.suffix.lower() in (".json", ".jsonld") else RdfFormat.TURTLE


def _check_xml(file: Path, text: str) -> None:
    """Expat knows the line of a fault. Protégé's entities are short namespaces, and no other is expanded."""

    def on_entity(name: str, _: bool, value: str | None, *__: Any) -> None:
        if value is None or "&" in value or len(value) > LONGEST_ENTITY:
            raise InputError(
                f'{file}:{parser.CurrentLineNumber}: The entity "{name}" is not a plain namespace.'
            )

    def on_root(name: str, _: Any) -> None:
        if name == "Ontology":
            raise InputError(f"{file} is OWL/XML. In Protégé, save it as Turtle or RDF/XML.")
        parser.StartElementHandler = None

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.StartElementHandler = on_entity, on_root
    parser.Parse(text, True)
