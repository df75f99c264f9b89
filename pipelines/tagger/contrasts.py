"""Made-up sentences with different verdicts on different dishes. Real reviews have too few for a small network."""

import random
from collections.abc import Sequence

from tagger.examples import Example, from_markup

QUALITIES = {
    "+": "good|great|very good|lovely|delicious|superb|excellent|tasty|amazing|fresh|perfect|wonderful|divine|nice|"
    "yummy|awesome|juicy|spot on|to die for|full of flavour|really nice|cooked perfectly|fantastic|the highlight|"
    "heavenly|"
    "hot and crisp|not greasy at all|outstanding|brilliant|gorgeous|soft and fluffy|worth every penny|top notch|tender",
    "-": "bad|awful|soggy|stale|cold|dry|bland|burnt|terrible|greasy|too salty|undercooked|not good|tasteless|rubbery|"
    "horrible|watery|overpriced|a letdown|inedible|pathetic|not fresh|disappointing|mushy|way too sweet|overcooked|"
    "not up to the mark|tough|gross|limp|not worth it|flavorless|lukewarm|dreadful|not tasty|chewy|too oily|raw inside",
    "~": "okay|average|just ok|decent|so-so|nothing special|alright|passable|just fine|ordinary|okayish",
    "0": "sold out|not available|out of stock|missing from the order|never delivered",
}
VERBS = {
    "+": "loved|we enjoyed|I really liked|do try|I recommend|go for|don't miss",
    "-": "hated|skip|avoid|I didn't like|we couldn't finish|don't order|I regret ordering",
    "0": "we didn't try|next time I'll try|they had run out of",
}
JOINS = [
    " but ",
    " but ",
    ", but ",
    ", though ",
    " while ",
    ", however ",
    " and ",
    ", ",
    "; ",
    ". But ",
    ". ",
    " whereas ",
]


def clause(dish: str, mark: str, rng: random.Random) -> str:
    named = f"{rng.choice(['the ', 'the ', 'the ', 'their ', 'my ', ''])}[{dish}|{mark}]"
    if mark in VERBS and rng.random() < 0.2:
        return f"{rng.choice(VERBS[mark].split('|'))} {named}"
    verb = rng.choice(["were", "were", "are"] if dish.endswith("s") else ["was", "was", "is"])
    return f"{named} {verb} {rng.choice(QUALITIES[mark].split('|'))}"


def contrast(phrases: Sequence[str], rng: random.Random) -> Example:
    marks = rng.choices("+-~0", [10, 10, 3, 1], k=rng.choice([2, 2, 2, 3]))
    dishes = rng.choices(phrases, k=len(marks))
    text = clause(dishes[0], marks[0], rng)
    for dish, mark, before in zip(dishes[1:], marks[1:], marks, strict=False):
        text += rng.choice(JOINS if mark != before else [" and ", ", ", ". "]) + clause(dish, mark, rng)
    return from_markup(text + rng.choice(["", ".", "!"]))
