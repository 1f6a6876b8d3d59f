"""A small shop whose listings never show a new value must still not overrule one."""

import random

import pytest

from tests.helpers import build, listing

TOOLS = [
    ("Makita", "DHP482", "18V", "Combi Drill", "Teal", "20 cm"),
    ("Makita", "DTD153", "18V", "Impact Driver", "Teal", "15 cm"),
    ("Bosch", "GWS750", "240V", "Angle Grinder", "Blue", "30 cm"),
    ("Bosch", "GSR120", "12V", "Combi Drill", "Blue", "20 cm"),
    ("B&M", "DCS391", "18V", "Circular Saw", "Yellow", "40 cm"),
]


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    chance, rows = random.Random(0), []
    for number in range(150):
        brand, model, volts, kind, color, length = chance.choice(TOOLS)
        size = chance.choice("SML")
        extra = chance.choice(["", color, length, f"Size {size}"])
        aspects = {"Voltage": volts, "Type": kind, "Color": color, "Length": length, "Size": size}
        rows.append(
            listing(
                f"{brand} {model} {volts} {kind} {extra} #{number}",
                "Tools",
                Brand=brand,
                Model=model,
                **aspects,
            )
        )
    rows[0]["title"] += " - chipped handle, set of 2"
    return build(rows, tmp_path_factory.mktemp("tools"))


@pytest.mark.parametrize(
    ("title", "aspect", "value"),
    [
        ("Bosch GWS750 110V Angle Grinder", "Voltage", "110V"),
        ("Makita DTD153 Impact Driver Pink", "Color", "Pink"),
        ("Makita DHP484 18V Combi Drill", "Model", "DHP484"),
        ("Bosch GWS750 Angle Grinder 1.2m", "Length", "1.2m"),
        ("B&M Circular Saw Size XXL", "Size", "XXL"),
    ],
)
def test_a_new_value_is_not_overruled(tools, title, aspect, value):
    assert [fact.value for fact in tools.extract(title).facts if fact.aspect == aspect] == [value]


@pytest.mark.parametrize(
    "row",
    ["Makita Angle Grinder", "Hilti Angle Grinder", {"title": "Angle Grinder", "known": {"Brand": "Hilti"}}],
)
def test_a_brand_never_gets_another_brands_model(tools, row):
    assert "GWS750" not in [fact.value for fact in tools.extract(row).facts]


def test_a_known_aspect_may_be_spelled_another_way(tools):
    assert tools.extract("Bosch GWS750", known={"Colour": "Red"}).aspects["Color"] == ["Red"]


@pytest.mark.parametrize(
    ("query", "absent"),
    [
        ("hilti angle grinder", "Bosch GWS750"),
        ("makita dhp484", "DHP482 DTD153"),
        ("GWS750 110V", "240V"),
        ("DTD153 pink", "Teal"),
    ],
)
def test_a_title_makes_room_for_a_new_value(tools, query, absent):
    answer = tools.title(query, count=5)
    assert answer.title
    assert not set(absent.split()) & {
        word for draft in [answer, *answer.others] for word in draft.title.split()
    }


def test_a_title_takes_no_sellers_remark(tools):
    words = tools.title("chipped").title.split()
    assert len(words) > 3
    assert not {"handle,", "set", "2"} & set(words)


def test_a_rewrite_replaces_the_new_value_and_keeps_other_words(tools):
    assert tools.rewrite("pink impact driver").rewrites == ["Teal impact driver"]
    assert tools.rewrite("heavy duty ryobi angle grinder").rewrites == ["heavy duty Bosch angle grinder"]
    assert set(tools.rewrite("makita dhp484").rewrites) == {"makita DHP482", "makita DTD153"}
