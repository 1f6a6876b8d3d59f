import shutil
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from kgrag.server.guard import LARGEST_BODY
from tests.helpers import SMALL_SHOP, build
from tests.serving import served


@pytest.mark.parametrize("task", ["extract", "title", "rewrite", "context"])
def test_a_task_answers_as_python_does_and_a_bad_row_fails_alone(site, shop, task):
    rows = [
        {"query": "Apple A17 Pro"},
        {"category": "Phones"},
        {"query": "samba", "known": {"Color": ["Green"]}},
    ]
    expected = [answer.to_dict() for answer in getattr(shop, task)(rows)]
    assert site.post(f"/api/{task}", rows).json() == expected
    assert site.post(f"/api/{task}", rows[0]).json() == expected[0]
    alone = site.post(f"/api/{task}", rows[1])
    assert (alone.status_code, alone.json()) == (400, expected[1])


def test_requests_answered_together_each_get_their_own_answer(site):
    texts = [[f"Nike size {size}"] * (1 + 9 * (size % 9)) for size in range(24)]
    with ThreadPoolExecutor(12) as threads:
        answers = threads.map(lambda own: site.post("/api/context", own).json(), texts)
    assert [[answer["input"] for answer in own] for own in answers] == texts


def test_options_go_in_the_query_string(site):
    assert len(site.post("/api/rewrite?count=2", {"query": "nike sneakers"}).json()["rewrites"]) == 2
    assert site.post("/api/rewrite?count=two", {"query": "nike"}).json()["error"].startswith("count:")


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"data": "{"}, 400),
        ({"data": "[" * 100_000}, 400),
        ({"data": b'{"title": "\xff"}'}, 400),
        ({"body": 7}, 400),
        ({"body": ["nike"] * 1001}, 413),
        ({"data": " " * (LARGEST_BODY + 1)}, 413),
        ({"data": iter([b" " * (LARGEST_BODY + 1)])}, 413),
        ({"body": {"title": "nike"}, "headers": {"Host": "rebound.example"}}, 400),
        ({"body": {"title": "nike"}, "headers": {"Origin": "https://stranger.example"}}, 403),
    ],
)
def test_a_bad_request_is_refused_with_a_cause(site, request_, status):
    response = site.post("/api/extract", **request_)
    assert (response.status_code, list(response.json())) == (status, ["error"])


def test_only_a_listed_origin_may_read_answers(site):
    allowed = [
        site.get("/api/info", {"Origin": origin}).headers.get("Access-Control-Allow-Origin")
        for origin in ("https://friend.example", "https://stranger.example")
    ]
    assert allowed == ["https://friend.example", None]


def test_openapi_describes_the_answers_as_they_are(site):
    document, answer = site.get("/openapi.json").json(), site.post("/api/extract", {"title": "Apple"}).json()
    assert "/api/ask" in document["paths"]
    assert set(document["components"]["schemas"]["Extraction"]["properties"]) == {
        *answer,
        "note",
        "prompt",
        "dropped",
        "missing",
    }


def test_a_value_has_a_page(site):
    page = site.get("/api/browse", iri="https://kgrag.example/shop/phones/brand/apple").json()
    assert [entry["label"] for entry in page["trail"]] == ["Phones", "Brand", "Apple"]
    assert "iOS" in [entry["label"] for entry in page["neighbours"][:3]]
    assert "Samsung" in [entry["label"] for entry in page["similar"]]
    assert site.get("/api/browse", iri="https://kgrag.example/shop/phones/x").status_code == 400


def test_only_the_operator_chooses_the_model(site, small, server):
    row = {"title": "Apple", "task": "Praise it", "model": "other", "base_url": server.url}
    assert "needs a language model" in site.post("/api/ask", row).json()["error"]
    assert not server.requests
    with served(small.path, "--model", "scripted", "--base-url", server.url, "--no-cache") as own:
        assert own.get("/api/preview", text="Apple").json()["extract"]["prompt"]
        assert not server.requests
        assert own.post("/api/ask", row).json()["answer"]
        assert 'no "task"' in own.post("/api/ask", {"title": "Apple"}).json()["error"]
    (sent,) = server.requests
    assert (sent["model"], "Praise it" in sent["messages"][0]["content"]) == ("scripted", True)


def test_listening_beyond_loopback_takes_a_token(run, small):
    status, _, message = run("serve", small.path, "--host", "0.0.0.0")
    assert (status, "needs a token" in message) == (1, True)


def test_a_token_guards_all_that_tells_of_the_graph(small):
    with served(small.path, "--token", "secret") as own:
        for path in ("/sparql", "/api/info", "/api/browse", "/openapi.json"):
            headers = [None, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer secret"}]
            assert [own.get(path, header).status_code for header in headers] == [401, 401, 200]
        assert own.get("/health").json() == {"status": "ok", "version": 1}


def test_new_versions_are_picked_up_with_no_failed_request_and_no_worker_outlives_the_server(small, tmp_path):
    def seen():
        rows = own.query("SELECT ?n { <phones> kg:count ?n }").json()["results"]["bindings"]
        assert own.post("/api/extract", {"title": "Apple"}).status_code == 200
        return int(rows[0]["n"]["value"])

    with served(shutil.copytree(small.path, tmp_path / "shop.kg")) as own, ThreadPoolExecutor() as threads:
        sizes = [seen()]
        building = threads.submit(
            lambda: [build(SMALL_SHOP[:size], tmp_path).version for size in (5, 4, 3, 2)]
        )
        while not building.done():
            sizes.append(seen())
        assert (sizes[0], seen(), building.result()[-1]) == (6, 2, 5)
        (tmp_path / "shop.kg/kgrag.json").write_text("damaged")
        assert seen() == 2
        workers = own.process.children()
        own.process.kill()
    assert workers
    assert all(left.status() == "zombie" for left in psutil.wait_procs(workers, 3)[1])
