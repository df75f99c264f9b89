"""Finding names from what a person types."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process, utils

from fiducia.dishes.spelling import spell


def nearest(query: str, names: Sequence[str], n: int = 5) -> list[int]:
    """The positions of the names most like `query`. Ties go to the earlier."""
    # WRatio finds a name inside a longer one, but alone it favours the very shortest.
    parts, whole = (
        process.cdist([query], names, scorer=s, processor=utils.default_process)[0] for s in (fuzz.WRatio, fuzz.ratio)
    )
    return (-parts - whole).argsort(kind="stable")[:n].tolist()


def complete(typed: str, names: Sequence[str], n: int) -> list[int]:
    """The positions of the names that `typed` may be the start of, then of near misses. `names` are commonest first.

    >>> complete("bir", ["pizza", "chicken biryani", "biryani"], 2)
    [1, 2]
    """
    typed = " ".join(typed.casefold().split())
    starts = {typed, spell(typed) or typed}
    found = []
    for position, name in enumerate(names):
        if any(name.startswith(start) or f" {start}" in name for start in starts):
            found.append(position)
            if len(found) == n:
                return found
    if len(typed) > 2:
        near = process.extract(typed, names, scorer=fuzz.partial_ratio, limit=None, score_cutoff=75)
        found += [at for name, _, at in near if len(name) >= len(typed) - 1 and at not in found[:n]]
    return found[:n]
