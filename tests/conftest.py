import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which the project may not hold."""
    folder = os.environ.get("FIDUCIA_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set FIDUCIA_DATA to the folder of public data sets (see data/README.md)")
    return Path(folder)
