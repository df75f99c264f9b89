"""Which parts of a review the encoder reads. About half of the text has nothing to do with any dish."""

from collections.abc import Iterator, Sequence, Set

from tokenizers import Tokenizer

# The tokenizer writes a line break as ¶.
STOPS = ".!?¶"


def stop_tokens(tokenizer: Tokenizer) -> frozenset[int]:
    return frozenset(token for token in map(tokenizer.token_to_id, STOPS) if token is not None)


def sentences(tokens: Sequence[int], stops: Set[int]) -> Iterator[slice]:
    """Each ends after a run of stops, or with the text."""
    start = 0
    for end in [at for at, token in enumerate(tokens, 1) if token in stops and at < len(tokens)]:
        if tokens[end] not in stops:
            yield slice(start, end)
            start = end
    if tokens:
        yield slice(start, len(tokens))


def worth_reading(tokens: Sequence[int], chances: Sequence[float], stops: Set[int], doubt: float) -> list[int]:
    """The positions in each sentence where a token's chance of naming a dish reaches `doubt`, and in the next.

    The next is where a verdict often falls: `Ordered the haleem. It was stone cold.`

    >>> worth_reading([5, 0, 6, 0, 0, 7, 0, 8], [0, 0, 0.9, 0, 0, 0, 0, 0], stops={0}, doubt=0.1)
    [2, 3, 4, 5, 6]
    """
    positions: list[int] = []
    follows = False
    for sentence in sentences(tokens, stops):
        named = max(chances[sentence]) >= doubt
        if named or follows:
            positions += range(sentence.start, sentence.stop)
        follows = named
    return positions
