"""Names for the mentions of one review, which lean on each other."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from fiducia.dishes.families import course, head, is_ingredient, root
from fiducia.dishes.lexicon import kinds, known_dishes
from fiducia.dishes.spelling import spell

_LIST_GAP = re.compile(r"\s*(?:,|/|&|\+|,? ?(?:and|or|n|aur|as well as)\b)\s*(?:the\s+)?", re.IGNORECASE)
# Kinds that come in varieties named by a filling, as in "chicken and mutton biryani".
_NO_FILLING = ("side", "condiment", "rice", "ingredient")
_VARIETIES = frozenset({"veg", "non veg", "aloo", "cheese", "chocolate", "masala", "steak", "sausage", "spinach"})


def name_mentions(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    """One dish name for each span of `text`, which come in order.

    >>> name_mentions("Chicken and mutton biriyani", [(0, 7), (12, 27)])
    ['chicken biryani', 'mutton biryani']
    >>> name_mentions("Fish curry! Loved the curry", [(0, 10), (22, 27)])
    ['fish curry', 'fish curry']
    """
    names = [spell(text[start:end]) for start, end in spans]
    for at in range(len(names) - 2, -1, -1):
        if _LIST_GAP.fullmatch(text, spans[at][1], spans[at + 1][0]):
            names[at] = _share_head(names[at], names[at + 1])
    for at in range(1, len(names)):
        names[at] = _full_name(names[at], names[:at])
    return names


def _share_head(name: str, following: str) -> str:
    kind = head(following)
    if course(following) in _NO_FILLING or not following.endswith(f" {kind}"):
        # A listed kind such as "dum biryani" or "aloo paratha" still ends in a head that can be shared.
        kind = following.rpartition(" ")[2]
        if kind == following or kind not in kinds() or kinds()[kind].course in _NO_FILLING:
            return name
    variety = following.removesuffix(f" {kind}")
    if is_ingredient(name):
        # "Fish and garlic naan" are two dishes; "fish and mutton biryani" are two biryanis.
        shares = any(is_ingredient(word) or word in _VARIETIES for word in variety.split())
    else:
        shares = name in _VARIETIES or (course(name) == "unknown" and name in _openings())
    return spell(f"{name} {kind}") if shares else name


@cache
def _openings() -> frozenset[str]:
    """The ways in which shipped dish names start (`red velvet`, `garlic`): varieties, rather than unlisted dishes."""
    return frozenset(dish.removesuffix(f" {head(dish)}") for dish in known_dishes()) - frozenset(known_dishes())


@lru_cache(maxsize=200_000)
def _shortens(name: str, full: str) -> bool:
    if name == full or (is_ingredient(name) and course(full) == "meal"):
        return False
    words = set(name.split())
    if not words < set(full.split()) or ("non" in full.split() and "non" not in words and "veg" in words):
        return False
    if course(name) == "dessert" and course(full) != "dessert":
        return False
    # "Chicken tikka" is no short form of "chicken tikka masala", nor "rice" of "rice pudding".
    return course(name) in ("unknown", "ingredient") or f" {head(full)}".endswith(f" {head(name)}")


def _full_name(name: str, earlier: Sequence[str]) -> str:
    """A short repeat takes the full name, unless it could stand for several dishes."""
    if name == "pie" and any(root(dish) == "pizza" for dish in earlier):
        name = "pizza"
    if name in earlier:
        return name
    stem = {"french fries": "fries", "chicken wings": "wings"}.get(name, name)
    candidates = {full for full in earlier if _shortens(stem, full)}
    return candidates.pop() if len(candidates) == 1 else name
