"""The fixture `asking`: a small catalog with cases, and a command that stands in for a model."""

import json
import shlex
import sys

import pytest

from tests.support import Project, case

ANSWERS = "skill-evals-answers.jsonl"
CLOSE = "fill in a pivot budget form"
UNMATCHED = "the paperwork for my trip"
CONFIDENT = "scale pods on Kubernetes"

_MODEL = """
import json, sys, time
question = sys.stdin.read()
with open(sys.argv[1] + "/requests.jsonl", "a") as log:
    log.write(json.dumps(question) + "\\n")
replies = json.load(open(sys.argv[1] + "/replies.json"))
reply = replies.get(json.loads(question.split("\\n\\n")[-2]), replies.get("*", "NONE"))
if reply == "HANG":
    time.sleep(120)
sys.exit("overloaded") if reply == "CRASH" else print(reply)
"""


class Asking(Project):
    def __init__(self, root, model):
        super().__init__(root)
        self.model = Project(model)
        script = self.model.write("model.py", _MODEL)
        self.command = shlex.join([sys.executable, "-S", str(script), str(model)])
        self.model.write("requests.jsonl", "")
        self.reply({CLOSE: "spreadsheets", UNMATCHED: "pdf-forms", CONFIDENT: "deploy"})

    def reply(self, replies):
        self.model.write("replies.json", replies)

    def ask(self, *words):
        self.model.write("requests.jsonl", "")
        return self.run("ask", "--command", self.command, *words)

    @property
    def requests(self):
        """Those of the last run."""
        return [json.loads(line) for line in self.model.read("requests.jsonl").splitlines()]

    @property
    def asked(self):
        return sorted(json.loads(request.split("\n\n")[-2]) for request in self.requests)

    @property
    def stored(self):
        return [json.loads(line) for line in self.read(ANSWERS).splitlines()]

    def verdicts(self, *words):
        return {c["id"]: c for c in self.data("route", *words).json["routing"]["cases"]}

    def settled(self, *words):
        return {id for id, verdict in self.verdicts(*words).items() if "model" in verdict}

    def describe(self, skill, more):
        """Add a sentence to a description."""
        self.edit(f"skills/{skill}/SKILL.md", '"\nversion', f' {more}"\nversion')


@pytest.fixture
def asking(project, tmp_path):
    project.catalog()
    project.cases(
        case("close", CLOSE, ["spreadsheets"]),
        case("unmatched", UNMATCHED, ["pdf-forms"]),
        case("confident", CONFIDENT, ["deploy"]),
    )
    return Asking(project.root, tmp_path / "model")
