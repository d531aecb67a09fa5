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
from skill_evals.behavior.skill_types import BREAKS_WITHOUT
from skill_evals.catalog.lookup import is_installed
from skill_evals.catalog.skill import Skill
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.files import read_file
from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.source import DocumentError
from skill_evals.harness.engine import Run
from skill_evals.harness.run_files import RunFiles
from skill_evals.harness.scorers import check_digest
from skill_evals.harness.transcript import Transcript, Usage
from skill_evals.harness.transcript_files import save_judge_replies, save_transcript
from skill_evals.model.score import Score
from skill_evals.reports.json import dumps
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Check
from skill_evals.util.errors import UsageError
from skill_evals.util.files import write_output
from skill_evals.util.paths import display

FORMAT_VERSION = 1
SUFFIX = "-test-workspace"
_OTHERS = "checked"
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
            kinds["others"] = dict
            manifest = {"others": {}, **folder.manifest}
            if not all(isinstance(manifest.get(key), kinds[key]) for key in kinds):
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

    def run_dir(self, planned: PlannedCase, arm: Arm, number: int, is_rerun: bool = False) -> str:
        """The folder of one run. A rerun's name keeps it out of skill-creator's rates."""
        case_dir = f"eval-{safe_name(str(planned.case.id))}"
        return os.path.join(self.path, case_dir, arm, f"{'rerun' if is_rerun else 'run'}-{number}")

    def had_the_same_others(self, planned: PlannedCase) -> bool:
        """Whether the skills beside a case are as they were, as far as `run.json` tells."""
        stored = self.manifest.get("others", {}).get(planned.key, [planned.others_digest])
        return planned.others_digest in stored

    def covers(self, planned: PlannedCase) -> bool:
        """Whether this case, or an earlier form of it, was meant to be run here."""
        case_dir = os.path.dirname(os.path.dirname(self.run_dir(planned, "with_skill", 1)))
        return planned.key in self.manifest["cases"] or os.path.isdir(case_dir)

    def has_a_run_of(self, planned: PlannedCase) -> bool:
        """Whether some run of this case went to its end."""
        numbers = range(1, self.manifest["runs"] + 1)
        folders = (self.run_dir(planned, arm, number) for arm in planned.arms for number in numbers)
        return any(load_run(folder, planned, skill=None) for folder in folders)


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
    inputs = _given_files(case)
    others = {
        name: data
        for name, data in run.files.others.items()
        if name not in inputs or name not in run.files.intact
    }
    for name, data in others.items():
        write_output(os.path.join(folder, _OTHERS, name), data)
    seen = {
        "format_version": FORMAT_VERSION,
        **run.files.to_data(),
        "others": list(others),
        "had_secrets": run.had_secrets,
        "scores": {digest: _score_data(score) for digest, score in run.live_scores.items()},
    }
    save_json(os.path.join(folder, "seen.json"), seen)
    save_transcript(folder, transcript)
    save_judge_replies(folder, run.judge_replies)
    seconds = transcript.seconds
    timing = {"total_tokens": transcript.usage.tokens or 0, "duration_ms": round(seconds * 1000)}
    save_json(os.path.join(folder, "timing.json"), {**timing, "total_duration_seconds": seconds})
    error = run.error and {"kind": run.error.kind, "message": run.error.message}
    state = {"case": planned.key, "skill": skill, "outputs": list(run.outputs), "fault": error}
    save_json(os.path.join(folder, "state.json"), {"format_version": FORMAT_VERSION, **state})


def _given_files(case: AgentCase) -> dict[str, bytes]:
    """The files that the agent is known to have started with, and that a run need not store."""
    return {} if case.setup else {file.path: file.content for file in case.files}


def _score_data(score: Score) -> dict[str, Any]:
    return {"text": score.label, "passed": score.passed, "evidence": score.evidence}


def save_scores(folder: str, run: Run, checks: Sequence[Check]) -> None:
    """Write `grading.json`, for a run that was graded on these checks.

    A run with a check that has no verdict gets one only if it has failed: other readers of the file
    would take the rest for a pass.
    """
    assert run.transcript is not None
    save_judge_replies(folder, run.judge_replies)
    undecided = [score.label for score in run.scores or () if score.status == "error"]
    if undecided and not run.has_failed:
        return
    calls = run.transcript.calls
    decided = [score for score in run.scores or () if score.status != "error"]
    shown = [score for score in decided if not (score.is_precondition and score.passed)]
    data = {
        "format_version": FORMAT_VERSION,
        "expectations": list(map(_score_data, shown)),
        "summary": tally([score.passed for score in shown]),
        "execution_metrics": {
            "tool_calls": Counter(call.tool for call in calls),
            "total_tool_calls": len(calls),
            "errors_encountered": sum(call.failed for call in calls),
        },
        "preconditions": [score.label for score in run.scores or () if score.is_precondition],
        "judge_usage": run.judging.to_data(),
        "checks": list(map(check_digest, checks)),
        **({"undecided": undecided} if undecided else {}),
    }
    save_json(os.path.join(folder, "grading.json"), data)


def tally(verdicts: Sequence[bool]) -> dict[str, float]:
    """The four numbers that each of these files has."""
    passed = sum(verdicts)
    total = len(verdicts)
    rate = round(passed / total, 4) if total else 0.0
    return {"pass_rate": rate, "passed": passed, "failed": total - passed, "total": total}


def load_run(
    folder: str, planned: PlannedCase, skill: str | None, checks: Sequence[Check] | None = None
) -> Run | None:
    """A stored run that went to its end, of this case and, if given, this digest of the skill.

    It has its scores only if it was graded on these `checks`.
    """
    if not (state := load_json(os.path.join(folder, "state.json"))):
        return None
    try:
        if state["fault"] or state["case"] != planned.key or skill not in (None, state["skill"]):
            return None
        transcript = Transcript.from_data(load_json(os.path.join(folder, "transcript.json")) or {})
        outputs = _stored_files(os.path.join(folder, "outputs"), state["outputs"])
        run = Run(transcript, RunFiles(changed=outputs))
        if seen := load_json(os.path.join(folder, "seen.json")):
            files = RunFiles.from_data(seen)
            others = {
                n: data for n, data in _given_files(planned.case).items() if n in files.intact
            }
            others |= _stored_files(os.path.join(folder, _OTHERS), seen["others"])
            run.files = replace(files, changed=outputs, others=others)
            run.had_secrets = seen["had_secrets"]
            run.live_scores = {digest: _score(data) for digest, data in seen["scores"].items()}
        if grading := load_json(os.path.join(folder, "grading.json")):
            scores = _stored_scores(grading)
            if checks is not None and _is_graded_on(checks, grading, scores):
                run.scores = scores
            run.judging = Usage.from_data(grading["judge_usage"])
    except (KeyError, TypeError, AttributeError, DocumentError):
        raise damaged(folder, "a file of this stored run is missing or changed") from None
    return run


def _stored_files(folder: str, names: Sequence[str]) -> dict[str, bytes]:
    top = os.path.realpath(folder)
    paths = {name: os.path.realpath(os.path.join(top, name)) for name in names}
    return {
        n: read_file(path, _MAX_BYTES) for n, path in paths.items() if path.startswith(top + os.sep)
    }


def _is_graded_on(
    checks: Sequence[Check], grading: Mapping[str, Any], scores: Sequence[Score]
) -> bool:
    if "undecided" in grading:
        return False
    if "checks" in grading:
        return bool(grading["checks"] == list(map(check_digest, checks)))
    # Release 0.1.0 stored only the labels.
    labels = [s.label for s in scores if not s.is_precondition and s.label != BREAKS_WITHOUT]
    return labels == [check.label for check in checks]


def _score(data: Mapping[str, Any]) -> Score:
    return Score.verdict(data["text"], data["passed"], data["evidence"])


def _stored_scores(grading: Mapping[str, Any]) -> list[Score]:
    """The scores in `grading.json`, where a precondition that held has its label alone."""
    preconditions = grading["preconditions"]
    shown = list(map(_score, grading["expectations"]))
    labels = {score.label for score in shown}
    met = [Score.verdict(label, True, "") for label in preconditions if label not in labels]
    return [replace(s, is_precondition=s.label in preconditions) for s in shown + met]
