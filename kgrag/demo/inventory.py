"""Makes up seller-style listings from facts about real products. Every listing is synthetic."""

import json
import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LISTINGS_A_CATEGORY = 900
_CONDITIONS = {"New": ["New", "Brand New"], "Used": ["Used", "Excellent Condition", "with Box"]}
_INCH_NOTATIONS = (" in", " in", '"', " inch", "-inch")


def synthetic_listings(each: int = LISTINGS_A_CATEGORY, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Listings of phones, watches and sneakers, with the gaps and the spellings of real ones."""
    chance = random.Random(seed)
    for name, facts in tomllib.loads(
        Path(__file__).with_name("products.toml").read_text(encoding="utf-8")
    ).items():
        products = chance.choices(facts["rows"], [row[-1] for row in facts["rows"]], k=each)
        for number, product in enumerate(products):
            options = zip(facts["columns"], product[:-1], strict=False)
            values = {
                aspect: chance.choice(value) if isinstance(value, list) else value
                for aspect, value in options
            }
            title = chance.choice(facts["titles"]).format_map(
                {a: _in_title(v, chance) for a, v in values.items()}
            )
            values["Condition"] = chance.choice(list(_CONDITIONS))
            if chance.random() < 0.25:
                title += " " + chance.choice(_CONDITIONS[values["Condition"]])
            aspects = {
                a: [_in_form(v, chance)]
                for a, v in values.items()
                if a in ("Brand", "Model") or chance.random() < 0.85
            }
            yield {
                "id": f"synthetic-{name}-{number}",
                "category": name.title(),
                "title": title,
                "aspects": aspects,
            }


def write_inventory(path: Path, each: int = LISTINGS_A_CATEGORY) -> Path:
    path.write_text(
        "".join(json.dumps(listing) + "\n" for listing in synthetic_listings(each)), encoding="utf-8"
    )
    return path


def _in_title(value: str, chance: random.Random) -> str:
    if value.endswith(" in"):
        return value.removesuffix(" in") + chance.choice(_INCH_NOTATIONS)
    return re.sub(r" (GB|TB|mm)$", r"\1", value) if chance.random() < 0.85 else value


def _in_form(value: str, chance: random.Random) -> str:
    """A value as a seller types it into the listing form."""
    return chance.choices([value, _in_title(value, chance), value.upper(), "Does not apply"], [80, 12, 6, 2])[
        0
    ]
