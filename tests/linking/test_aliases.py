import random

from kgrag.linking.learning import learn_lexicon
from kgrag.ontology.word_lists import word_lists
from tests.helpers import counted, listing

COLORS = {"Azul": "Blue", "Negro": "Black", "Rojo": "Red"}
MATERIALS = {"Edelstahl": "Steel", "Titan": "Titanium"}
LINES = {"Coolpix": "Nikon", "Lumix": "Panasonic"}


def test_another_word_for_a_value_is_learnt_and_a_product_line_is_not():
    chance, rows = random.Random(0), []
    for number in range(120):
        (color, material, line) = (chance.choice(list(own)) for own in (COLORS, MATERIALS, LINES))
        title = f"{LINES[line]} {line} X{number} {color} {material} Oferta"
        aspects = {
            "Color": COLORS[color],
            "Material": MATERIALS[material],
            "Brand": LINES[line],
            "Type": f"Kind {line[0]}",
        }
        rows.append(listing(title, **aspects))
    nodes, _, _, sample = counted(rows)
    lexicon, _ = learn_lexicon(nodes, sample, word_lists())
    senses = zip(lexicon.sense_forms[lexicon.is_alias], lexicon.senses.indices[lexicon.is_alias], strict=True)
    learnt = {lexicon.forms[form]: nodes.labels[node] for form, node in senses}
    assert learnt == {alias.lower(): value for alias, value in (COLORS | MATERIALS).items()}
