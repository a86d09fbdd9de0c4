import pytest

from tests.trials.projects import project_in


@pytest.fixture
def project(tmp_path):
    with project_in(tmp_path) as made:
        yield made
