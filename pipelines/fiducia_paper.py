"""The Fiducia paper from end to end, one stage at a time, on any file of reviews with stars.

python pipelines/fiducia_paper.py reviews.csv biryani [--user ID] [--sentiment lr]
"""

import argparse
from pathlib import Path

import fiducia
from fiducia.aspects.fragments import fragments
from fiducia.tables.reviews import read_reviews
from fiducia.text.cleaning import clean_reviews
from fiducia.text.translation import translate


def show(title: str, content: object) -> None:
    print(f"\n== {title}\n{content}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("dish")
    parser.add_argument("--user")
    parser.add_argument("--sentiment", default="lr")
    arguments = parser.parse_args()

    reviews, _ = read_reviews(arguments.reviews)
    show("Translation", translate(reviews)[0].dropna(subset="translation")[["text", "translation"]].head())
    show("Cleaning", clean_reviews(reviews.head())[["text", "cleaned"]])
    show("Dependency parsing", fragments(reviews.head(20))[["dish", "fragment"]].head())
    mentions = fiducia.extract(reviews, method="parser", sentiment=arguments.sentiment)
    show("Sentiment", mentions[["dish", "polarity", "score"]].head())
    model = fiducia.build(reviews, mentions=mentions)
    for method in ("baseline", "user-item", "item-item", "fm"):
        show(f"Where, by {method}", model.where(arguments.dish, arguments.user, 3, method)[["name", "score", "source"]])
    for method in ("lda", "louvain"):
        show(f"Sides, by {method}", model.sides(arguments.dish, method=method)[["side", "score"]])


if __name__ == "__main__":
    main()
