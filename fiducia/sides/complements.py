"""Which dishes can be a side for which, whatever the counts say."""

from functools import lru_cache

from fiducia.dishes.families import course, diet, families, is_vague, root

_WITH_A_MAIN = {"condiment": 1.0, "side": 1.0, "starter": 0.7, "soup": 0.6, "dessert": 0.45, "drink": 0.45}
_WITH_A_STAPLE = {"curry": 1.0, "ingredient": 0.6, "condiment": 0.8, "starter": 0.6, "side": 0.4, "drink": 0.3}
# For a dish of each course, how well a dish of each other course sits beside it.
_FIT = {
    "meal": _WITH_A_MAIN,
    "curry": {**_WITH_A_MAIN, "bread": 1.6, "rice": 1.4},
    "ingredient": {**_WITH_A_MAIN, "bread": 1.0, "rice": 1.0},
    "unknown": {**_WITH_A_MAIN, "bread": 1.0, "rice": 1.0, "unknown": 0.3},
    "bread": {**_WITH_A_STAPLE, "rice": 0.4},
    "rice": {**_WITH_A_STAPLE, "bread": 0.4},
    "starter": {"condiment": 1.0, "side": 0.8, "bread": 0.6, "rice": 0.4, "soup": 0.7, "drink": 0.6, "meal": 0.35},
    "soup": {"side": 1.0, "starter": 1.0, "meal": 0.7, "drink": 0.4},
    "side": {"meal": 1.0, "curry": 0.6, "starter": 0.6, "condiment": 0.8, "drink": 0.5, "rice": 0.4, "bread": 0.4},
    "condiment": {"meal": 1.0, "starter": 0.8, "side": 0.8, "bread": 0.8, "rice": 0.6, "curry": 0.5},
    "dessert": {"drink": 1.0},
    "drink": {"starter": 1.0, "dessert": 1.0, "side": 0.8, "meal": 0.6},
}
# Beside a pizza, these name its toppings or the pizza itself.
_PIZZA_TALK = frozenset({"pie", "sausage", "italian sausage", "bacon", "ham", "spinach", "broccoli", "corn", "bread"})
# The only meals that sit beside a starter. Any other merely came after it.
_STAPLES = frozenset({"biryani", "pulao", "fried rice", "noodles", "ramen", "thukpa"})
_SERVED_ALONGSIDE = frozenset({"ice cream", "rabri", "custard", "kulfi"})


@lru_cache(maxsize=200_000)
def _traits(dish: str) -> tuple[str, str, str]:
    return course(dish), diet(dish), root(dish)


def fit_as_side(dish: str, side: str) -> float:
    """0 where `side` is no side for `dish`, and about 1 where it is the natural sort of one.

    >>> [fit_as_side("veg biryani", side) for side in ("raita", "mutton biryani", "chicken 65", "kebab")]
    [1.0, 0.0, 0.0, 0.0]
    """
    dish_course, dish_diet, dish_root = _traits(dish)
    side_course, side_diet, side_root = _traits(side)
    if is_vague(side) or side_root == dish_root or dish in families(side) or side in families(dish):
        return 0.0
    # A name that doesn't say, such as "momo", may be meat.
    if dish_diet == "veg" and side_diet != "veg":
        return 0.0
    if dish_root == "pizza" and side in _PIZZA_TALK:
        return 0.0
    if (dish_course, side_course) == ("starter", "meal") and side_root not in _STAPLES:
        return 0.0
    # Reviews of buffets name the chaat counter with everything.
    if side_root == "chaat" and dish_course != "drink":
        return 0.0
    if dish_course == side_course == "dessert":
        return 0.8 if {dish_root, side_root} & _SERVED_ALONGSIDE else 0.0
    return _FIT[dish_course].get(side_course, 0.0)
