"""Limits on input, far above what real exports need. Past one, reading stops at once."""

REVIEW_CHARACTERS = 100_000
LINE_CHARACTERS = 16_000_000
JSON_DEPTH = 64
JSON_DOCUMENT_CHARACTERS = 1_000_000_000
SHEET_CELLS = 30_000_000

# A packed file may always grow to the first, and beyond it to that many times its own size.
UNPACKED_BYTES = 256_000_000
UNPACKED_RATIO = 200
