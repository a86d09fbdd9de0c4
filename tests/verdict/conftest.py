import pytest

from tests.verdict.projects import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty git repository, which is also the working directory."""
    made = Project(tmp_path / "shop")
    monkeypatch.chdir(made.root)
    return made
