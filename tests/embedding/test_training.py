import sys

import numpy as np
import pytest

import kgrag
from kgrag.building.workers import local_crew, results
from kgrag.demo.inventory import synthetic_listings
from kgrag.embedding.training import embed
from tests.helpers import counted


@pytest.fixture(scope="module")
def phones():
    return counted([row for row in synthetic_listings(300) if row["category"] == "Phones"])[:2]


def test_pyrdf2vec_and_gensim_give_the_same_seeded_vectors(phones):
    with local_crew(kgrag.Observer()) as crew:
        calls = [(*phones, *own, 20_000) for own in [(0, "pyRDF2Vec"), (0, "gensim"), (1, "gensim")]]
        through, direct, reseeded = results(crew.start("Embedding", embed, calls))
    assert np.array_equal(through.entities, direct.entities)
    assert np.array_equal(through.relations, direct.relations)
    assert not np.array_equal(direct.entities, reseeded.entities)
    assert np.allclose(np.linalg.norm(direct.relations, axis=1), 1)


def test_a_model_is_nearest_to_those_of_its_own_maker(shop):
    for model, maker in [("iPhone 14", "iPhone"), ("Galaxy S23", "Galaxy"), ("Pixel 8", "Pixel")]:
        assert shop.context(model, similar=1).similar[0].value.startswith(maker)


def test_a_build_embeds_through_pyrdf2vec_without_importing_it_here(shop):
    assert shop.info().embedder == "pyRDF2Vec"
    assert "pyrdf2vec" not in sys.modules
