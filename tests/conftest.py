from pathlib import Path

import pytest
from hypothesis import settings

from oncosift import runtime

runtime.prepare()
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public cohorts and example files beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data are not beside the checkout")
    return folder
