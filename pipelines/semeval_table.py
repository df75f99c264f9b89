"""Table 1's labelled row, on SemEval-2014 Task 4's own split: positive against negative aspects of restaurants.

python pipelines/semeval_table.py DATA/benchmarks/semeval14
"""

import argparse
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from fiducia.aspects.fragments import mention_fragments
from fiducia.evaluation.classifiers import labelled_row


def read_fragments(path: Path) -> pd.DataFrame:
    """A row for each aspect term, with its polarity and its fragment."""
    sentences = list(enumerate(ElementTree.parse(path).iter("sentence")))
    reviews = pd.DataFrame([(n, sentence.findtext("text")) for n, sentence in sentences], columns=["review_id", "text"])
    aspects = [
        (n, int(term.attrib["from"]), int(term.attrib["to"]), term.attrib["polarity"])
        for n, sentence in sentences
        for term in sentence.iter("aspectTerm")
    ]
    return mention_fragments(reviews, pd.DataFrame(aspects, columns=["review_id", "start", "end", "polarity"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    train, test = (read_fragments(folder / f"Restaurants_{part}.xml") for part in ("Train_v2", "Test_Gold"))
    print(labelled_row(train, test).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
