"""Write the sample's made-up orders: `python pipelines/make_sample_orders.py`.

Each user has a city, a taste and a few favourites. A reviewer's follow from their reviews, so the two files agree.
"""

import csv
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path

from fiducia import sample

SEED = 7
USERS = 300
FIRST_DAY, LAST_DAY = date(2025, 1, 1), date(2026, 12, 31)
CITY_SHARES = {"Hyderabad": 0.78, "Pune": 0.22}

TASTES = {
    "biryani": "seventh-minar nawabs-lost-ladle dum-tonga-ameerpet musi-lantern deg-on-the-tekdi",
    "late night": "owl-and-handi dum-tonga-kondapur slice-rickshaw paper-heron-wok yak-and-kettle steam-sparrow",
    "tiffin": "ammammas-griddle late-train-tiffins tamarind-telegram mutha-morning-canteen",
    "punjabi": "patiala-postbox tandoor-tractor tamarind-telegram nawabs-lost-ladle deg-on-the-tekdi",
    "cafe": "crooked-basil ninth-boulder yak-and-kettle slice-rickshaw monsoon-bicycle inkpot-and-crumb",
}

# Each meal is a main dish, then what may come with it. A restaurant's best seller is first.
CHICKEN_BIRYANI = "Chicken Biryani, Raita, Mirchi Ka Salan, Double Ka Meetha"
MUTTON_BIRYANI = "Mutton Biryani, Mirchi Ka Salan, Seekh Kebab, Raita"
BUTTER_CHICKEN = "Butter Chicken, Garlic Naan, Lassi"
DOSA = "Masala Dosa, Filter Coffee"
PIZZAS = ["Margherita Pizza, Garlic Bread, Brownie", "Pepperoni Pizza, Garlic Bread"]
MOMOS = ["Chicken Momos, Thukpa", "Veg Momos, Thukpa", "Fried Rice, Chilli Chicken"]
DUM_TONGA = ["Chicken Biryani, Raita, Chicken 65", "Mutton Biryani, Mirchi Ka Salan"]
MEALS = {
    "seventh-minar": [CHICKEN_BIRYANI, MUTTON_BIRYANI, "Haleem, Double Ka Meetha"],
    "nawabs-lost-ladle": [MUTTON_BIRYANI, "Haleem, Qubani Ka Meetha", CHICKEN_BIRYANI],
    "dum-tonga-ameerpet": DUM_TONGA,
    "dum-tonga-kondapur": DUM_TONGA,
    "musi-lantern": [CHICKEN_BIRYANI, MUTTON_BIRYANI],
    "owl-and-handi": ["Shawarma, Irani Chai", "Chicken Biryani, Chicken 65"],
    "tamarind-telegram": ["Veg Biryani, Raita, Paneer Tikka", "Paneer Butter Masala, Butter Naan, Gulab Jamun", DOSA],
    "ammammas-griddle": [DOSA, "Idli, Filter Coffee, Vada", "Pesarattu, Filter Coffee"],
    "late-train-tiffins": ["Idli, Vada", "Poori, Vada", DOSA],
    "patiala-postbox": [BUTTER_CHICKEN, "Dal Makhani, Jeera Rice, Garlic Naan", "Paneer Butter Masala, Butter Naan"],
    "tandoor-tractor": ["Paneer Tikka, Lassi", "Tandoori Chicken, Butter Naan", "Palak Paneer, Butter Naan"],
    "crooked-basil": [*PIZZAS, "White Sauce Pasta, Tiramisu"],
    "slice-rickshaw": [*PIZZAS, "French Fries, Brownie, Cold Coffee"],
    "yak-and-kettle": MOMOS,
    "paper-heron-wok": ["Hakka Noodles, Chilli Chicken", "Fried Rice, Gobi Manchurian", "Chicken Momos"],
    "ninth-boulder": ["Cappuccino, Brownie", "Cold Coffee, Cheesecake", "Club Sandwich, Cappuccino"],
    "mutha-morning-canteen": ["Misal Pav, Masala Chai", DOSA, "Vada Pav, Masala Chai"],
    "deg-on-the-tekdi": [CHICKEN_BIRYANI, BUTTER_CHICKEN, MUTTON_BIRYANI],
    "monsoon-bicycle": [*PIZZAS, "White Sauce Pasta, Garlic Bread"],
    "steam-sparrow": MOMOS,
    "inkpot-and-crumb": ["Cold Coffee, Club Sandwich", "Cappuccino, Cheesecake"],
}

MEALTIMES = [12, 13, 13, 14, 19, 20, 20, 21]
HOURS = {
    "ammammas-griddle": [7, 8, 9, 10],
    "late-train-tiffins": [6, 7, 8, 9],
    "mutha-morning-canteen": [8, 9, 10, 11],
    "ninth-boulder": [11, 15, 16, 17],
    "inkpot-and-crumb": [11, 15, 16, 17],
    "owl-and-handi": [22, 23, 0, 1, 2],
}


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def demand(restaurant: str, day: date) -> float:
    """How busy a restaurant is on a day, where 1 is steady trade."""
    match restaurant:
        case "yak-and-kettle":  # opens late and rises
            return max(0, (day - date(2026, 2, 1)).days / 80)
        case "slice-rickshaw":  # dries up
            return max(0, (date(2026, 9, 1) - day).days / 400)
        case "musi-lantern":  # closes
            return float(day < date(2025, 11, 1))
        case _:
            return 1


def appetites(rng: random.Random, nearby: list[str], stars: dict[str, int]) -> dict[str, float]:
    """How much one user likes each restaurant in their city, given the stars that they gave."""
    tastes = [places.split() for places in TASTES.values()]
    taste = max(tastes, key=lambda places: len(stars.keys() & places) + rng.random())
    weights = {place: rng.uniform(0.5, 1.5) * (8 if place in taste else 0.6) for place in nearby}
    weights[rng.choices(nearby, list(weights.values()))[0]] *= 3
    for place, given in stars.items():
        weights[place] *= (given / 3) ** 2
    return weights


def basket(rng: random.Random, restaurant: str) -> str:
    meals = MEALS[restaurant]
    main, *sides = rng.choices(meals, [0.5**rank for rank in range(len(meals))])[0].split(", ")
    dishes = [main, *(side for rank, side in enumerate(sides) if rng.random() < 0.65 / (rank + 1))]
    return ", ".join(f"{rng.choices([1, 2, 3], [14, 5, 1])[0]} x {dish}" for dish in dishes)


def orders_of(rng: random.Random, weights: dict[str, float]) -> Iterator[tuple[datetime, str, str]]:
    """One user's orders, as (time, restaurant, items). Most users order now and then, and a few very often."""
    days = (LAST_DAY - FIRST_DAY).days + 1
    joined = rng.choice([0, 0, rng.randrange(days - 90)])
    for _ in range(min(60, 1 + int(rng.lognormvariate(2.2, 0.7)))):
        day = FIRST_DAY + timedelta(days=rng.randrange(joined, days))
        today = [weight * demand(place, day) for place, weight in weights.items()]
        restaurant = rng.choices(list(weights), today)[0]
        moment = time(rng.choice(HOURS.get(restaurant, MEALTIMES)), rng.randrange(60))
        yield datetime.combine(day, moment), restaurant, basket(rng, restaurant)


def main() -> None:
    rng = random.Random(SEED)
    cities = {row["restaurant_id"]: row["city"] for row in read_rows(sample.RESTAURANTS)}
    stars: dict[str, dict[str, int]] = defaultdict(dict)
    for review in read_rows(sample.REVIEWS):
        stars[review["user_id"]][review["restaurant_id"]] = int(review["stars"])

    orders = []
    for number in range(1, USERS + 1):
        user = f"u{number:03}"
        city = (
            cities[min(stars[user])] if stars[user] else rng.choices(list(CITY_SHARES), list(CITY_SHARES.values()))[0]
        )
        weights = appetites(rng, [place for place in MEALS if cities[place] == city], stars[user])
        orders += [(moment, user, place, items) for moment, place, items in orders_of(rng, weights)]

    with sample.ORDERS.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["order_id", "user_id", "restaurant_id", "created_at", "items"])
        for number, (moment, user, place, items) in enumerate(sorted(orders), start=1):
            writer.writerow([f"o{number:04}", user, place, moment.isoformat(timespec="minutes"), items])


if __name__ == "__main__":
    main()
