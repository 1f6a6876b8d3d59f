import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from tests.helpers import select

SHOP = "https://kgrag.example/shop/"
NAMES = "SELECT ?name { ?c a kg:Category ; skos:prefLabel ?name } ORDER BY ?name"
ALL = ["Phones", "Sneakers", "Watches"]
GRAPH = "CONSTRUCT WHERE { ?c a kg:Category }"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
DIRECT = {"Content-Type": "application/sparql-query"}


def names(results):
    return [row["name"]["value"] for row in results["results"]["bindings"]]


def test_get_form_and_direct_post_agree(site):
    responses = [
        site.get("/sparql", query=NAMES),
        site.query(NAMES),
        site.post("/sparql", data=NAMES, headers=DIRECT),
    ]
    assert [names(response.json()) for response in responses] == [ALL] * 3


def test_the_protocols_dataset_replaces_the_querys(site):
    own = NAMES.replace("{", "FROM <phones> {")
    assert names(site.query(own).json()) == ["Phones"]
    assert (
        names(site.query(own, **{"default-graph-uri": [SHOP + "watches", SHOP + "sneakers"]}).json())
        == ALL[1:]
    )
    named = "SELECT ?name { GRAPH ?c { ?c skos:prefLabel ?name } }"
    assert names(site.query(named, **{"named-graph-uri": SHOP + "watches"}).json()) == ["Watches"]


@pytest.mark.parametrize(
    ("query", "accept", "given", "has"),
    [
        (NAMES, "application/sparql-results+xml", "application/sparql-results+xml", "<literal>Phones<"),
        (NAMES, "text/csv", "text/csv", "name\r\nPhones"),
        (NAMES, "text/csv;q=0.2, text/*;q=0.5", "text/tab-separated-values", '?name\n"Phones"'),
        (NAMES, "text/html, */*;q=0.8", "application/sparql-results+json", '"Phones"'),
        (GRAPH, "*/*", "text/turtle", "phones> a <"),
        (GRAPH, "application/n-triples", "application/n-triples", "#type>"),
        (GRAPH, "application/ld+json", "application/ld+json", '"@id"'),
    ],
)
def test_the_format_is_negotiated(site, query, accept, given, has):
    response = site.query(query, accept)
    assert response.headers["Content-Type"].startswith(given)
    assert has in response.text


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"data": {"query": NAMES}, "headers": {"Accept": "image/png"}}, 406, "text/csv"),
        ({"data": {"query": "ASK {"}}, 400, "error at 1:6"),
        ({"data": {"query": ["ASK {}", "ASK {}"]}}, 400, "exactly one"),
        ({"data": {"query": "ASK {}", "default-graph-uri": "no iri"}}, 400, "absolute IRI"),
        ({"data": {"update": "CLEAR ALL"}}, 403, "kgrag ontology apply"),
        ({"data": "CLEAR ALL", "headers": {"Content-Type": "application/sparql-update"}}, 403, "read-only"),
        ({"data": {"query": "PREFIX a: <a:> INSERT DATA { a:a a:a 1 }"}}, 400, "kgrag ontology apply"),
        ({"data": "ASK {}", "headers": {"Content-Type": "text/plain"}}, 415, "Content-Type"),
        ({"data": "ASK {}".encode("utf-16"), "headers": DIRECT}, 400, "UTF-8"),
        ({"data": {"query": "SELECT * { ?s ?p ?o . ?a ?b ?c }"}}, 422, "over 2 MB"),
        ({"data": {"query": "SELECT * { ?s ?p ?o . ?a ?b ?c } ORDER BY ?c"}}, 422, "300 MB of memory"),
    ],
)
def test_a_bad_request_gets_its_cause_and_the_next_is_answered(site, request_, status, cause):
    response = site.post("/sparql", **request_)
    assert (response.status_code, cause in response.json()["error"]) == (status, True), response.text
    assert names(site.query(NAMES).json()) == ALL


def test_a_query_that_asks_for_chance_is_never_answered_from_the_cache(site):
    assert len({site.query("SELECT (RAND() AS ?r) {}").text for _ in range(3)}) == 3


def test_a_runaway_query_is_killed_while_others_are_answered(site):
    with ThreadPoolExecutor() as threads:
        runaway, answered = threads.submit(site.query, RUNAWAY), 0
        while not runaway.done():
            assert names(site.query(f"{NAMES} # {answered}").json()) == ALL
            answered += 1
    assert (runaway.result().status_code, answered > 5) == (504, True)
    assert all(worker.cpu_percent(0.1) < 50 for worker in site.process.children())


def test_the_service_description_counts_the_triples(site, shop):
    description = rdflib.Graph().parse(data=site.get("/sparql").text)
    sizes = "SELECT ?name ?size { [] sd:name ?name ; sd:graph/void:triples ?size }"
    counted = select(shop, "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g")
    assert {tuple(map(str, row)) for row in description.query(sizes)} == set(counted)
    assert len(counted) == 4


def test_rdflib_reads_the_endpoint(site):
    graph = rdflib.Graph(SPARQLStore(f"{site.url}/sparql"), identifier=SHOP + "phones")
    assert graph.value(rdflib.URIRef(SHOP + "phones/brand/apple"), rdflib.SKOS.prefLabel).value == "Apple"
    assert [row.name.value for row in graph.query(NAMES)] == ["Phones"]
    assert len(graph.query(GRAPH).graph) == 1


def test_sparqlwrapper_reads_the_endpoint(site):
    client = SPARQLWrapper(f"{site.url}/sparql")
    client.setQuery(GRAPH)
    assert len(client.queryAndConvert()) == 3
    client.setQuery(NAMES)
    client.setReturnFormat(JSON)
    client.setMethod(POST)
    assert names(client.queryAndConvert()) == ALL


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_curl_reads_the_endpoint(site):
    output = subprocess.check_output(
        ["curl", "-sS", "--data-urlencode", f"query={NAMES}", f"{site.url}/sparql"]
    )
    assert names(json.loads(output)) == ALL
