from tests.helpers import counted, listing


def labels(aspect, values):
    nodes, *_ = counted([listing("x", **{aspect: value}) for value in values])
    return dict(zip(nodes.labels, nodes.counts.tolist(), strict=True))


def test_the_commonest_spelling_is_the_label():
    assert labels("Storage", ["128GB", "128 GB", "128 GB", "128 gb"]) == {"128 GB": 4}


def test_two_spellings_in_one_listing_count_once():
    assert labels("Brand", [["Apple", "APPLE", "Apple"], "Apple"]) == {"Apple": 2}


def test_placeholders_are_dropped():
    assert labels("MPN", ["Does Not Apply", "N/A", "n.a.", "-", "?", "unknown", "A1"]) == {"A1": 1}


def test_a_list_is_split_when_its_items_turn_up_elsewhere():
    values = ["Lens, Memory Card", "Lens", "Memory Card", "Lens, Strap (Neck, Wrist), Memory Card"]
    assert labels("Bundle", values) == {"Lens": 3, "Memory Card": 3, "Strap (Neck, Wrist)": 1}


def test_a_name_with_a_comma_stays_whole():
    values = ["Korea, Republic of", "Korea, Republic of", "Korea", "Japan"]
    assert labels("Country", values) == {"Korea, Republic of": 2, "Korea": 1, "Japan": 1}
