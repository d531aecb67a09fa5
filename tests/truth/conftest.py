import os

import pytest

from tests.agents.isolation import own_network
from tests.truth.support import Tree
from tests.truth.workspace import TOKEN, Workspace

_KEPT = ("GIT_", "PYTEST_", "COVERAGE_", "PYTHONPATH", "SKILL_EVALS_DEBUG", "XDG_CACHE_HOME")


@pytest.fixture
def _nobody(tmp_path, monkeypatch):
    """An emptied environment and home, with no log-in and no program that could find one."""
    for name in [name for name in os.environ if not name.startswith(_KEPT)]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "home"))
    monkeypatch.setenv("USER", "tester")


@pytest.fixture
def tree(project, _nobody):
    """A project in which no socket may be opened."""
    return Tree(project.root)


@pytest.fixture
def online(tmp_path, monkeypatch, _nobody):
    """A project that may reach the loopback."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    with own_network():
        yield Tree(tmp_path / "project")


@pytest.fixture
def workspace(online, tmp_path, monkeypatch):
    """A scripted workspace that `online` is signed in to. The pauses between tries are cut."""
    (tmp_path / "workspace").mkdir()
    server = Workspace(tmp_path / "workspace")
    monkeypatch.setenv("DATABRICKS_HOST", server.url)
    monkeypatch.setenv("DATABRICKS_TOKEN", TOKEN)
    for name, seconds in {
        "connection.FIRST_POLL": 0.005,
        "connection.MAX_POLL": 0.02,
        "connection.FIRST_RETRIES": 1,
        "connection.RETRIES": 1,
        "connection.SIGN_IN": 300,
        "transport.MAX_PAUSE": 0.02,
    }.items():
        monkeypatch.setattr(f"skill_evals.truth.databricks.{name}", seconds)
    yield server
    server.close()
    assert not server.crashes
