"""The files of a run, laid out as test-skill and skill-creator read them.

    <skill>-test-workspace/run-<time>/eval-<id>/<arm>/run-<n>/

`references/test-files.md` describes each file.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from functools import partial
from typing import Any

from skill_evals.behavior.plan import Arm, PlannedCase
from skill_evals.catalog.lookup import is_installed
from skill_evals.catalog.skill import Skill
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.files import read_file
from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.source import DocumentError
from skill_evals.harness.engine import Run
from skill_evals.harness.transcript import Transcript, Usage
from skill_evals.model.score import Score
from skill_evals.reports.json import dumps
from skill_evals.util.errors import UsageError
from skill_evals.util.files import write_output
from skill_evals.util.paths import display

FORMAT_VERSION = 1
SUFFIX = "-test-workspace"
_ANSWER = "final-answer.md"
_MAX_BYTES = 1024 * limits.MIB


def workspace_of(skill: Skill, label: str, parent: str | None) -> str:
    """Where results go: beside the skill, unless it is installed or a `parent` is given."""
    if parent or is_installed(skill):
        return os.path.join(os.path.abspath(parent or os.curdir), safe_name(label) + SUFFIX)
    return skill.folder + SUFFIX


def safe_name(text: str) -> str:
    """A user's id as a folder's name, on any file system. Different ids stay different."""
    name = re.sub(r"[^\w.-]+", "-", text)[:60]
    if name == text.lower() == text:
        return name
    return f"{name}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:6]}"


def json_bytes(data: object) -> bytes:
    """The content of a file of ours."""
    return dumps(data).encode("utf-8", "backslashreplace")


def save_json(path: str, data: object) -> None:
    """Write a file of one run, atomically."""
    write_output(path, json_bytes(data))


def load_json(path: str) -> dict[str, Any] | None:
    """A stored object, or None if there is no such file."""
    return stored_object(stored_file(path))


def stored_file(path: str) -> DataFile:
    """A file of ours, which may be missing."""
    return DataFile(path, partial(JsonDocument, strict=False), limit=_MAX_BYTES, optional=True)


def stored_object(file: DataFile) -> dict[str, Any] | None:
    """The object in a file of ours, or None if there is no such file."""
    path = file.path
    data = file.required().data
    if not file.exists:
        return None
    if not isinstance(data, dict):
        raise damaged(path, "this is not a JSON object")
    if (version := data.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        message = f"{display(path)} has format {version!r}, and this release reads {FORMAT_VERSION}"
        raise UsageError(message, "Upgrade skill-evals.")
    return data


def damaged(path: str, problem: str) -> UsageError:
    """The error for a stored file that cannot be used."""
    return UsageError(f"{display(path)}: {problem}", "Fix the file, or move it away.")


class RunFolder:
    """The runs of one skill on one agent and model. `manifest` is the content of `run.json`."""

    def __init__(self, path: str, manifest: dict[str, Any]) -> None:
        self.path = path
        self.name = os.path.basename(path)
        self.manifest = manifest

    @classmethod
    def create(cls, workspace: str, manifest: Mapping[str, Any]) -> RunFolder:
        """A new folder, named for the time. Shards that start together each get their own."""
        now = datetime.now(timezone.utc)
        stem = os.path.join(workspace, f"run-{now:%Y-%m-%dT%H-%M-%S}")
        for number in range(1, 10_000):
            path = f"{stem}-{number}" if number > 1 else stem
            try:
                os.makedirs(workspace, exist_ok=True)
                os.mkdir(path)
                break
            except OSError as error:
                if not os.path.isdir(path):
                    message = f"cannot make {display(path)}: {error.strerror}"
                    raise UsageError(message, "Name another place with `--workspace`.") from None
        started = now.isoformat().replace("+00:00", "Z")
        folder = cls(path, {"format_version": FORMAT_VERSION, "started": started, **manifest})
        folder.save_manifest()
        return folder

    @classmethod
    def stored(cls, workspace: str) -> list[RunFolder]:
        """The folders that we wrote, the latest first."""
        names = os.listdir(workspace) if os.path.isdir(workspace) else []
        paths = [os.path.join(workspace, name) for name in names if name.startswith("run-")]
        found = [cls(p, data) for p in paths if (data := load_json(os.path.join(p, "run.json")))]
        for folder in found:
            kinds = {"started": str, "skill_version": str, "runs": int, "cases": list}
            if not all(isinstance(folder.manifest.get(key), kinds[key]) for key in kinds):
                raise damaged(os.path.join(folder.path, "run.json"), "a key is missing or changed")
        return sorted(found, key=lambda folder: folder.manifest["started"], reverse=True)

    def save_manifest(self, **changes: object) -> None:
        """Write `run.json`."""
        self.manifest |= changes
        save_json(os.path.join(self.path, "run.json"), self.manifest)

    def discard_if_empty(self) -> None:
        """Remove the folder if no agent started."""
        if os.listdir(self.path) == ["run.json"]:
            shutil.rmtree(self.path)
            if not os.listdir(workspace := os.path.dirname(self.path)):
                os.rmdir(workspace)

    def run_dir(self, planned: PlannedCase, arm: Arm, number: int) -> str:
        """The folder of one run."""
        case_dir = f"eval-{safe_name(str(planned.case.id))}"
        return os.path.join(self.path, case_dir, arm, f"run-{number}")

    def covers(self, planned: PlannedCase) -> bool:
        """Whether this case, or an earlier form of it, was meant to be run here."""
        case_dir = os.path.dirname(os.path.dirname(self.run_dir(planned, "with_skill", 1)))
        return planned.key in self.manifest["cases"] or os.path.isdir(case_dir)

    def has_a_run_of(self, planned: PlannedCase) -> bool:
        """Whether some run of this case went to its end."""
        numbers = range(1, self.manifest["runs"] + 1)
        folders = (self.run_dir(planned, arm, number) for arm in planned.arms for number in numbers)
        return any(load_run(folder, planned.key, skill=None) for folder in folders)


def save_run(folder: str, run: Run, planned: PlannedCase, skill: str, eval_id: str | int) -> None:
    """Store a run. `state.json` comes last, so one that has it is whole. `skill` is a digest."""
    case = planned.case
    transcript = run.transcript
    assert transcript is not None
    shutil.rmtree(folder, ignore_errors=True)  # what an interrupted attempt left
    os.makedirs(os.path.join(folder, "outputs"))
    about = {"eval_id": eval_id, "eval_name": case.name or str(case.id), "prompt": case.prompt}
    metadata = {**about, "assertions": [check.label for check in case.checks]}
    arm = os.path.dirname(folder)
    for parent in (arm, os.path.dirname(arm)):  # its viewer and its aggregator look in one each
        save_json(os.path.join(parent, "eval_metadata.json"), metadata)
    answer = {_ANSWER: transcript.answer.encode("utf-8", "replace")} if transcript.answer else {}
    for name, data in {**answer, **run.outputs}.items():
        write_output(os.path.join(folder, "outputs", name), data)
    markdown = transcript.to_markdown().encode("utf-8", "backslashreplace")
    write_output(os.path.join(folder, "transcript.md"), markdown)
    save_json(os.path.join(folder, "transcript.json"), transcript.to_data())
    seconds = transcript.seconds
    timing = {"total_tokens": transcript.usage.tokens or 0, "duration_ms": round(seconds * 1000)}
    save_json(os.path.join(folder, "timing.json"), {**timing, "total_duration_seconds": seconds})
    error = run.error and {"kind": run.error.kind, "message": run.error.message}
    state = {"case": planned.key, "skill": skill, "outputs": list(run.outputs), "fault": error}
    save_json(os.path.join(folder, "state.json"), {"format_version": FORMAT_VERSION, **state})


def save_scores(folder: str, run: Run) -> None:
    """Write `grading.json`."""
    assert run.transcript is not None
    calls = run.transcript.calls
    shown = [score for score in run.scores or () if not (score.is_precondition and score.passed)]
    expectations = [{"text": s.label, "passed": s.passed, "evidence": s.evidence} for s in shown]
    data = {
        "format_version": FORMAT_VERSION,
        "expectations": expectations,
        "summary": tally([score.passed for score in shown]),
        "execution_metrics": {
            "tool_calls": Counter(call.tool for call in calls),
            "total_tool_calls": len(calls),
            "errors_encountered": sum(call.failed for call in calls),
        },
        "preconditions": [score.label for score in run.scores or () if score.is_precondition],
        "judge_usage": run.judging.to_data(),
    }
    save_json(os.path.join(folder, "grading.json"), data)


def tally(verdicts: Sequence[bool]) -> dict[str, float]:
    """The four numbers that each of these files has."""
    passed = sum(verdicts)
    total = len(verdicts)
    rate = round(passed / total, 4) if total else 0.0
    return {"pass_rate": rate, "passed": passed, "failed": total - passed, "total": total}


def load_run(folder: str, key: str, skill: str | None) -> Run | None:
    """A stored run that went to its end, of this case and, if given, this digest of the skill."""
    if not (state := load_json(os.path.join(folder, "state.json"))):
        return None
    try:
        if state["fault"] or state["case"] != key or skill not in (None, state["skill"]):
            return None
        transcript = Transcript.from_data(load_json(os.path.join(folder, "transcript.json")) or {})
        outputs = os.path.realpath(os.path.join(folder, "outputs"))
        paths = {name: os.path.realpath(os.path.join(outputs, name)) for name in state["outputs"]}
        kept = {name: path for name, path in paths.items() if path.startswith(outputs + os.sep)}
        run = Run(transcript, {name: read_file(path, _MAX_BYTES) for name, path in kept.items()})
        if grading := load_json(os.path.join(folder, "grading.json")):
            run.scores = _stored_scores(grading)
            run.judging = Usage.from_data(grading["judge_usage"])
    except (KeyError, TypeError, AttributeError, DocumentError):
        raise damaged(folder, "a file of this stored run is missing or changed") from None
    return run


def _stored_scores(grading: Mapping[str, Any]) -> list[Score]:
    """The scores in `grading.json`, where a precondition that held has its label alone."""
    preconditions = grading["preconditions"]
    shown = [Score.verdict(e["text"], e["passed"], e["evidence"]) for e in grading["expectations"]]
    labels = {score.label for score in shown}
    met = [Score.verdict(label, True, "") for label in preconditions if label not in labels]
    return [replace(s, is_precondition=s.label in preconditions) for s in shown + met]
