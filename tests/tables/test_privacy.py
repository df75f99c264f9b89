import pytest

from fiducia.tables.privacy import MASK, mask_contacts, shown


@pytest.mark.parametrize(
    "contact",
    [
        "9876543210",
        "09876543210",
        "98765 43210",
        "+91-98765-43210",
        "+44 (0)20 7946 0958",
        "(312) 555-0147",
        "1-312-555-0147",
        "312.555.0147",
        "312 555 0147",
        "312\u2011555\u20110147",
        "555-0147",
        "040-23456789",
        "020 7946 0958",
        "01 99 00 12 34",
        "9 8 7 6 5 4 3 2 1 0",
        "९८७६५४३२१०",
        "asha.k+food@mail.example.co.in",
        "Zoë_1@Example.COM",
    ],
)
def test_contacts_are_hidden_in_place(contact):
    assert mask_contacts(f"👩‍🍳 Chicken 65, {contact}. Dal") == f"👩‍🍳 Chicken 65, {MASK * len(contact)}. Dal"


def test_a_short_number_is_hidden_after_a_cue_and_a_dish_beside_a_number_is_not():
    assert mask_contacts("Call 2345 6781") == "Call " + MASK * 9
    assert mask_contacts("Chicken 65 9876543210/9876543211") == f"Chicken 65 {MASK * 10}/{MASK * 10}"


@pytest.mark.parametrize(
    "text",
    [
        "Chicken 65 at 250, or Rs 1,25,000 for the hall",
        "plates cost 250 300 450 1200, about 500-1000 a head",
        "12.50 13.75 14.25 each",
        "on 25-05-2019 10:30, 2019-05-25 21:30:15, 05.06.2019 and 5/25/2019",
        "open 11:30-15:00, in 2017 2018 2019",
        "4.5/5 4/5 3.5/5 10/10",
        "thali@250.Good tea@Rumi.Nice @rumi",
    ],
)
def test_prices_dates_and_dishes_are_spared(text):
    assert mask_contacts(text) == text


@pytest.mark.parametrize("unit", ["1", "1 ", "a@", "a.", "+(", "1-a@b."])
def test_long_runs_come_back_whole(unit):
    assert len(mask_contacts(unit * 10_000 + "@")) == len(unit) * 10_000 + 1


def test_a_value_in_a_message_holds_no_contact_or_control_code():
    assert shown("\x1b[31m9876543210\n") == rf"'\x1b[31m{MASK * 10}\n'"
