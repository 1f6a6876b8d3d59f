import pyshacl
import pytest
import rdflib
from gensim.models import KeyedVectors

import kgrag
from kgrag.ontology.iris import PREFIXES
from kgrag.resources import resource
from tests.helpers import SMALL_SHOP, build, curation, select

EDGES = "SELECT ?a ?b ?n { [] kg:source/skos:prefLabel ?a ; kg:target/skos:prefLabel ?b ; kg:count ?n }"
EDITS = """<phones/color/green> skos:broader <phones/color/blue> ; skos:prefLabel "Verde"@es, "Lime" .
           <phones/brand/nokia> a kg:AspectValue ; skos:prefLabel "Nokia" ;
               skos:altLabel "HMD", "a => b, #c" .
           <phones/os/android> owl:deprecated true .
           <phones/brand/samsung> skos:altLabel "Samsung" ."""


@pytest.fixture(scope="module")
def curated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curated")
    return build(SMALL_SHOP, folder, ontology=curation(folder, EDITS))


@pytest.mark.parametrize("name", ["shop.ttl", "shop.trig", "shop.nq"])
def test_exported_rdf_gives_the_same_results_in_rdflib(curated, tmp_path, name):
    kgrag.export(curated, tmp_path / name)
    loaded = rdflib.Dataset(default_union=True)
    loaded.parse(tmp_path / name)
    assert {tuple(map(str, row)) for row in loaded.query(EDGES, initNs=PREFIXES)} == set(
        select(curated, EDGES)
    )
    assert len(set(loaded.triples((None, None, None)))) == sum(curated.triples.values())


def test_a_built_graph_conforms_to_the_shapes_and_a_broken_one_does_not(curated):
    data = rdflib.Graph().parse(data=curated.sparql("CONSTRUCT WHERE { ?s ?p ?o }", "turtle"))
    shapes = rdflib.Graph().parse(resource("ontology", "shapes.ttl"))
    conforms, _, report = pyshacl.validate(data, shacl_graph=shapes)
    assert conforms, report
    data.remove(next(data.triples((None, rdflib.URIRef(PREFIXES["kg"] + "weight"), None))))
    assert not pyshacl.validate(data, shacl_graph=shapes)[0]


def test_the_schema_view_has_no_edges_and_can_be_edited_and_applied(curated, tmp_path):
    kgrag.export(curated, tmp_path / "view.ttl", schema=True)
    assert "/edge/" not in (tmp_path / "view.ttl").read_text("utf-8")
    with (tmp_path / "view.ttl").open("a") as view:
        view.write('<phones/brand/apple> skos:altLabel "Samsung" .')
    changes = kgrag.diff_ontology(curated, tmp_path / "view.ttl").changes
    assert [(own.change, own.before) for own in changes] == [("merged", "Phones / Brand / Samsung")]


def test_the_vectors_load_in_gensim(shop, tmp_path):
    kgrag.export(shop, tmp_path / "shop.vec")
    context = shop.context("Nike", similar=1)
    other = shop.context(context.similar[0].value).linked[0].iri
    cosine = KeyedVectors.load_word2vec_format(tmp_path / "shop.vec").similarity(context.linked[0].iri, other)
    assert cosine == pytest.approx(context.similar[0].score, abs=1e-3)


def test_only_queries_that_lack_stock_get_a_one_way_exact_rule(shop):
    rules = kgrag.search_rules(
        shop, ["nike sneakers", "Reebok sneakers", "reebok  SNEAKERS", "garden hose", ""]
    )
    first, *synonyms = rules.querqy.splitlines()
    assert (rules.rules, first, synonyms[0]) == (1, '"reebok sneakers" =>', "  SYNONYM(0.50): nike sneakers")


def test_text_never_becomes_rule_syntax(shop, curated):
    rules = kgrag.search_rules(shop, ['reebok" =>\n DELETE: sneakers* #'])
    assert rules.querqy.splitlines()[0] == '"reebok delete sneakers" =>'
    assert all(
        line.startswith("  SYNONYM(") and line.count(":") == 1 for line in rules.querqy.splitlines()[1:]
    )
    assert kgrag.search_rules(curated, []).synonyms == "lime, verde\nnokia, hmd, a b c\n"
