import os
import socket

import pytest

from tests.agents.fixtures import bare_lab, lab  # noqa: F401
from tests.support import ROOT, Project

_OUTSIDE = (
    "GIT_",
    "GITHUB_",
    "SKILL_EVALS_",
    "SKILLTEST_",
    "CI_",
    "GITLAB_",
    "BUILDKITE_",
    "PRE_COMMIT",
    "NO_COLOR",
    "FORCE_COLOR",
)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test sees the settings of the machine, its user or its CI service."""
    for name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
        monkeypatch.delenv(name)
    variables = {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "PYTHONPATH": str(ROOT),
        "SKILL_EVALS_DEBUG": "1",
        "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")),
    }
    for role in ("AUTHOR", "COMMITTER"):
        variables |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working directory. Whatever runs there in this process may not open a connection."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket was opened"))
    return Project(root)
