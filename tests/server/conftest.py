"""A small made-up town, built from given mentions so that no test depends on the tagger's weights."""

import httpx
import pandas as pd
import pytest

import fiducia
from fiducia.server.run import running

RESTAURANTS = pd.DataFrame(
    [
        ("minar", "Minar", "Pune", "Biryani", 700, 18.52, 73.85, False),
        ("fading", "Fading Star", "Pune", "Biryani", 300, 18.53, 73.86, False),
        ("odd/one?&", '<img src=x onerror="window.ran=1"> & Sons', "Pune", "Italian", 900, 18.54, 73.87, False),
        ("twin-1", "Twin", "Goa", "Italian", 400, 15.49, 73.82, False),
        ("twin-2", "Twin", "Pune", "Chinese", 500, 18.57, 73.9, False),
        ("007", "W" * 70, "Pune", "Chinese", 200, 18.55, 73.88, False),
        ("gone", "Gone", "Pune", "Biryani", 600, 18.56, 73.89, True),
    ],
    columns=["restaurant_id", "name", "city", "cuisines", "cost", "latitude", "longitude", "closed"],
)
# A dish is written [as typed|its name|polarity].
REVIEWS = [
    ("minar", 12, 2025, "Lovely [chicken biryani|chicken biryani|+] and a cool [raita|raita|+]."),
    ("minar", 5, 2025, "The [noodles|noodles|-] were cold."),
    ("fading", 6, 2024, "Great [chicken biryani|chicken biryani|+]."),
    ("fading", 6, 2025, "The [chicken biryani|chicken biryani|-] was dry."),
    ("gone", 20, 2025, "The best [mutton biryani|mutton biryani|+]."),
    ("twin-1", 5, 2025, "Crisp [pizza|pizza|+] and good [garlic bread|garlic bread|+]."),
    ("odd/one?&", 1, 2025, "<script>ran=1</script> [pizza|pizza|+] was <b>fine</b>"),
    ("odd/one?&", 1, 2025, "  👨‍👩‍👧‍👦😋 İstanbul style\r\n🍕🍕 [PİZZA|pizza|+] to die for"),
]


def reviews_and_mentions():
    reviews, mentions = [], []
    for restaurant, count, year, marked in REVIEWS:
        for number in range(count):
            review_id, (text, *parts) = f"r{len(reviews)}", marked.split("[")
            for part in parts:
                (typed, dish, polarity), rest = part.split("]")[0].split("|"), part.split("]")[1]
                mentions.append((review_id, len(text), len(text) + len(typed), dish, polarity))
                text += typed + rest
            date = f"{year}-{number % 12 + 1:02}-15"
            reviews.append((review_id, restaurant, f"u{len(reviews) % 29}", 2 if "|-" in marked else 5, date, text))
    return {
        "reviews": pd.DataFrame(reviews, columns=["review_id", "restaurant_id", "user_id", "stars", "date", "text"]),
        "mentions": pd.DataFrame(mentions, columns=["review_id", "start", "end", "dish", "polarity"]),
    }


def orders():
    habits = [("minar", "minar", "fading"), ("minar", "odd/one?&", "gone"), ("twin-2", "007", "007"), ("minar",)]
    rows = [
        (f"c{customer}", restaurant, f"2025-{customer % 12 + 1:02}-{day + 1:02}")
        for customer in range(40)
        for day, restaurant in enumerate(habits[customer % 4])
    ]
    return pd.DataFrame(rows, columns=["user_id", "restaurant_id", "created_at"])


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The folders of a model with `both` kinds of data, and of one with only `reviews` or only `orders`."""
    folder = tmp_path_factory.mktemp("models")
    inputs = {"reviews": reviews_and_mentions(), "orders": {"orders": orders()}}
    inputs["both"] = inputs["reviews"] | inputs["orders"] | {"restaurants": RESTAURANTS}
    for name, given in inputs.items():
        fiducia.build(**given, out=folder / name, progress=False)
    return {name: folder / name for name in inputs}


@pytest.fixture(scope="session")
def server(models):
    with running(models["both"]) as server:
        yield server


@pytest.fixture(scope="session")
def connect():
    return lambda server, **options: httpx.Client(base_url=server.url, trust_env=False, timeout=120, **options)


@pytest.fixture(scope="session")
def client(server, connect):
    with connect(server) as client:
        yield client
