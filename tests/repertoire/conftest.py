import pytest

from oncosift.repertoire.simulate.cohort import simulate_samples


@pytest.fixture(scope="session")
def samples():
    """Six small patients with a clear effect, as (patient, tissue, table). Tests must not change them."""
    return list(simulate_samples(6, 1.5, 11, clones=120))
