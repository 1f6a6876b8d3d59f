import socket
import threading
import time
from collections import Counter

import pytest

import kgrag
from kgrag.errors import ModelError
from tests.scripted_server import completion, refusal

GOOD = {"aspects": ["Brand: Apple"]}


def test_every_row_ends_with_an_answer_or_a_clear_error(with_model, server):
    faults = {
        "limited": lambda n: refusal(429, Retry_After="0.05") if n < 3 else completion(GOOD),
        "flaky": lambda n: refusal(500) if n < 2 else completion(GOOD),
        "dropped": lambda n: "hang up" if n < 2 else completion(GOOD),
        "fenced": lambda n: completion('Sure!\n```json\n{"Brand": "Apple"}\n```'),
        "down": lambda n: refusal(503, "overloaded"),
        "patient": lambda n: refusal(429, Retry_After="3600"),
        "rejected": lambda n: refusal(400, "too long"),
        "shortened": lambda n: completion('{"aspects": ["Bra', "length"),
        "prose": lambda n: completion("It is a phone."),
        "webpage": lambda n: (200, "<html>", {}),
        "hollow": lambda n: (200, {"choices": []}, {}),
        "slow": lambda n: "drip",
    }
    calls = Counter()

    def script(request):
        name = next(name for name in faults if f"Apple {name}<" in request["messages"][0]["content"])
        calls[name] += 1
        return faults[name](calls[name])

    server.script = script
    answers = with_model(timeout=1.5, concurrency=12).extract([f"Apple {name}" for name in faults], raw=True)
    assert [answer.aspects for answer in answers[:4]] == [{"Brand": ["Apple"]}] * 4
    causes = [
        "503: overloaded",
        "wait of 3600 s",
        "too long",
        "cut short",
        "not the JSON",
        *["not a chat completion"] * 2,
        "no reply in 1.5 s",
    ]
    assert [
        cause for cause, answer in zip(causes, answers[4:], strict=True) if cause not in answer.error
    ] == []
    assert (calls["patient"], calls["rejected"]) == (1, 1)


def test_retry_after_is_honoured(with_model, server):
    times = []
    server.script = lambda _: (
        times.append(time.monotonic()),
        refusal(429, Retry_After="1") if len(times) == 1 else completion(GOOD),
    )[1]
    with_model().extract("Apple")
    assert times[1] - times[0] >= 1


def test_concurrency_is_bounded_and_used(with_model, server):
    together, running, most = threading.Barrier(3, timeout=10), [], []

    def script(_):
        running.append(1)
        together.wait()
        most.append(len(running))
        together.wait()
        running.pop()
        return completion(GOOD)

    server.script = script
    with_model(concurrency=3).extract([f"Apple {n}" for n in range(9)])
    assert (max(most), len(server.requests)) == (3, 9)


def test_a_wrong_key_stops_at_once_and_is_not_shown(with_model, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.script = lambda _: refusal(401, "Incorrect API key sk-secret")
    with pytest.raises(ModelError, match="refused the key") as caught:
        with_model(concurrency=2).extract([f"Apple {n}" for n in range(300)])
    assert "sk-secret" not in str(caught.value)
    assert server.keys in (["Bearer sk-secret"], ["Bearer sk-secret"] * 2)


def test_a_key_reaches_neither_an_error_nor_the_cache(with_model, server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.script = lambda request: (
        refusal(400, "bad sk-secret") if "Google" in str(request) else completion(GOOD)
    )
    _, failure = with_model(cache=tmp_path / "cache").extract(["Apple", "Google"], raw=True)
    assert "[key]" in failure.error
    assert b"sk-secret" not in (tmp_path / "cache").read_bytes()
    assert (tmp_path / "cache").stat().st_mode & 0o077 == 0


def test_an_unreachable_endpoint_is_one_error(shop):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://user:hunter2@127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(ModelError, match=r"Cannot reach http://127\.0\.0\.1"):
            kgrag.open(shop.path, "any", base_url=url).extract(["Apple", "Google"])


def test_parameters_that_a_server_refuses_are_given_up(with_model, server):
    def script(request):
        if "max_tokens" in request:
            return refusal(400, "Use 'max_completion_tokens' instead.")
        refused = [name for name in ("response_format", "temperature") if name in request]
        return refusal(400, f"{refused[0]} is not supported") if refused else completion(GOOD)

    server.script, graph = script, with_model()
    graph.extract("Apple")
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"] == {"aspects": {"type": "array", "items": {"type": "string"}}}
    graph.extract("Google")
    assert len(server.requests) == 5


def test_the_environments_url_is_used_only_with_a_model(shop, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    kgrag.open(shop.path).extract("Apple")
    assert server.requests == []
    kgrag.open(shop.path, "named").extract("Apple")
    assert server.requests[0]["model"] == "named"


def test_a_key_with_a_line_break_is_refused_without_being_shown(with_model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-sec\nret")
    with pytest.raises(ModelError, match=r"^OPENAI_API_KEY has a line break[^-]*$"):
        with_model().extract("Apple")


def test_a_filter_on_one_row_does_not_stop_the_rest(with_model, server):
    server.script = lambda request: (
        refusal(403, "blocked") if "<input>Nike" in str(request) else completion(GOOD)
    )
    answers = with_model(concurrency=1).extract(["Apple", "Nike", "Google"], raw=True)
    assert [isinstance(answer, kgrag.Failure) for answer in answers] == [False, True, False]
