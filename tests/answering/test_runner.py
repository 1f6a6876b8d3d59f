import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgrag
from kgrag.answering import helpers, runner
from kgrag.demo.inventory import synthetic_listings
from kgrag.errors import InputError

TASKS = ("extract", "title", "rewrite", "context")


def test_answers_keep_their_order_and_a_failure_stops_nothing(shop):
    rows = [
        "Rolex",
        {"title": "Nike", "category": "Hats"},
        "",
        None,
        {"Title": "Apple"},
        "x" * 3000,
        {"title": "a", "known": 3},
        "Puma",
    ]
    answers = shop.extract(rows)
    assert [getattr(answer, "category", None) for answer in answers] == [
        "Watches",
        None,
        None,
        None,
        "Phones",
        None,
        None,
        "Sneakers",
    ]
    causes = ['no category "Hats"', "no title", "NoneType", "2,000 characters", "names and values"]
    errors = [answer.error for answer in answers if isinstance(answer, kgrag.Failure)]
    assert all(cause in error for cause, error in zip(causes, errors, strict=True))


def test_no_other_field_of_a_row_affects_the_answer(shop):
    assert shop.extract({"title": "Apple", "aspects": {"Color": ["Pink"]}, "query": "Nike"}) == shop.extract(
        "Apple"
    )
    assert shop.title({"query": "124300", "title": "Rolex 124300 Pink"}) == shop.title("124300")


def test_a_category_may_be_named_in_the_singular(shop):
    assert shop.context("black", category="watch").category == "Watches"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"category": "Phnes"}, "Did you mean Phones"),
        ({"min_confidence": 90}, "from 0 to 1"),
        ({"catgory": "x"}, "Did you mean category"),
    ],
)
def test_a_mistake_that_would_fail_every_input_is_raised_once(shop, options, message):
    with pytest.raises(InputError, match=message):
        shop.extract(["Apple", "Google"], **options)


words = st.sampled_from(
    ["Apple", "for", "6.1", '"', "Nike", "+", "with", "124300", "in", "GB", "sneakers", "-", "9"]
)


@given(
    st.lists(words | st.text(max_size=6), max_size=8).map(" ".join),
    st.sampled_from([None, "Phones", "Sneakers"]),
)
def test_any_text_gets_json_and_never_a_crash(shop, text, category):
    for task in TASKS:
        (answer,) = shop.stream(task, [text], category=category)
        assert json.loads(json.dumps(answer.to_dict(), allow_nan=False)).keys() & {"input", "error"}


def test_threads_can_share_a_graph(shop):
    graph, texts = kgrag.open(shop.path), ["Apple 6.1 inch", "Nike suede", "Rolex 41mm"] * 4
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda text: [getattr(graph, task)(text) for task in TASKS], texts))
    assert answers == [[getattr(shop, task)(text) for task in TASKS] for text in texts]


def test_helper_processes_give_the_same_answers_in_the_same_order(shop, monkeypatch):
    rows = [row["title"] if at % 50 else {} for at, row in enumerate(synthetic_listings(100, seed=9))]
    expected, outcomes = kgrag.open(shop).extract(rows), []
    monkeypatch.setattr(helpers, "cores", lambda: 2)
    monkeypatch.setattr(helpers, "ALONE_FOR", 0)
    monkeypatch.setattr(runner, "CHUNK", 20)
    submit = helpers.Helpers._submit

    def waited_for(*arguments):
        outcomes.append((future := submit(*arguments)).result())
        return future

    monkeypatch.setattr(helpers.Helpers, "_submit", waited_for)
    assert kgrag.open(shop).extract(rows) == expected
    assert len(outcomes) > 5
