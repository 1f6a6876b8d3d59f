from kgrag.demo.inventory import synthetic_listings


def test_the_inventory_is_seeded_and_labelled_as_synthetic():
    listings = list(synthetic_listings())
    assert listings == list(synthetic_listings()) != list(synthetic_listings(seed=1))
    assert len({row["id"] for row in listings if row["id"].startswith("synthetic-")}) == 2700
