import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgrag.answers import Failure
from tests.scripted_server import completion


@pytest.fixture
def saying(with_model, server):
    def graph(reply):
        server.script = lambda _: completion(reply)
        return with_model(cache=False)

    return graph


def test_invented_and_contradicting_values_are_dropped_and_listed(saying, shop):
    invented = ["Brand: Samsung", "Battery: 9000 mAh", "Color: Mauve", "Storage: N/A"]
    answer = saying({"aspects": ["BRAND: apple", *invented]}).extract("Apple 6.1 inch A17 pro")
    assert answer.aspects == shop.extract("Apple 6.1 inch A17 pro").aspects
    assert answer.dropped == invented


def test_the_model_can_tip_a_close_call_under_the_graphs_label(saying, close_call):
    title, close = close_call.input, close_call.runners_up[0]
    answer = saying({"aspects": [f"{close.aspect.upper()}: {close.value.lower()}"]}).extract(title)
    assert answer.aspects[close.aspect] == [close.value]
    assert [fact.source for fact in answer.facts if fact.value == close.value] == ["model"]


def test_the_model_can_point_to_words_of_the_title(saying):
    fact = (
        saying({"aspects": ["Network: verizon"]})
        .extract("Apple iPhone 15 128GB Black Unlocked Verizon")
        .facts[-1]
    )
    assert (fact.aspect, fact.value, fact.source, fact.span) == ("Network", "Verizon", "model", (37, 44))


def test_the_model_cannot_make_a_case_an_apple(saying):
    assert (
        saying({"aspects": ["Brand: Apple", "Model: iPhone 15"]}).extract("Case for Apple iPhone 15").facts
        == []
    )


def test_the_model_cannot_turn_any_word_into_an_aspect(saying):
    assert saying({"aspects": ["Brand: banana"]}).extract("banana bread", category="Phones").facts == []
    assert "Color" not in saying({"aspects": ["Color: bargain"]}).extract("Pixel 8 bargain").aspects


def test_raw_gives_the_models_own_answer(saying):
    assert saying({"aspects": ["Brand: Samsung"]}).extract("Apple", raw=True).aspects == {
        "Brand": ["Samsung"]
    }
    assert saying({"title": "Anything"}).title("124300", raw=True).title == "Anything"
    assert saying({"rewrites": ["Gucci"]}).rewrite("Nike sneakers", raw=True).rewrites == ["Gucci"]


def test_a_title_loses_the_models_inventions(saying):
    answer = saying({"title": "Rolex 124300 Diamond Bezel Mint"}).title("124300")
    assert answer.title.startswith("Rolex Oyster Perpetual 124300")
    assert answer.dropped == ["Diamond", "Bezel", "Mint"]


def test_a_rewrite_without_stock_is_dropped(saying):
    answer = saying({"rewrites": ["Gucci sneakers", "puma sneakers"]}).rewrite(
        "Nike sneakers", aspect="Brand"
    )
    assert answer.dropped == ["Gucci sneakers"]
    assert len(answer.rewrites) == 5
    assert all(rewrite.stock for rewrite in answer.details)


names = st.sampled_from(["aspects", "title", "rewrites", "name", "value", "Brand", ""])
any_json = st.recursive(
    st.none() | st.integers() | st.text() | names,
    lambda inner: st.lists(inner) | st.dictionaries(names, inner),
    max_leaves=6,
)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(any_json)
def test_no_reply_can_spoil_the_graphs_answer(saying, reply):
    graph = saying(reply)
    answers = [task(["Nike Dunk Low"])[0] for task in (graph.extract, graph.title, graph.rewrite)]
    assert not any(isinstance(answer, Failure) for answer in answers)
    assert answers[0].aspects["Brand"] == ["Nike"]
