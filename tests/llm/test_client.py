from kgrag.answers import Failure
from tests.scripted_server import completion

TITLES = [f"Apple {number}" for number in range(5)]


def test_a_capped_run_resumes_without_paying_twice(with_model, server):
    first = with_model(max_calls=3)
    assert [isinstance(answer, Failure) for answer in first.extract(TITLES)] == [False] * 3 + [True] * 2
    assert "cap of 3" in first.extract(TITLES)[-1].error
    second = with_model(max_calls=3)
    assert not any(isinstance(answer, Failure) for answer in second.extract(TITLES))
    assert len(server.requests) == 5
    usage = second.usage
    assert (usage.calls, usage.cached, usage.prompt_tokens, usage.reply_tokens) == (2, 3, 200, 20)


def test_a_repeated_input_is_asked_once(with_model, server):
    assert len(with_model(cache=False).extract(["Apple"] * 4)) == 4
    assert len(server.requests) == 1


def test_an_unusable_reply_is_not_kept(with_model, server):
    server.script = lambda _: completion("no JSON here")
    assert "graph's answer" in with_model().extract("Apple").note
    server.script = lambda _: completion({"aspects": []})
    assert with_model().extract("Apple").note is None


def test_only_unsure_spares_the_calls_that_could_change_little(with_model, server):
    with_model().extract(
        ["Rolex Submariner 124060 Black Dial 41mm Stainless Steel", "Apple iPhone"], only_unsure=True
    )
    assert len(server.prompts) == 1
    assert "<input>Apple iPhone</input>" in server.prompts[0]
