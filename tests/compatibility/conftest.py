import shlex
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.compatibility.support")  # for a diff of the golden output


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """Where `plant_once` keeps its copies."""
    return tmp_path_factory.mktemp("planted")


@pytest.fixture
def scripted_lab(bare_lab, tmp_path):
    """`bare_lab` with `scripted-agent` on its PATH. Histories hash a command's words."""
    words = [sys.executable, "-IS", str(Path(__file__).with_name("scripted_agent.py"))]
    program = tmp_path / "bin/scripted-agent"
    program.write_text(f"#!/bin/sh\nexec {shlex.join(words)}\n")
    program.chmod(0o755)
    return bare_lab
