"""The model being served, which follows the builds that replace it."""

import gc
import sys
from pathlib import Path
from threading import Event

from fastapi import Request

from fiducia.model.answers import Answers
from fiducia.model.browsing import Directory, dish_map
from fiducia.model.generation import Generation, read_manifest
from fiducia.model.trends import Trends
from fiducia.server.slow_lane import SlowLane

SCOPE_KEY = "fiducia.live"
LOOK_SECONDS = 0.25
RETRY_SECONDS = 2.0


class Served:
    """One generation, with all that requests need already read, imported and compiled."""

    def __init__(self, folder: Path) -> None:
        self.answers = answers = Answers(Generation(folder))
        self.directory = Directory(answers)
        if answers.has_orders:
            answers.recommendations.default.warm()
        if answers.has_reviews:
            self.trends, self.dish_map = Trends(answers.verdicts), dish_map(answers)
            # Devanagari loads the glossary, as well as the spellings that any name does.
            for row in answers.dishes("दाल", 1) + answers.dishes("", 1):
                answers.where(row["dish"])


class Live:
    """A request reads `served` once, so it is answered from one generation however builds fall."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.served = Served(folder)
        self.slow_lane = SlowLane()
        self.trouble: str | None = None

    def refresh(self) -> None:
        """Move to the folder's model if that is a new one and opens."""
        try:
            if read_manifest(self.folder)["generation"] != self.served.answers.generation.name:
                self.served = Served(self.folder)
                print(f"Now serving {self.served.answers.generation.name}", file=sys.stderr)
                # The old generation's files stay on disk for as long as anything maps them.
                gc.collect()
            self.trouble = None
        except Exception as error:  # Whatever is wrong with the new model, the old one still answers.
            if repr(error) != self.trouble:
                print(f"Keeping the old model, since the new one doesn't open: {error}", file=sys.stderr)
            self.trouble = repr(error)

    def follow(self, stopped: Event) -> None:
        while not stopped.wait(RETRY_SECONDS if self.trouble else LOOK_SECONDS):
            self.refresh()


def live_model(request: Request) -> Live:
    return request.scope[SCOPE_KEY]
