import random

import pytest
import torch
from tokenizers import Tokenizer

import fiducia
from fiducia.aspects.tagger import SHIPPED, TOKENIZER_FILE, Settings
from tagger.examples import from_markup, join_short, swap_dishes, windows_of
from tagger.export import export
from tagger.fitting import Recipe, fit
from tagger.network import Network, Shape
from tagger.pruning import imitation, prune
from tagger.scout import fit_scout, least_doubt


def test_a_tagger_trained_on_a_users_labels_loads_and_reads(tmp_path):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    tokenizer = Tokenizer.from_file(str(SHIPPED / TOKENIZER_FILE))
    lines = ["the [gadget|+] was shiny", "the [gadget|-] was dull", "we went home"] * 8
    windows = list(windows_of(list(map(from_markup, lines)), tokenizer, size=192, margin=20))
    network = prune(Network(Shape(tokenizer.get_vocab_size(), 32, 4, 64, 2, 1, 1e-5, 8)), windows, 0.5, 0.5)
    list(fit(network, lambda _: windows, Recipe(passes=25, rate=5e-3, dropout=0, batch_tokens=64)))
    trained, network = network, prune(network, windows, 1, 0.1)
    before = sum(imitation(trained)(network, windows, "cpu"))
    list(fit(network, lambda _: windows, Recipe(passes=10, rate=2e-3, dropout=0, batch_tokens=64), imitation(trained)))
    assert sum(imitation(trained)(network, windows, "cpu")) < before
    scout = fit_scout(network.words.weight, lambda _: windows, passes=25)
    export(network, scout, tokenizer, Settings(doubt=0.5), tmp_path)
    mentions = fiducia.extract(["the gadget was shiny", "the gadget was dull", "we went home"], tagger=tmp_path)
    assert mentions[["start", "end", "polarity"]].to_numpy().tolist() == [[4, 10, "positive"], [4, 10, "negative"]]
    assert least_doubt(scout, windows, set(), misses=0.01) == 0
    assert least_doubt(scout, windows * 40, set(), misses=0.01) > 0.5


@pytest.mark.parametrize("seed", range(5))
def test_augmented_labels_still_cover_dishes(seed):
    rng = random.Random(seed)
    examples = [from_markup("Fine [pho|+], sad [spring rolls|-]."), from_markup("[Dal|~] accha tha").glossed()] * 10
    made = join_short([swap_dishes(example, ["pad thai", "tea"], rng) for example in examples], rng)
    phrases = [phrase for example in made for phrase in example.phrases()]
    assert len(phrases) == 30
    assert set(phrases) <= {"pho", "spring rolls", "Dal", "pad thai", "tea"}


def test_a_network_with_frozen_layers_can_be_pruned():
    tokenizer = Tokenizer.from_file(str(SHIPPED / TOKENIZER_FILE))
    windows = list(windows_of([from_markup("the [gadget|+] was shiny")], tokenizer, size=192, margin=20))
    network = Network(Shape(tokenizer.get_vocab_size(), 32, 4, 64, 2, 1, 1e-5, 8))
    list(fit(network, lambda _: windows, Recipe(passes=1, rate=1e-3, frozen_layers=1)))
    assert prune(network, windows, 1, 0.5).shape.inner == 32
