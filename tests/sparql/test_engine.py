import socket

import pytest

from kgrag.errors import InputError
from kgrag.sparql.checks import DEEPEST_NESTING, MOST_OPERATORS
from kgrag.sparql.examples import examples
from tests.helpers import select


@pytest.mark.parametrize(
    "body",
    [
        "SERVICE <URL> { ?s ?p ?o }",
        "serviceSILENT<URL>{}",
        "SERVICE:a {}",
        "\\u0053ERVICE <URL> {}",
        "?s ?p ?o.SerVice#x\n<URL>{}",
        "{} UNION { ?s ?p trueSERVICE:a {} }",
        "FILTER(1<2)SERVICE:a#>\n{}",
    ],
)
def test_service_never_sends_a_request(small, body):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(InputError):
            small.sparql(
                f"PREFIX : <{url}> PREFIX trueSERVQICE: <a:> SELECT * {{ {body.replace('URL', url)} }}"
            )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_keywords_and_brackets_are_fine_as_data(small):
    text = "Service from <x> " + "{(" * 99
    query = f'SELECT ?service ?from {{ <phones> kg:count ?from BIND("{text}" AS ?service) }} # {text}'
    assert select(small, query) == [(text, "6")]


@pytest.mark.parametrize(
    "query",
    [
        "ASK " + "{" * (DEEPEST_NESTING + 1) + "}" * (DEEPEST_NESTING + 1),
        "ASK { FILTER(" + "1+" * 50_000 + "1) }",
        "ASK { FILTER(1 <" + "(" * 50_000 + "1>2) }",
        "ASK { " + "{} UNION " * 10_000 + "{} }",
        " " * 300_000,
    ],
    ids=range(5),
)
def test_a_query_that_would_overflow_the_stack_is_refused(small, query):
    with pytest.raises(InputError, match=r"The query (has more|nests)"):
        small.sparql(query)


@pytest.mark.parametrize("link", ["FILTER(1+{}1)|1+", "{}{{}}|{} UNION "])
def test_the_longest_chain_allowed_runs(small, link):
    frame, part = link.split("|")
    assert "boolean" in small.sparql("ASK {" + frame.format(part * (MOST_OPERATORS - 5)) + "}")


def test_ask_and_construct_queries_answer(small):
    assert small.sparql("ASK { ?s a kg:Edge }")["boolean"] is True
    graph = "CONSTRUCT WHERE { ?c a kg:Category }"
    assert [row[0] for row in select(small, graph)] == ["https://kgrag.example/shop/phones"]
    assert "/phones> a <" in small.sparql(graph, "turtle")


def test_similarity_is_the_contexts_cosine_and_unbound_across_categories(shop):
    (similar,) = shop.context("Nike", similar=1).similar
    query = """SELECT ?s {{ ?v skos:prefLabel {!r}
               BIND(kg:similarity(<sneakers/brand/nike>, ?v) AS ?s) FILTER(BOUND(?s)) }}"""
    assert float(select(shop, query.format(similar.value))[0][0]) == pytest.approx(similar.score, abs=1e-4)
    assert select(shop, query.format("Apple")) == []


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.name)
def test_an_example_runs(shop, example):
    has_rows = bool(shop.sparql(example.query)["results"]["bindings"])
    assert has_rows == (example.name != "conflicts")  # the demo's sellers never give a wrong brand


def test_the_command_takes_text_a_file_or_an_example(run, small, tmp_path):
    _, query, _ = run("sparql", small.path, "--example", "top-values", "--show-query")
    (tmp_path / "own.rq").write_text(query, "utf-8-sig")
    for source in ([query], ["own.rq"], ["-f", "own.rq"], ["--example", "top-values"]):
        assert run("sparql", small.path, *source, "--format", "csv")[1].splitlines()[1].startswith("Apple,4,")
    assert "top-values" in run("sparql", small.path)[1]
