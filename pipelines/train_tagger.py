"""Train a tagger on labelled reviews, on a GPU where there is one, and write a folder for `--tagger`.

    python pipelines/train_tagger.py my_labels.jsonl data/examples/*.txt --out my_tagger

docs/tagger.md describes the label formats, and gives the commands that made the shipped tagger.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import emoji
import numpy as np
from tokenizers import Regex, Tokenizer, models, normalizers

from fiducia.aspects.scouting import stop_tokens
from fiducia.aspects.tagger import Settings
from fiducia.text.emoticons import emoji_sentiment
from tagger.contrasts import contrast
from tagger.examples import join_short, read_examples, swap_dishes, windows_of
from tagger.export import export
from tagger.fitting import Recipe, Window, calibrate, fit
from tagger.network import Network
from tagger.pruning import imitation, prune
from tagger.scout import fit_scout, least_doubt

CALIBRATION_SHARE = 0.04


def load_tokenizer(name: str) -> Tokenizer:
    tokenizer = Tokenizer.from_pretrained(name)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if isinstance(tokenizer.model, models.WordPiece):
        # BERT's vocabulary has no emoji and drops line breaks, which separate the dishes of a list.
        steps = [normalizers.Replace(Regex(r"[\r\n]\s*"), " ¶ ")]
        for sentiment, word in (("positive", " ♥ "), ("negative", " ugh "), ("neutral", " ~ ")):
            symbols = "".join(s for s in emoji.EMOJI_DATA if len(s) == 1 and emoji_sentiment(s) == sentiment)
            steps.append(normalizers.Replace(Regex(f"[{symbols}]+"), word))
        steps.append(normalizers.Replace(Regex("[\U0001f000-\U0001faff]+"), " * "))
        tokenizer.normalizer = normalizers.Sequence([*steps, tokenizer.normalizer])
    return tokenizer


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("labels", nargs="+", type=Path, help="labelled reviews: .jsonl with spans, or .txt with [dish|+] marks")
    add("--out", required=True, type=Path)
    add("--taught", nargs="*", default=[], type=Path, help="reviews labelled by a teacher; each pass takes a share")
    add("--taught-share", type=float, default=0.5)
    add("--base", default="sentence-transformers/all-MiniLM-L6-v2", help="a BERT or RoBERTa encoder")
    add("--keep", type=float, default=2 / 3, help="the share of attention heads and inner units left by pruning")
    add("--thin", type=float, default=0.5, help="the share of inner units left by a second pruning, after training")
    add("--full-layers", type=int, default=4, help="layers that read every token; the rest read only dishes")
    add("--frozen-layers", type=int, default=0)
    add("--passes", type=int, default=6)
    add("--rate", type=float, default=2e-4)
    add("--dropout", type=float, default=0.0)
    add("--batch-tokens", type=int, default=1536)
    add("--swap", type=float, default=0.2, help="the share of reviews whose dishes are swapped in each pass")
    add("--contrasts", type=int, default=1500, help="made-up sentences with opposite verdicts in each pass")
    add("--window", type=int, default=Settings().window)
    add("--margin", type=int, default=Settings().margin)
    add("--misses", type=float, default=0.005, help="the share of mentions that the scout may miss; 0 reads all")
    add("--checkpoint", type=Path, help="a file to save the network to after each pass, and to start from if it exists")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    rng = random.Random(0)
    skim = np.random.default_rng(0) if arguments.misses else None
    tokenizer = load_tokenizer(arguments.base)
    sizes = arguments.window, arguments.margin
    labelled = [example for path in arguments.labels for example in read_examples(path)]
    taught = [example for path in arguments.taught for example in read_examples(path)]
    rng.shuffle(labelled)
    rng.shuffle(taught)
    held_out = [labelled.pop() for _ in range(int(len(labelled) * CALIBRATION_SHARE))]
    as_often_as_used = [phrase for example in labelled for phrase in example.phrases()]
    phrases = sorted(set(as_often_as_used))
    if not phrases:
        sys.exit("The labelled reviews hold no mention to learn from.")

    def windows_of_pass(number: int, skim: np.random.Generator | None = None) -> Iterator[Window]:
        size = int(len(taught) * arguments.taught_share)
        share = [taught[at % len(taught)] for at in range(number * size, (number + 1) * size)]
        examples = [swap_dishes(x, phrases, rng) if rng.random() < arguments.swap else x for x in labelled + share]
        contrasts = [contrast(as_often_as_used, rng) for _ in range(arguments.contrasts)]
        return windows_of([*join_short(examples, rng), *contrasts], tokenizer, *sizes, skim)

    skimmed = partial(windows_of_pass, skim=skim)
    recipe = Recipe(
        arguments.passes, arguments.rate, arguments.dropout, arguments.frozen_layers, arguments.batch_tokens
    )
    checkpoint = arguments.checkpoint
    if checkpoint and checkpoint.exists():
        network = Network.load(checkpoint)
    else:
        network = Network.pretrained(arguments.base, arguments.full_layers)
        if arguments.keep < 1:
            # One pass first, so that what is pruned is what this task can best do without.
            first = list(windows_of(labelled, tokenizer, *sizes, skim))
            list(fit(network, lambda _: first, replace(recipe, passes=1)))
            network = prune(network, first, arguments.keep, arguments.keep)
    for _ in fit(network, skimmed, recipe):
        if checkpoint:
            network.save(checkpoint)
    if arguments.thin < 1:
        trained, network = network, prune(network, list(skimmed(0)), 1, arguments.thin)
        list(fit(network, skimmed, recipe, imitation(trained)))
    unseen = list(windows_of(held_out, tokenizer, *sizes))
    calibrate(network, unseen)
    scout = fit_scout(network.words.weight, windows_of_pass, arguments.passes)
    doubt = least_doubt(scout, unseen, stop_tokens(tokenizer), arguments.misses)
    arguments.out.mkdir(parents=True, exist_ok=True)
    export(network, scout, tokenizer, Settings(*sizes, doubt), arguments.out)


if __name__ == "__main__":
    main()
