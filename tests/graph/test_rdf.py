import re

import rdflib

from kgrag.graph.rdf import quads
from kgrag.ontology.iris import KG
from kgrag.resources import resource
from tests.helpers import SMALL_SHOP, counted, listing, select

SHOP = "https://kgrag.example/shop/"


def test_counts_and_weights_equal_those_worked_by_hand(small):
    query = f"""SELECT ?to ?count ?weight ?reverse {{ GRAPH <{SHOP}phones> {{
        [] a kg:Edge ; kg:source <{SHOP}phones/brand/apple> ; kg:target/skos:prefLabel ?to ;
           kg:count ?count ; kg:weight ?weight ; kg:reverseWeight ?reverse }} }}"""
    found = {to: tuple(map(float, numbers)) for to, *numbers in select(small, query)}
    assert found == {"iOS": (3, 3 / 4, 1), "Black": (2, 2 / 4, 2 / 3), "Blue": (1, 1 / 4, 1)}
    info = small.info()
    assert (info.listings, info.categories, info.nodes, info.edges) == (6, 1, 7, 20)


def test_a_value_has_its_labels_aspect_and_category(small):
    query = f"""SELECT ?label ?other ?count ?aspect ?category ?listings {{
        <{SHOP}phones/brand/apple> a kg:AspectValue ; skos:prefLabel ?label ; skos:altLabel ?other ;
            kg:count ?count ; kg:aspect [ a kg:Aspect ; skos:prefLabel ?aspect ;
            kg:category [ a kg:Category ; skos:prefLabel ?category ; kg:count ?listings ] ] }}"""
    assert select(small, query) == [("Apple", "APPLE", "4", "Brand", "Phones", "6")]


def test_odd_labels_stay_text_and_get_their_own_iris():
    labels = ["S23", "S23+", '15" <b>"}', "a/b\\c", "50% off", "日本", "x" * 99 + "a", "x" * 99 + "b"]
    nodes, edges, *_ = counted([listing("x", "A/B", Model=label, Brand="Acme") for label in labels])
    dataset = rdflib.Dataset(default_union=True).parse(
        data="".join(quads(nodes, edges, SHOP)), format="nquads"
    )
    values = set(dataset.subjects(rdflib.RDF.type, rdflib.URIRef(KG + "AspectValue")))
    assert {str(dataset.value(value, rdflib.SKOS.prefLabel)) for value in values} == {*labels, "Acme"}


def test_iris_survive_a_change_of_label_and_of_inventory():
    (before, *_), (after, *_) = counted(SMALL_SHOP), counted([listing("x", "PHONES", brand="apple", A="b")])
    assert before.iri(SHOP, before.labels.index("Apple")) == after.iri(SHOP, after.labels.index("apple"))


def test_the_ontology_documents_every_term_in_use(small):
    ontology = rdflib.Graph().parse(resource("ontology", "kgrag.ttl"))
    used = {
        term
        for row in select(small, "SELECT DISTINCT ?p ?o { ?s ?p ?o }")
        for term in row
        if term.startswith(KG)
    }
    used |= {
        KG + name
        for name in re.findall(r"\bkg:(\w+)", resource("ontology", "defaults.ttl").read_text("utf-8"))
    }
    assert len(used) > 15
    assert [term for term in used if not ontology.value(rdflib.URIRef(term), rdflib.RDFS.comment)] == []
