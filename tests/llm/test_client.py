from tests.scripted_server import completion

TITLES = [f"Apple {number}" for number in range(5)]


def test_a_capped_run_resumes_without_paying_twice(with_model, server):
    first = with_model(max_calls=3)
    notes = [answer.note for answer in first.extract(TITLES)]
    assert notes[:3] == [None] * 3
    assert all(note.startswith("This is the graph's answer. The cap of 3") for note in notes[3:])
    assert "cap of 3" in first.extract(TITLES, raw=True)[-1].error
    second = with_model(max_calls=3)
    assert [answer.note for answer in second.extract(TITLES)] == [None] * 5
    assert len(server.requests) == 5
    usage = second.usage
    assert (usage.calls, usage.cached, usage.prompt_tokens, usage.reply_tokens) == (2, 3, 200, 20)


def test_a_repeated_input_is_asked_once(with_model, server):
    assert len(with_model(cache=False).extract(["Apple"] * 4)) == 4
    assert len(server.requests) == 1


def test_an_unreadable_reply_leaves_the_graphs_answer_and_is_not_paid_for_twice(with_model, server, shop):
    server.script = lambda _: completion("no JSON here")
    for _ in range(2):
        answer = with_model().extract("Apple")
        assert (answer.aspects, "graph's answer" in answer.note) == (shop.extract("Apple").aspects, True)
    assert len(server.requests) == 1


def test_no_call_is_made_whose_reply_could_change_nothing(with_model, server, close_call):
    sure = "Rolex Submariner 124060 Black Dial 41mm Stainless Steel"
    with_model().extract([sure, close_call.input], only_unsure=True)
    with_model().extract("zzzz qqqq")
    assert len(server.prompts) == 1
    assert f"<input>{close_call.input}</input>" in server.prompts[0]
