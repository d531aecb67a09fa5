"""`why` with a file of prompts, and on a terminal."""

import os
import pty
import subprocess
import sys

import pytest

from skill_evals.routing.scorer import index, router
from tests.support import case

PROMPTS = ["fill in this PDF form", "roll back the deployment", "zzz"]


@pytest.fixture(autouse=True)
def catalog(project):
    project.catalog()


@pytest.mark.parametrize(
    ("separator", "encoding"),
    [("\n", "utf-8"), (" \r\n\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")],
)
def test_each_line_gets_the_answer_that_it_gets_alone(project, separator, encoding):
    project.write("prompts.txt", separator.join(PROMPTS).encode(encoding))
    answers = project.data("why", "--prompts", "prompts.txt").json["prompts"]
    assert answers == [project.data("why", prompt).json for prompt in PROMPTS]


def test_the_catalog_is_indexed_once_and_the_words_before_are_paths(project, monkeypatch):
    project.write("prompts.txt", "\n".join([*PROMPTS, "visa"]))
    project.cases(case("visa", "my visa application form", ["pdf-forms"]))
    router._index_of.cache_clear()
    made = []
    build = index.Index.__init__
    monkeypatch.setattr(index.Index, "__init__", lambda *given: made.append(1) or build(*given))
    out = project.run("why", ".", "--prompts", "prompts.txt", "--format", "markdown").out
    assert made == [1]
    assert out.count("Prompt: ") == 4
    assert "(case visa)" in out
    assert out.count("Routing is scored by shared words") == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "prompts.txt:1:1: no such file"), ("\n \n", "gave no prompt"), (b"caf\xe9", "UTF-8")],
)
def test_a_file_that_gives_nothing_says_why(project, content, message):
    if content is not None:
        project.write("prompts.txt", content)
    result = project.run("why", "--prompts", "prompts.txt")
    assert result.status == 2
    assert message in result.err


def test_a_pipe_needs_the_option(project):
    words = ("-m", "skill_evals", "why", "--format", "json")
    piped = "\n".join(PROMPTS).encode()
    assert len(project.process(*words, "--prompts", "-", input=piped).json["prompts"]) == 3
    assert "there is no prompt" in project.process(*words, input=piped).err


def test_a_terminal_is_answered_before_the_next_prompt(project):
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "skill_evals", "why"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, stdin=terminal, **pipes) as running:
        os.write(keyboard, b"roll back the deployment\n")
        assert running.stdout.readline() == '"roll back the deployment"\n'
        os.write(keyboard, b"\nfill in this PDF form\n\x04")
        rest = running.stdout.read()
        asked = running.stderr.read()
    os.close(keyboard)
    os.close(terminal)
    assert running.returncode == 0
    assert "1  pdf-forms" in rest
    assert "Ctrl-D ends" in asked
