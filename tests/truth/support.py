"""A project with a `.test` tree."""

import json
import shutil
import threading

import yaml
from jsonschema import Draft202012Validator

from tests.support import ROOT, Project

CASES = ".test/skills/demo/ground_truth.yaml"
MANIFEST = ".test/skills/demo/manifest.yaml"
CANDIDATES = ".test/skills/demo/candidates.yaml"
BASELINE = ".test/baselines/demo/baseline.yaml"
_RESULTS = Draft202012Validator(
    json.loads((ROOT / "references/truth-results.schema.json").read_text())
)


def sql(code):
    return f"```sql\n{code}\n```\n"


def python(code):
    return f"```python\n{code}\n```\n"


def case(id, response, fixtures=None, **expectations):
    entry = {"id": id, "inputs": {"prompt": f"Do {id}."}, "outputs": {"response": response}}
    return entry | {"expectations": expectations} | ({"fixtures": fixtures} if fixtures else {})


def wait_until(condition):
    """Nothing is timed: pytest's own limit ends a wait that never does."""
    while not condition():
        threading.Event().wait(0.02)


class Tree(Project):
    """The skill under test is `demo`."""

    def truth(self, *cases, **manifest):
        self.write(CASES, yaml.safe_dump({"test_cases": list(cases)}, sort_keys=False))
        self.write(MANIFEST, yaml.safe_dump(manifest))

    def sample(self):
        shutil.copytree(ROOT / "assets/sample-truth", self.root, dirs_exist_ok=True)

    def yaml(self, path):
        return yaml.safe_load(self.read(path))

    def do(self, *words):
        return self.run("truth", "demo", *words)

    def json(self, *words):
        """Each output of every test is held to the published schema."""
        result = self.data("truth", "demo", *words)
        if result.out:
            _RESULTS.validate(result.json)
        return result

    def local(self, *words):
        return self.json(*words, "--mode", "local")

    def score(self, name, response, manifest=None, **expectations):
        """One scorer's result for one answer, in local mode."""
        self.truth(case("one", response, **expectations), **(manifest or {}))
        return self.local().json["cases"][0]["scores"][name]


def gates(result):
    return {gate["name"]: gate["status"] for gate in result.json["gates"]}


def statuses(result):
    return {entry["id"]: entry["status"] for entry in result.json["cases"]}
