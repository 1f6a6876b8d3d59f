import pytest

import kgrag
from kgrag.ontology.iris import name_key
from tests.helpers import build, listing

BOILERPLATE = (
    "New: A brand-new, unused, unopened and undamaged item in its original packaging, see the listing"
)
CHATTER = "thank you for looking and please do ask us if you have any questions about this item\n<x> a <y> ."


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    def camera(brand, model, **more):
        return listing(f"{brand} {model}", "Cameras", Brand=brand, Model=model, **more)

    rows = [
        *[camera("Fujifilm", "X100", Maximum_resolution="16 MP", Condition=BOILERPLATE, Storage="8 GB")] * 9,
        *[
            camera(
                "Fuji", "X100", Max_resolution="16 MP", Min_resolution="16 MP", Condition="New", Storage="8"
            )
        ]
        * 3,
        *[listing("Fuji X100", "Cameras", Brand="Fujifilm")] * 2,
        *[camera("Canon", "G12", Optical_zoom="5x", Digital_zoom="5x", Notes=CHATTER)] * 10,
        *[camera("Cannon", "Canon G12"), camera("Canon", "G11")],
    ]
    return build(rows, tmp_path_factory.mktemp("messy"))


def test_the_sellers_mistakes_are_suggested_and_nothing_else(messy):
    assert {own.turtle for own in kgrag.suggest_ontology(messy).suggestions if "notes" not in own.turtle} == {
        f"<cameras/condition/{name_key(BOILERPLATE)}> owl:sameAs <cameras/condition/new> .",
        "<cameras/maxresolution> owl:sameAs <cameras/maximumresolution> .",
        "<cameras/brand/fuji> owl:sameAs <cameras/brand/fujifilm> .",
        "<cameras/brand/cannon> owl:sameAs <cameras/brand/canon> .",
        '<cameras/storage> kg:unit "GB" .',
    }


def test_the_suggestions_can_be_previewed_as_they_are(messy, tmp_path):
    (tmp_path / "all.ttl").write_text(kgrag.suggest_ontology(messy).turtle, encoding="utf-8")
    preview = kgrag.diff_ontology(messy, tmp_path / "all.ttl")
    changes = [(own.change, own.before, own.after, own.listings) for own in preview.changes]
    assert ("merged", "Cameras / Brand / Fuji", "Cameras / Brand / Fujifilm", (3, 14)) in changes
    assert "vanished" in [own.change for own in preview.changes if "Notes" in own.before]
    assert any("Brand: Fuji" in own.before and "Brand: Fujifilm" in own.after for own in preview.answers)
    assert (preview.nodes[1] < preview.nodes[0], len(kgrag.versions(messy))) == (True, 1)
