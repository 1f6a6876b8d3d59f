import re
import shutil
import socket

import pytest
import rdflib

import kgrag
from tests.helpers import curation

APPLE, SAMSUNG, IOS = "<phones/brand/apple>", "<phones/brand/samsung>", "<phones/os/ios>"


@pytest.mark.parametrize(
    ("turtle", "message"),
    [
        (f'\n{APPLE} skos:altLabel "open .', "curation.ttl:3: "),
        (
            f'\n{APPLE} skos:altLable "A" .',
            "curation.ttl:3: skos:altLable is not a term. Did you mean skos:altLabel?",
        ),
        (f"{APPLE} kg:broader {SAMSUNG} .", "Did you mean skos:broader?"),
        (f'{APPLE} <https://www.w3.org/2004/02/skos/core#altLabel> "A" .', "wrong namespace"),
        (
            '<phones/brand/aple> skos:altLabel "A" .',
            ":2: <phones/brand/aple> names no value that a listing has. Did you mean <phones/brand/apple>?",
        ),
        (f"<phones/brand/samsong> owl:sameAs {APPLE} .", "Did you mean <phones/brand/samsung>?"),
        ('<phone/brand/new> a kg:AspectValue ; skos:prefLabel "New" .', "names no category"),
        ('<https://elsewhere.example/apple> skos:altLabel "A" .', "This graph's IRIs start with"),
        (f"{APPLE} skos:broader {SAMSUNG} ; skos:narrower {SAMSUNG} .", "cycle"),
        (f"{APPLE} skos:broader {IOS} .", "same aspect"),
        (f"{APPLE} kg:implies {IOS} . {IOS} kg:excludes {APPLE} .", "both entails and excludes"),
        (f"{APPLE} kg:implies {IOS} . {IOS} owl:deprecated true .", "implies an ignored"),
        (f"<phones/os> kg:singleValued true . {APPLE} kg:implies {IOS}, <phones/os/android> .", "two values"),
        (f"{APPLE} kg:substituteFor {SAMSUNG} ; kg:neverSubstituteFor {SAMSUNG} .", "is and never is"),
        (f'{APPLE} skos:altLabel "X" . {SAMSUNG} skos:altLabel "x" .', "is a label of both"),
        (f'{APPLE} skos:altLabel "Samsung" . {SAMSUNG} owl:deprecated true .', "both ignored and merged"),
        (f'{APPLE} skos:prefLabel "A", "B" .', "two preferred labels"),
        (f"{APPLE} owl:sameAs {IOS} .", "not its sibling"),
        (f'{APPLE} kg:unit "GB" .', "is not an aspect"),
        ('<phones/os> kg:required "yes" .', "true or false"),
    ],
)
def test_a_mistake_is_named(small, tmp_path, turtle, message):
    problems = kgrag.check_ontology(small, curation(tmp_path, turtle))
    assert any(message in str(own) and own.level == "error" for own in problems), problems


def test_a_failed_check_fails_ci_and_changes_nothing(small, tmp_path, run):
    graph, file = (
        shutil.copytree(small.path, tmp_path / "shop.kg"),
        curation(tmp_path, f"{APPLE} kg:implys {IOS} ."),
    )
    for command in ("check", "diff", "apply"):
        status, output, messages = run("ontology", command, graph, file)
        assert (status, "Did you mean kg:implies?" in output + messages) == (1, True)
    assert len(kgrag.versions(graph)) == 1


@pytest.mark.parametrize(
    ("syntax", "name"),
    [("xml", "a.owl"), ("pretty-xml", "a.rdf"), ("json-ld", "a.jsonld"), ("turtle", "a.owl")],
)
def test_any_syntax_reads_alike_and_no_import_is_fetched(small, tmp_path, syntax, name):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        turtle = f"""<https://mine.example/> a owl:Ontology ; owl:imports <{url}> .
            <https://mine.example/#n1> a owl:NamedIndividual ;
                kg:aspect <phones/brand> ; skos:prefLabel "Nokia"@en .
            <phones/brand/aple> skos:altLabel "A" ."""
        graph = rdflib.Graph().parse(curation(tmp_path, turtle), publicID="https://kgrag.example/shop/")
        graph.serialize(tmp_path / name, syntax, encoding="utf-8")
        (problem,) = kgrag.check_ontology(small, tmp_path / name)
        assert "<phones/brand/aple> names no value" in problem.message
        (tmp_path / "remote.jsonld").write_text(f'{{"@context": "{url}", "@id": "a"}}')
        assert "fetches nothing" in kgrag.check_ontology(small, tmp_path / "remote.jsonld")[0].message
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_nested_entity_is_refused(small, tmp_path):
    (tmp_path / "a.owl").write_text('<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><r>&b;</r>')
    assert "not a plain namespace" in kgrag.check_ontology(small, tmp_path / "a.owl")[0].message


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("{{ edge.sorce }}", "sorce"),
        ("{% if %}", "phones.jinja:1"),
        ("{{ edge.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_jinja_rules_are_tried(small, tmp_path, rule, message):
    (tmp_path / "phones.jinja").write_text(f"{{% macro brand__os(edge) %}}{rule}{{% endmacro %}}")
    (problem,) = kgrag.check_ontology(small, templates=tmp_path)
    assert message in problem.message


def test_each_example_in_the_starter_file_passes(shop, tmp_path):
    starter = kgrag.starter_ontology(shop)
    examples = re.findall(r"^# ((?:<|kg:).* \.)$", starter, re.M)
    assert len(examples) > 12
    for example in ["", *examples]:
        (tmp_path / "own.ttl").write_text(starter + example)
        assert kgrag.check_ontology(shop, tmp_path / "own.ttl") == []


def test_init_never_overwrites(small, tmp_path, run):
    (tmp_path / "mine.ttl").write_text("# mine")
    assert run("ontology", "init", small.path, "-o", "mine.ttl")[0] == 1
    assert (tmp_path / "mine.ttl").read_text() == "# mine"
