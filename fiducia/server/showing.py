"""Turning rows into the words, links and pictures of the page."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any
from urllib.parse import urlencode

from fiducia.dishes.families import course, head, root
from fiducia.model.dish_index import Row
from fiducia.model.trends import Period

_KINDS = {
    "🍛": "biryani, pulao, thali, mandi",
    "🍲": "haleem, misal pav",
    "🧆": "vada, falafel, pakora, manchurian",
    "🍕": "pizza",
    "🍝": "pasta",
    "🍔": "burger",
    "🥪": "sandwich",
    "🌮": "taco",
    "🌯": "burrito, shawarma, wrap, roll",
    "🍜": "noodles, ramen, pho, thukpa",
    "🥟": "momo, dumpling, dim sum, samosa",
    "🍣": "sushi",
    "🍢": "kebab, tikka",
    "🍟": "french fries",
    "🥗": "salad",
    "🍚": "fried rice, idli",
    "🫓": "dosa, paratha, puri",
    "🥖": "bread, garlic bread",
    "🥞": "pancake",
    "🍰": "cake, cheesecake, tiramisu, pastry",
    "🍫": "brownie, chocolate",
    "🍩": "donut",
    "🍨": "ice cream",
    "☕": "coffee, tea, chai",
    "🍺": "beer",
    "🍷": "wine",
    "🍗": "chicken, chicken wings, chicken 65, tandoori chicken",
    "🥩": "steak",
    "🐟": "fish",
    "🍤": "prawns, shrimp",
}
_PICTURES = {kind: picture for picture, kinds in _KINDS.items() for kind in kinds.split(", ")}
_COURSES = {"curry": "🥘", "bread": "🫓", "rice": "🍚", "soup": "🍲", "dessert": "🍮", "drink": "🥤", "condiment": "🥣"}


def link(path: str, *parameters: Mapping[str, Any], **more: Any) -> str:
    """A URL on this site. A later parameter replaces an earlier one, and None removes it.

    >>> link("/where", {"dish": "dal", "n": 20}, dish="mac & cheese", n=None, city=["Pune"])
    '/where?dish=mac+%26+cheese&city=Pune'
    """
    merged = {name: value for given in (*parameters, more) for name, value in given.items()}
    query = urlencode({name: value for name, value in merged.items() if value is not None}, doseq=True)
    return f"{path}?{query}" if query else path


def picture(dish: str) -> str:
    """An emoji for a dish.

    >>> [picture(dish) for dish in ("margherita pizza", "chicken curry", "zzz")]
    ['🍕', '🥘', '🍽️']
    """
    by_kind = (_PICTURES[name] for name in (dish, head(dish), root(dish)) if name in _PICTURES)
    return next(by_kind, None) or _COURSES.get(course(dish), "🍽️")


def votes(row: Row) -> int:
    return row["praise"] + row["mixed"] + row["complaints"]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def period_name(period: Period) -> tuple[str, str]:
    """Two short lines, such as Jan–Mar and 2025."""
    first, last = period.first, period.last
    if first.month == 1 and last.month == 12:
        return str(first.year), "" if first.year == last.year else f"to {last.year}"
    return "–".join(dict.fromkeys(month.strftime("%b") for month in (first, last))), str(first.year)


FILTERS: dict[str, Callable[..., Any]] = {
    "picture": picture,
    "votes": votes,
    "counted": counted,
    "period_name": period_name,
    "out_of_ten": lambda score: f"{5 * (score + 1):.1f}",
    "amount": lambda number: f"{number:,.2f}".removesuffix(".00"),
    "month": lambda day: date.fromisoformat(day).strftime("%b %Y"),
    "percent": lambda share: f"{share:.0%}",
}
