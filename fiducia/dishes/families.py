"""What a dish is: its head, its families, its course and whether it holds meat."""

import re
from functools import lru_cache

from fiducia.dishes.lexicon import Kind, kinds

# A name made only of these is no dish, though reviews use it as if it were.
_VAGUE_WORDS = frozenset(
    """masala gravy sauce combo combination platter plate sampler special starter appetizer app veg non meat cheese
    water crust fry roast bowl 65 dessert drink food seafood cocktail mocktail meal butter cream onion slice dish sweet
    buffet side mayo dum hot cold spicy fried grilled baked steamed stuffed crispy fresh homemade plain regular mixed
    thin deep soft red white green ice italian thai chinese mexican indian north south hyderabadi chicago style
    signature classic breakfast lunch dinner house chef garlic pepper draft brew item and the of
    double grill chocolate""".split()
)
# Ways to cook a main ingredient, which stays the star of the dish.
_COOKED = ("curry", "starter", "ingredient")
_MAINS = ("meal", "curry", "starter")
_WRAPPERS = frozenset({"momo", "dumpling", "dim sum", "bao", "spring roll", "egg roll", "puff", "nachos", "samosa"})
_ALWAYS_THE_STAR = ("paneer", "tofu")
_ALWAYS_MEAT = ("keema", "nihari", "paya", "corn dog", "bacon", "ham", "calamari")
_VEG_WORDS = frozenset({"veg", "vegan", "jain", "aloo", "soya", "palak", "dal", "chana", "corn", "eggless", "bhindi"})
_MEAT_WORDS = frozenset({"meat", "pepperoni", "salami", "seafood", "pastor", "asada", "prosciutto", "boti", "anda"})
_TRIMMINGS = re.compile(r" (?:with|in|on|over|topped|served) .*")
_UNLISTED = Kind("unknown", "any", None)


def _kinds_in(name: str) -> list[str]:
    """The listed kinds within a name, from the last to the first, each as long as it can be."""
    words, found = name.split(), []
    while words:
        start = next((at for at in range(len(words)) if " ".join(words[at:]) in kinds()), None)
        if start is not None:
            found.append(" ".join(words[start:]))
        del words[-1 if start is None else start :]
    return found


@lru_cache(maxsize=200_000)
def head(dish: str) -> str:
    """The kind of thing that a dish is.

    >>> [head(dish) for dish in ("chicken biryani family pack", "penne in white sauce", "jumbo crab cake")]
    ['biryani', 'penne', 'crab cake']
    """
    main = _TRIMMINGS.sub("", dish)
    found = _kinds_in(main)
    if not found or main.endswith((" sauce", " dressing", " gravy")):
        return found[0] if found and main.endswith(found[0]) else main.rpartition(" ")[2]
    # In "biryani chicken" and "dosa masala" the last word only says which one.
    if kinds()[found[0]].course == "ingredient" or found[0] == "masala":
        return next((kind for kind in found if kinds()[kind].course in _MAINS and kind != "masala"), found[0])
    return found[0]


def _lineage(kind: str | None) -> list[str]:
    return [kind, *_lineage(kinds().get(kind, _UNLISTED).parent)] if kind else []


def root(dish: str) -> str:
    """The widest family of a dish: `pasta` for `penne arrabbiata`."""
    return _lineage(head(dish))[-1]


@lru_cache(maxsize=200_000)
def families(dish: str) -> tuple[str, ...]:
    """The general names that cover a dish.

    >>> families("chicken biryani"), families("paneer tikka"), families("crab cake")
    (('biryani',), ('tikka', 'paneer'), ('crab',))
    """
    kind = head(dish)
    names = _lineage(kind)
    if kinds().get(kind, _UNLISTED).course == "curry":
        names.append("curry")
    if kinds().get(kind, _UNLISTED).course in _COOKED and kind not in _WRAPPERS:
        stars = (word for word in _TRIMMINGS.sub("", dish).split() if is_ingredient(word))
        names += [name for star in stars for name in _lineage(star)]
    names += [word for word in dish.split() if word in _ALWAYS_THE_STAR]
    return tuple(name for name in dict.fromkeys(names) if name != dish and not is_vague(name))


@lru_cache(maxsize=200_000)
def is_vague(name: str) -> bool:
    """Whether a name is too general to rank or recommend.

    >>> [is_vague(name) for name in ("masala", "non veg platter", "masala dosa", "ice cream")]
    [True, True, False, False]
    """
    if len(name) < 3:
        return name.isascii()
    return _VAGUE_WORDS.issuperset(name.split()) and not any(" " in kind for kind in _kinds_in(name))


def is_ingredient(name: str) -> bool:
    return kinds().get(name, _UNLISTED).course == "ingredient"


def course(dish: str) -> str:
    """One of meal, curry, bread, rice, starter, soup, side, condiment, dessert, drink, ingredient or unknown."""
    return kinds().get(head(dish), _UNLISTED).course


def diet(dish: str) -> str:
    """`meat`, `veg`, or `any` where the name doesn't say.

    >>> [diet(dish) for dish in ("kebab", "veg seekh kebab", "keema naan", "pizza", "non veg thali")]
    ['meat', 'veg', 'meat', 'any', 'meat']
    """
    words = set(dish.split())
    fillings = {kinds()[word].diet for word in words if is_ingredient(word)}
    meaty = words & _MEAT_WORDS or "meat" in fillings or "non veg" in dish
    others = {kinds()[kind].diet for kind in _kinds_in(dish) if kind != head(dish)}
    if meaty or ("meat" in others and "veg" not in words):
        return "meat"
    if "veg" in words or ((words & _VEG_WORDS or "veg" in fillings) and head(dish) not in _ALWAYS_MEAT):
        return "veg"
    return kinds().get(head(dish), _UNLISTED).diet
