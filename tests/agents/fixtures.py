"""The fixture `lab`: the pinned agent programs, an emptied environment, and a scripted model.

    def test_it(lab):
        lab.script(load("greet"), "Hello.")        # the agent's replies; see `model.py`
        lab.verdict = lambda criterion, record: True   # the judge's; a number for a score
        result = lab.run("test", "greet", "--agent", "codex")

`lab` is a Project, and `lab.model.requests` has what the model was sent.
"""

import json
import os
import re
import subprocess

import pytest

from tests.agents.isolation import own_network, pinned_programs, user_environment
from tests.agents.model import Model, steps
from tests.support import Project, unavailable

BOTH = pytest.mark.parametrize("agent", ["claude-code", "codex"])
ALL = pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini", "opencode"])
_KEPT = ("GIT_", "PYTEST_", "COVERAGE_", "PYTHONPATH", "SKILL_EVALS_DEBUG", "XDG_CACHE_HOME")


def is_for_judge(request):
    return "You are the judge of a test" in request.text


def is_for_user(request):
    return "You play the user" in request.text


def asked(request):
    """The record, and the criteria, that a judge was sent."""
    record, rest = re.search(r"(?s)<record-\w+>\n(.*)\n</record-\w+>(.*)", request.text).groups()
    criteria = [json.loads(line) for line in re.findall(r'(?m)^\{"id": \d+, .*', rest)]
    return [json.loads(line) for line in record.split("\n")], criteria


def words_in_backticks(criterion, record):
    """A judge that can fail: the agent must have said or done each `word` of the criterion."""
    done = json.dumps([entry for entry in record if "user" not in entry])
    return all(word in done for word in re.findall("`(.+?)`", criterion))


class Lab(Project):
    def __init__(self, root, model, home):
        super().__init__(root)
        self.model = model
        self.home = Project(home)
        self.agent = steps("Done.")
        self.verdict = words_in_backticks
        self.judge = self._judge
        self.user = lambda request: "Go on."
        model.script = self._reply

    def script(self, *replies):
        self.agent = steps(*replies)

    def run_script(self, name, *words):
        return super().script(name, *words)

    def program(self, *words):
        """Start an agent program itself, for what no adapter does."""
        command = [str(word) for word in words]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, check=False, timeout=300, **options)

    @property
    def agent_requests(self):
        return [r for r in self.model.requests if not is_for_judge(r) and not is_for_user(r)]

    @property
    def judge_requests(self):
        return list(filter(is_for_judge, self.model.requests))

    def _reply(self, request):
        role = self.judge if is_for_judge(request) else self.user if is_for_user(request) else None
        return (role or self.agent)(request)

    def _judge(self, request):
        record, criteria = asked(request)
        quote = [entry["assistant"] for entry in record if "assistant" in entry][-1][:60]
        verdicts = [
            {"id": c["id"], "quote": quote, "reason": "As scripted."}
            | {"value": self.verdict(c.get("statement") or c["score"], record)}
            for c in criteria
        ]
        return json.dumps({"verdicts": verdicts})


def _lab(tmp_path, monkeypatch, programs):
    with own_network():
        model = Model()
        variables = user_environment(tmp_path, model.url, programs)
        for name in [name for name in os.environ if not name.startswith(_KEPT)]:
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        (tmp_path / "project").mkdir()
        monkeypatch.chdir(tmp_path / "project")
        yield Lab(tmp_path / "project", model, variables["HOME"])
        model.close()
        assert not model.crashes


@pytest.fixture
def lab(tmp_path, monkeypatch):
    programs = pinned_programs()
    if not programs:
        unavailable("the agent programs are missing: run scripts/install_test_agents.py")
    yield from _lab(tmp_path, monkeypatch, programs)


@pytest.fixture
def bare_lab(tmp_path, monkeypatch):
    """The same with no agent program, for the vendors' APIs and for plain commands."""
    yield from _lab(tmp_path, monkeypatch, {})
