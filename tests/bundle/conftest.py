import pytest

from tests.support.dsh import offline_dsh


@pytest.fixture
def dsh(tmp_path):
    with offline_dsh(tmp_path) as made:
        yield made
