import re

import pytest

from fiducia.dishes.aliases import Aliases
from fiducia.dishes.families import course, diet, families
from fiducia.dishes.lexicon import known_dishes
from fiducia.dishes.naming import name_mentions
from fiducia.dishes.search import complete
from fiducia.dishes.spelling import spell


def names(marked):
    text, spans = "", []
    for at, part in enumerate(re.split(r"[][]", marked)):
        if at % 2:
            spans.append((len(text), len(text) + len(part)))
        text += part
    return name_mentions(text, spans)


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("biryani", ["Biriyani", "briyani", "biryanis", "BIRYANI'S", "biryaani", "biiryani"]),
        ("paneer tikka", ["panner tikka", "Paneer-Tikka", "paneer tika", "paneertikka"]),
        ("noodles", ["noodle", "Noodels"]),
        ("haleem", ["Haleem haleem HALEEM"]),
        ("peri peri chicken", ["Peri Peri chicken"]),
        ("creme brulee", ["Crème Brûlée"]),
        ("sandwich", ["sandwiches", "sandwhich"]),
        ("mac and cheese", ["mac & cheese", "mac n cheese", "Macaroni and Cheese"]),
    ],
)
def test_spellings_come_to_one_name(name, typed):
    assert {spell(each) for each in typed} == {name}


@pytest.mark.parametrize(
    "pair",
    [
        ("chicken tikka", "chicken tikka masala"),
        ("pasta", "pista"),
        ("veg thali", "non veg thali"),
        ("beef", "beer"),
        ("margarita", "margherita"),
        ("monster burger", "lobster burger"),
    ],
)
def test_near_names_stay_apart(pair):
    assert spell(pair[0]) != spell(pair[1])
    assert len(set(names("[{}] was fine. [{}] too.".format(*pair)))) == 2
    assert len(set(names("[{1}] was fine. [{0}] too.".format(*pair)))) == 2


def test_a_name_is_its_own_spelling():
    assert [dish for dish in known_dishes() if spell(dish) != dish] == []


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[chicken] and [mutton biryani]", ["chicken biryani", "mutton biryani"]),
        ("[veg], [egg] or [chicken fried rice]", ["veg fried rice", "egg fried rice", "chicken fried rice"]),
        ("[pizza]/[pasta]", ["pizza", "pasta"]),
        ("[fish] and [garlic naan]", ["fish", "garlic naan"]),
        ("[raita] and [mutton biryani]", ["raita", "mutton biryani"]),
        ("[Fish biryani] came. The [biryani] was dry.", ["fish biryani", "fish biryani"]),
        ("[fish biryani]; [veg biryani]. Good [biryani].", ["fish biryani", "veg biryani", "biryani"]),
        ("[crab cake] first. Then [cake].", ["crab cake", "cake"]),
    ],
)
def test_mentions_lean_on_each_other(marked, expected):
    assert names(marked) == expected


@pytest.mark.parametrize(
    ("dish", "family", "covered"),
    [
        ("chicken dum biryani", "biryani", True),
        ("chicken biryani", "chicken", False),
        ("crab cake", "cake", False),
        ("blueberry cheesecake", "cake", True),
        ("paneer butter masala", "paneer", True),
        ("palak paneer", "paneer", True),
        ("chicken tikka masala", "chicken tikka", False),
        ("chicken tikka masala", "masala", False),
        ("penne in white sauce", "pasta", True),
        ("root beer", "beer", False),
    ],
)
def test_families(dish, family, covered):
    assert (family in families(dish)) == covered


def test_course_and_diet_follow_the_whole_name():
    assert [course(dish) for dish in ("garlic naan", "chocolate milkshake", "crab cake")] == [
        "bread",
        "drink",
        "starter",
    ]
    assert [diet(dish) for dish in ("chicken dosa", "paneer shawarma", "dal with bacon", "aloo keema")] == [
        "meat",
        "veg",
        "meat",
        "meat",
    ]


def test_aliases_keep_the_users_spelling_and_apply_once():
    aliases = Aliases({"Mac": "Big Mac", "kebab": "kabab"})
    assert [aliases.rename(dish) for dish in ("mac", "big mac", "seekh kebab")] == ["big mac", "big mac", "seekh kabab"]


def test_completion_forgives_spelling():
    dishes = ["pizza", "masala dosa", "biryani"]
    assert [complete(typed, dishes, 1) for typed in ("dos", "briyani", "PIZ", "zzzz")] == [[1], [2], [0], []]
