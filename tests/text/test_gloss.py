import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fiducia.text.gloss import gloss
from fiducia.text.glossary import Kind, glossary
from fiducia.text.transliteration import to_latin
from fiducia.text.words import read_rows


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Bakwaas noodles, par lassi ekdum mast", "terrible noodles, but lassi totally awesome"),
        ("Dosa accha nahi tha", "Dosa was not good"),
        ("dosa acha nhi h", "dosa is not good"),
        ("Dosa bura nahi", "Dosa not bad"),
        ("Fries bilkul bhi crispy nahi the", "Fries were not at all crispy"),
        ("Korma zyada teekha nahi tha", "Korma was not too spicy"),
        ("Korma me tel zyada nahi tha", "Korma in was not too oily"),
        ("Dal me koi swad nahi tha", "Dal had no taste"),
        ("Soup me koi kami nahi", "Soup in no complaints"),
        ("Upma mat lena", "Upma avoid it"),
        ("Kulfi miss mat karna", "Kulfi is a must try"),
        ("Kheer pasand hi nahi aayi", "Kheer was not good"),
        ("Momos khatam ho gaye the", "Momos ran out"),
        ("Haleem humne khaya nahi", "Haleem we not ate"),
        ("Naan jal gaya tha", "Naan burnt"),
        ("पिज़्ज़ा टेस्टी नहीं था, सर्विस बढ़िया।", "pizza was not tasty, service great."),
        ("कॉफ़ी में स्वाद कम था", "coffee in taste was too little"),
        ("पानी पूरी", "pani puri"),
        ("We went to the mall for the sale. Rolls bekaar the.", "We went to the mall for the sale. Rolls were bad."),
        ("Loved the idli, bahut naram thi", "Loved the idli, was very soft"),
    ],
)
def test_gloss(text, english):
    assert gloss(text).text == english


@pytest.mark.parametrize(
    ("spellings", "english"),
    [("bakwaas bakwas bakvas BAKWAAASSS बकवास", "terrible"), ("accha acha achha achchha अच्छा", "good")],
)
def test_spelling_is_free(spellings, english):
    assert {gloss(word).text for word in spellings.split()} == {english}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Hi, the main course was on par, so put it on my tab. Not bad to me.",
        "The flag flew at half mast by the pet sale.",
        "Chicken lo mein, pad se ew, tom kha and pico de gallo",
        "Not fancy per se, but the koi pond is nice",
        "Gajar ka halwa and double ka meetha were late.",
        "İyi café 👨‍👩‍👧\r\n",
    ],
)
def test_english_is_unchanged(text):
    glossed = gloss(text)
    assert (glossed.text, glossed.edits) == (text, ())


@pytest.mark.parametrize(
    "dish",
    ["aloo", "gajar ka halwa", "chole bhature", "chicken do pyaza", "meetha paan", "dal", "kadak chai", "mirchi",
     "hot chocolate", "Paani puri", "बिरयानी", "मूंग दाल का हलवा"],
)  # fmt: skip
def test_a_dish_keeps_its_name_and_span(dish):
    text = f"  İ 👨‍👩‍👧\r\nYaar yahan sirf {dish} bilkul accha nahi tha"
    span = text.index(dish), text.index(dish) + len(dish)
    glossed = gloss(text)
    start, end = glossed.glossed_span(*span)
    assert glossed.text[start:end] == to_latin(dish)
    assert glossed.source_span(start, end) == span
    assert glossed.text.endswith("was not at all good")


PIECES = [
    "accha",
    "nahi",
    "tha",
    "the",
    "hi",
    "ka",
    "zyada",
    "me",
    "swad",
    "dil",
    "jeet",
    "था",
    "़",
    "्",
    "ँ",
    "।",
    "😡",
    "\n",
]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)), st.lists(st.sampled_from(PIECES)))
def test_any_words_around_a_name_leave_its_span_exact(before, after):
    head = " ".join([*before, ""])
    glossed = gloss(" ".join([head + "Quiche", *after]))
    start, end = glossed.glossed_span(len(head), len(head) + 6)
    assert glossed.text[start:end] == "Quiche"
    assert glossed.source_span(start, end) == (len(head), len(head) + 6)


def test_nothing_is_cut_from_a_long_review():
    assert gloss("bahut hi " * 3000 + "tiramisu bekaar tha").text.endswith("tiramisu was bad")


def test_no_gloss_names_a_food():
    words = {word for _, english, _ in read_rows("glossary.tsv") for word in english.replace("/", " ").split()}
    assert [word for word in words if glossary().word(word).kind in (Kind.FOOD, Kind.INGREDIENT)] == []


@pytest.mark.parametrize(
    ("hindi", "latin"),
    [("बिरयानी", "biryani"), ("राजमा", "rajma"), ("समोसा", "samosa"), ("तंदूरी", "tandoori"), ("इडली", "idli"),
     ("खिचड़ी", "khichdi"), ("कॉफी", "coffee"), ("सैण्डविच", "sandwich"), ("चिकन ६५", "chicken 65")],
)  # fmt: skip
def test_to_latin(hindi, latin):
    assert to_latin(hindi) == latin


def test_labelled_dishes_survive_glossing(public_data):
    exact = []
    for line in (public_data / "dish_opinions/hinglish_train.jsonl").read_text(encoding="utf-8").splitlines():
        review = json.loads(line)
        glossed = gloss(review["text"])
        for mention in review["mentions"]:
            start, end = glossed.glossed_span(mention["start"], mention["end"])
            exact.append(glossed.text[start:end] == to_latin(review["text"][mention["start"] : mention["end"]]))
    assert sum(exact) / len(exact) > 0.99
