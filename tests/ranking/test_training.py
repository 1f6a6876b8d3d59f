import random
import string

from tests.helpers import build, listing


def test_a_listing_does_not_vote_for_itself_or_its_twin(tmp_path):
    """The colour is noise, and only a listing's copy could tell it. In training that must not work."""
    chance, rows = random.Random(0), []
    for _ in range(150):
        title = "Acme " + " ".join("".join(chance.choices(string.ascii_lowercase, k=5)) for _ in range(3))
        rows += [
            listing(title, Brand="Acme", Color=chance.choice(["Red", "Green", "Blue", "Pink", "Gray"]))
        ] * 2
    graph = build(rows, tmp_path)
    answers = graph.extract([row["title"].rpartition(" ")[0] for row in rows[::2]], min_confidence=0.9)
    assert all(answer.aspects == {"Brand": ["Acme"]} for answer in answers)
