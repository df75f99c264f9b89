"""The tagger beside spaCy and roberta-base, `where` beside importing pandas, and how a build grows.

python pipelines/benchmarks/reading.py zomato_reviews.csv [--large chicago_reviews.csv.gz]

Every contender is a whole process on all cores, from start to exit.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from timing import FIDUCIA, run

SPACY = """
import sys, pandas, spacy
texts = pandas.read_parquet(sys.argv[1])["text"].tolist()
english = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
for _ in english.pipe(texts, n_process=int(sys.argv[2]), batch_size=128): pass
"""
# Only the forward passes are timed, on every fiftieth text, in batches of like length.
ROBERTA = """
import sys, time, pandas, torch, transformers
name = "FacebookAI/roberta-base"
tokenizer, model = transformers.AutoTokenizer.from_pretrained(name), transformers.AutoModel.from_pretrained(name)
texts = sorted(pandas.read_parquet(sys.argv[1])["text"], key=len)[25::50]
groups = [texts[at : at + 8] for at in range(0, len(texts), 8)]
batches = [tokenizer(group, padding=True, truncation=True, return_tensors="pt") for group in groups]
with torch.inference_mode():
    started = time.perf_counter()
    for batch in batches: model(**batch)
print(50 * (time.perf_counter() - started))
"""
# In a child, since a process's peak memory starts from its parent's.
PREPARE = """
import sys, tokenizers
from fiducia.aspects.tagger import SHIPPED, TOKENIZER_FILE
from fiducia.aspects.workers import usable_cores
from fiducia.tables.reviews import read_reviews
reviews = read_reviews(sys.argv[1])[0].drop(columns="name")
reviews.to_parquet(sys.argv[2] + "/all.parquet")
reviews[: round(len(reviews) / 1.01)].to_parquet(sys.argv[2] + "/most.parquet")
tokenizer = tokenizers.Tokenizer.from_file(str(SHIPPED / TOKENIZER_FILE))
print(sum(len(tokenizer.encode(text, add_special_tokens=False)) for text in reviews["text"]), usable_cores())
"""


def prepare(reviews: Path, scratch: Path) -> list[int]:
    return [int(number) for number in run(sys.executable, "-c", PREPARE, reviews, scratch).output.split()]


def beside_peers(reviews: Path, scratch: Path, rounds: int) -> float:
    tokens, cores = prepare(reviews, scratch)
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(run(*FIDUCIA, "extract", reviews, "--out", scratch / "mentions.parquet").seconds)
        theirs.append(run(sys.executable, "-c", SPACY, scratch / "all.parquet", cores, OMP_NUM_THREADS="1").seconds)
    extract, spacy = median(ours), median(theirs)
    roberta = float(run(sys.executable, "-c", ROBERTA, scratch / "all.parquet").output)
    print(f"extract: {extract:.1f} s for {tokens:,} tokens on {cores} cores, {tokens / extract / cores:,.0f}/s a core")
    print(f"spaCy: {spacy:.1f} s ({spacy / extract:.2f} x); roberta-base: {roberta:.0f} s ({roberta / extract:.0f} x)")
    run(*FIDUCIA, "build", "--reviews", reviews, "--mentions", scratch / "mentions.parquet", "--out", scratch / "small")
    commands: list[list] = [[*FIDUCIA, "where", scratch / "small", "biriyani"], [sys.executable, "-c", "import pandas"]]
    where, pandas = (median(run(*command).seconds for _ in range(9)) for command in commands)
    print(f"where: {where:.2f} s; import pandas: {pandas:.2f} s")
    return tokens / extract


def growth(reviews: Path, scratch: Path, model: Path, small_rate: float) -> None:
    tokens, _ = prepare(reviews, scratch)
    extract = run(*FIDUCIA, "extract", reviews, "--out", scratch / "mentions.parquet").seconds
    print(
        f"large extract: {extract:.0f} s for {tokens:,} tokens, {tokens / extract / small_rate:.0%} of the small rate"
    )
    first = run(*FIDUCIA, "build", "--reviews", scratch / "most.parquet", "--out", model)
    more = run(*FIDUCIA, "build", "--reviews", reviews, "--out", model)
    print(f"large build: {first.seconds:.0f} s, {first.megabytes:,.0f} MB")
    print(f"1% more: {more.seconds:.1f} s ({more.seconds / first.seconds:.1%}), {more.megabytes:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--large", type=Path)
    parser.add_argument("--keep", type=Path, help="a new folder to keep the large model in")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rate = beside_peers(arguments.reviews, Path(scratch), arguments.rounds)
        if arguments.large:
            growth(arguments.large, Path(scratch), arguments.keep or Path(scratch, "large"), rate)


if __name__ == "__main__":
    main()
