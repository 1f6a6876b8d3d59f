"""Tells the name of an aspect from that of a price, a link, a description, a stock level or a seller."""

import re
from functools import lru_cache

from kgrag.inventory.rows import field_name

_ANYWHERE = """prices? pricing costs? msrp rrp wholesale margin profit currency discount tax vat urls?
    slug html sku inventory warehouse sellers? suppliers? shipping seo e-?mail
    preis precio prix prezzo bestand"""
# "Image 2" and "Current stock" are no aspects, but "Image stabilization" and "Stock material" are.
_LAST = r"links? src thumbnails? stock (?<!face\s)(?<!touch\s)id alt\stext"
_FIRST = r"meta created updated modified qty store\sname stock\s(level|status|qty|quantity|count|number)"
_WHOLE = r"""((product|item|short|long|full|main|additional)\s)?(descriptions?|desc|images?|photos?|pictures?)
    ((available|total)\s)?quantity(\s(available|sold|on\shand))? on\shand available availability sold
    (internal\s)?(notes?|remarks?|comments?) body status published location store ratings? reviews?
    unnamed: index beschreibung descripción descrizione"""
_NO_ASPECT = re.compile(
    r"\b({})\b|\b({})$|^({})\b|^({})$".format(
        *("|".join(names.split()) for names in (_ANYWHERE, _LAST, _FIRST, _WHOLE))
    )
)
_DECORATION = re.compile(r"\(.*\)|\[.*\]|[\d$€£?]+|\b(?:usd|eur|gbp)\b")


@lru_cache(maxsize=1 << 12)
def is_aspect_name(name: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return not _NO_ASPECT.search(field_name(_DECORATION.sub(" ", field_name(spaced))))
