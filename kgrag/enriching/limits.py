"""What an addition must keep to, whether the graph proposed it or a person corrected it."""

from collections.abc import Iterator

from kgrag.enriching.proposals import Addition
from kgrag.enriching.sheets import looks_like_formula
from kgrag.graph.model import Nodes
from kgrag.inventory.layouts.layout import CATEGORY
from kgrag.inventory.listings import Listing
from kgrag.ontology.word_lists import word_lists
from kgrag.settings import MAX_TITLE_LENGTH
from kgrag.text.keys import key

PROFILES = ("ebay",)
EBAY_SPECIFICS = 45
EBAY_TEXT = 65


def objections(
    listing: Listing,
    additions: list[Addition],
    nodes: Nodes | None,
    profile: str | None,
    encoding: str | None,
) -> Iterator[str | None]:
    """For each addition in turn, why it cannot be made, if it cannot."""
    given, added = set(map(key, listing.aspects)), set[str]()
    for addition in additions:
        name, cause = key(addition.aspect), None
        aspect = None if nodes is None else nodes.find_aspect(addition.aspect)
        takes_one = nodes is None or aspect is None or nodes.single_valued[aspect]
        if name in given and addition.aspect != CATEGORY:
            cause = "the listing gives that aspect already"
        elif looks_like_formula(addition.value) or looks_like_formula(addition.aspect):
            cause = "a spreadsheet would run it as a formula"
        elif (
            encoding
            and (text := addition.aspect + addition.value).encode(encoding, "ignore").decode(encoding) != text
        ):
            cause = f"{encoding} lacks one of its letters"
        elif name in added and (name in word_lists().identity_aspects or addition.aspect == CATEGORY):
            cause = "a product has just one"
        elif profile == "ebay":
            if len(given | added | {name}) > EBAY_SPECIFICS:
                cause = f"eBay takes {EBAY_SPECIFICS} item specifics at most"
            elif max(len(addition.aspect), len(addition.value)) > EBAY_TEXT or "|" in addition.value:
                cause = f"eBay takes {EBAY_TEXT} characters at most, and no |"
            elif name in added and takes_one:
                cause = "the aspect takes one value"
        added.update([] if cause else [name])
        yield cause


def complaints(listing: Listing, profile: str | None) -> Iterator[str]:
    """What the platform will refuse in the seller's own cells, which are never changed."""
    if profile == "ebay" and len(listing.title) > MAX_TITLE_LENGTH:
        yield f"has a title of {len(listing.title)} characters, and eBay takes {MAX_TITLE_LENGTH}"
    if profile == "ebay" and len(listing.aspects) > EBAY_SPECIFICS:
        yield f"has {len(listing.aspects)} item specifics, and eBay takes {EBAY_SPECIFICS}"
