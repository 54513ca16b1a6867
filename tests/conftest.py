import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def golden():
    return json.loads((Path(__file__).parent / "data" / "golden.json").read_text())


@pytest.fixture(scope="session")
def market():
    if not os.environ.get("SLOB_MARKET_DATA"):
        pytest.skip("SLOB_MARKET_DATA is unset: it names the folder of real market files")
    return Path(os.environ["SLOB_MARKET_DATA"]).resolve()
