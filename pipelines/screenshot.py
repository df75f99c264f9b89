"""Take the README's picture of the page, on a model of the made-up sample.

python pipelines/screenshot.py
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import fiducia
from fiducia import sample
from fiducia.server.run import running

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "where.png"
VIEW = "/where?dish=chicken+biryani"
WIDTH = 1160


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one that FIDUCIA_CHROMIUM names, or the one on PATH, or Playwright's own."""
    path = os.environ.get("FIDUCIA_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a model of the sample, to save building one")
    parser.add_argument("--out", type=Path, default=PICTURE)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        if not options.model:
            fiducia.build(sample.REVIEWS, sample.ORDERS, sample.RESTAURANTS, out=folder)
        with running(options.model or folder) as server, chromium() as browser:
            page = browser.new_page(viewport={"width": WIDTH, "height": 1200})
            page.goto(server.url + VIEW)
            bottom = page.locator("#row-2").evaluate("card => card.getBoundingClientRect().bottom")
            page.screenshot(path=options.out, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 14})
    print(f"Wrote {options.out}: {options.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
