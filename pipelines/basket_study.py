"""Score the pairing on real baskets: fit on the earlier 80%, and recover hidden items of the rest.

python pipelines/basket_study.py takeaway_baskets.csv.gz
"""

import argparse
from pathlib import Path

from fiducia.dishes.aliases import Aliases
from fiducia.evaluation.baskets import recover_hidden_items
from fiducia.sides.pairing import basket_groups
from fiducia.tables.orders import read_baskets

EARLIER_SHARE = 0.8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("baskets", type=Path)
    baskets, _ = read_baskets(parser.parse_args().baskets)
    earlier = baskets["time"] < baskets["time"].quantile(EARLIER_SHARE)
    figures = recover_hidden_items(*(basket_groups(baskets[part], Aliases({})) for part in (earlier, ~earlier)))
    print("{cases:,} hidden items. In the top 5: pairing {pairing:.3f}, popularity {popularity:.3f}".format(**figures))


if __name__ == "__main__":
    main()
