"""Keep phone numbers and e-mail addresses out of models, quotes and messages."""

import re
from hashlib import blake2b

MASK = "•"
PSEUDONYM = "contact-"

# Every repeat is bounded, so the time is linear in the length of the text.
# The domain holds a letter and its ending is no capitalised word, which spares "thali@250.Good" and "tea@Rumi.Nice".
_EMAIL = re.compile(
    r"[\w.%+-]{1,64}@(?=[\d-]{0,62}[^\W\d])(?:[\w-]{1,63}\.){1,6}(?:(?i:com|net|org|edu|in|co)|[a-z]{2,24}|[A-Z]{2,24})\b"
)
_AT = re.compile("@")
_PLAIN_PHONE = (
    r"\+ ?\d(?:[ .()-]{0,2}\d){7,14}"
    r"|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[.-]\d{4}"
    r"|\(\d{3,5}\) ?\d{3,4} ?\d{3,4}"
    r"|(?:(?:0|91)[ -]?)?[6-9]\d{4}[ -]\d{5}"
)
_CONTACT = re.compile(rf"[^@\s]{{1,64}}@[^@\s]{{1,200}}\.[^\W\d]{{2,24}}|{_PLAIN_PHONE}")
_MANY_DIGITS = re.compile(r"\d(?:[ .()/:-]{0,3}\d){6}")
_NUMBERS = re.compile(
    rf"(?<!\d)(?:(?P<phone>{_PLAIN_PHONE}|\d{{10,14}}|0\d(?:[ .-]\d\d){{4}})"
    r"|(?P<spared>\d\d?[./-]\d\d?[./-](?:\d\d){1,2}(?![.-]\d)|\d{4}[./-]\d\d?[./-]\d\d?|\d\d?:\d\d|\d{1,6}\.\d\d?)"
    r"|(?P<groups>\d{1,9}(?:(?: ?- ?|[ .])\d{1,9}(?![\d:/])){0,11}))(?!\d)"
)
_CUE = re.compile(r"(?i)\b(?:call|phone|ph|tel|mob|mobile|cell|contact|whatsapp|dial|reach|number)\b[^\d\n]{0,20}$")
_FOLDED = str.maketrans("\u00a0\u202f\u2010\u2011\u2012\u2013", "  ----")


def mask_contacts(text: str) -> str:
    """Hide phone numbers and e-mail addresses. The length stays, so spans still point at the same letters.

    >>> mask_contacts("Chicken 65 for Rs 1,250 on 25-05-2019. Call 98765 43210")
    'Chicken 65 for Rs 1,250 on 25-05-2019. Call •••••••••••'
    """
    spans = []
    for at in _AT.finditer(text) if "@" in text else ():
        start = at.start()
        while start > max(at.start() - 64, 0) and (text[start - 1].isalnum() or text[start - 1] in "._%+-"):
            start -= 1
        if email := _EMAIL.match(text, start):
            spans.append(email.span())
    plain = text if text.isascii() else text.translate(_FOLDED)
    if _MANY_DIGITS.search(plain):
        spans += [number.span() for number in _NUMBERS.finditer(plain) if _is_phone(number)]
    if not spans:
        return text
    letters = list(text)
    for start, end in spans:
        letters[start:end] = MASK * (end - start)
    return "".join(letters)


def _is_phone(number: re.Match[str]) -> bool:
    if number.lastgroup != "groups":
        return number.lastgroup == "phone"
    groups = re.findall(r"\d+", number[0])
    digits = sum(map(len, groups))
    if digits < 7:
        return False
    if groups[0].startswith("0") and digits >= 9:
        return True
    sizes = [len(group) for group in groups]
    prices = all(len(group) <= 4 and group.endswith(("0", "5", "99")) for group in groups)
    years = all(re.fullmatch(r"(19|20)\d\d", group) for group in groups)
    if _CUE.search(number.string[max(number.start() - 32, 0) : number.start()]):
        return not years and not (prices and digits < 10)
    return not prices and not years and (digits >= 10 or (sizes == [3, 4] and "-" in number[0]))


def pseudonym(name: str) -> str:
    """A stable stand-in for an id that is an e-mail address or is written as a phone number; any other id as it is."""
    if not _CONTACT.fullmatch(name):
        return name
    contact = name.casefold() if "@" in name else re.sub(r"\D", "", name)
    return PSEUDONYM + blake2b(contact.encode(errors="replace"), digest_size=8).hexdigest()


def shown(value: object) -> str:
    """A user's value, made fit for a one-line message: short, quoted, with no control codes or contacts."""
    text = mask_contacts(str(value)[:200])
    return repr(text if len(text) <= 50 else text[:50] + "…")
