"""Golden output, and the frozen samples of stored files."""

import os
import re
import shlex
import shutil
from pathlib import Path

import skill_evals
from skill_evals import truth
from tests.support import Project

GOLDEN = Path(__file__).parent / "golden"
FROZEN = Path(__file__).parent / "frozen"
FORMATS = ("text", "json", "markdown", "html", "sarif", "github", "junit")

# Read on import, since the fixtures empty the environment.
_UPDATE = os.environ.get("UPDATE_GOLDEN") == "1"

# Each of these differs between runs or releases, or is the same long text in every page.
_PLACEHOLDERS = {
    r"(?s)<style>.*?</style>": "<style>CSS</style>",
    r"(?s)<script>.*?</script>": "<script>JS</script>",
    r"'sha256-[\w+/=]+'": "'sha256-HASH'",
    rf'("name": "skill-evals",\s+"version": "){re.escape(skill_evals.__version__)}': r"\1VERSION",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z": "TIME",
    r'(run_id: ")\d{8}_\d{6}': r"\1TIME",
    r"\b\d+\.\d s\b": "N s",
    r'("(?:seconds|total_duration_seconds|duration_ms)": )[\d.]+': r"\1N",
    r'("seconds": \{\s+"skill": )[\d.]+(,\s+"other": )[\d.]+': r"\1N\2N",
    r' time="\d+\.\d{3}"': ' time="N"',
}
# Names that hold a time or a random part. They are numbered, so that two stay apart.
_NUMBERED = {
    "run-TIME": r"run-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:-\d+)?",
    "grp_ID": r"grp_\d{8}_[0-9a-f]{8}",
    "MLFLOW-ID": r"\b[0-9a-f]{32}\b",
}


class Golden:
    """A record of calls and of the files that they wrote, to compare with a file of `golden/`."""

    def __init__(self, project):
        self._project = project
        self._parts = []

    def run(self, *words):
        return self._record(shlex.join(["skill-evals", *words]), self._project.run(*words))

    def script(self, name, *words):
        result = Project.script(self._project, name, *words)  # a Lab has a `script` of its own
        return self._record(shlex.join([f"{name}.py", *words]), result)

    def files(self, *patterns):
        for pattern in patterns:
            paths = sorted(path for path in self._project.root.glob(pattern) if path.is_file())
            assert paths, f"no file matches {pattern}"
            for path in paths:
                name = path.relative_to(self._project.root).as_posix()
                self._parts.append(f"==== {name}\n{self._project.read(name)}")

    def check(self, name):
        path = GOLDEN / f"{name}.txt"
        text = _normalised("\n".join(self._parts), self._project.root)
        if _UPDATE:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        assert text == path.read_bytes().decode(), f"{path.name} differs: see docs/contributing.md"

    def _record(self, line, result):
        text = f"==== $ {line}\n{result.out}"
        if result.err:
            text += f"---- standard error\n{result.err}"
        self._parts.append(f"{text}---- exit status {result.status}\n")
        return result


def _normalised(text, root):
    text = text.replace(str(root), "PROJECT")
    for pattern, placeholder in _PLACEHOLDERS.items():
        text = re.sub(pattern, placeholder, text)
    for placeholder, pattern in _NUMBERED.items():
        names = list(dict.fromkeys(re.findall(pattern, text)))
        for name in sorted(names, key=len, reverse=True):  # one name may start with another
            text = text.replace(name, f"{placeholder}-{names.index(name) + 1}")
    return text


def thaw(sample, project):
    """Copy a folder of `frozen/` into the project, with the names that its files really have.

    Under those, agents would load the skills, pytest would collect the cases, tools would read the
    pyproject.toml, and git would ignore the results.
    """
    for source in (FROZEN / sample).rglob("*"):
        name = source.relative_to(FROZEN / sample).as_posix()
        name = re.sub(r"SKILL\.txt$", "SKILL.md", name)
        name = re.sub(r"(\.skilltest\.yaml|pyproject\.toml)\.txt$", r"\1", name)
        name = re.sub(r"^workspace/", "greeter-test-workspace/", name)
        if source.is_file():
            project.write(name, source.read_bytes())


def plant_once(plant, project, store):
    """Fill the project by `plant(project)` the first time, and from a copy afterwards."""
    copy = store / plant.__name__
    if copy.exists():
        shutil.copytree(copy, project.root, dirs_exist_ok=True)
    else:
        plant(project)
        shutil.copytree(project.root, copy)
    return project


class PassingExecutor:
    """A workspace in which all code passes. `table` has the digest of each row that was synced."""

    def __init__(self):
        self.requests = []
        self.uploads = []
        self.table = {}

    def sql(self, request):
        self.requests.append(request)
        for name, value in request.parameters.items():
            if name.startswith("digest_"):
                self.table[request.parameters[name.replace("digest", "id")]] = value
        if request.statement.startswith("SELECT `id`, `digest`"):
            return truth.Execution("pass", rows=list(self.table.items()))
        return truth.Execution("pass")

    def python(self, request):
        return [truth.Execution("pass") for _ in request.cells]

    def upload(self, path, data):
        self.uploads.append(path)
