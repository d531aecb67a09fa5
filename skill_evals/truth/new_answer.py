"""Trying a new answer. If all its code ran it is approved, and otherwise it waits for review."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skill_evals.harness.transcript import Usage
from skill_evals.truth import extra
from skill_evals.truth.context import CLIContext
from skill_evals.truth.evaluator import CaseEvaluator
from skill_evals.truth.results import CaseResult, Execution, Mode
from skill_evals.truth.review.candidates import Candidate
from skill_evals.truth.review.diagnosis import diagnose
from skill_evals.truth.scoring.inputs import Expectations, ExpectedPattern
from skill_evals.truth.scoring.text import pattern_faults
from skill_evals.truth.store.cases import TruthCase
from skill_evals.truth.store.fixture_config import (
    TestFixtureConfig,
    fixtures_data,
    validate_fixtures,
)
from skill_evals.truth.store.layout import ROUTING, TruthLayout
from skill_evals.truth.store.manifest import load_manifest
from skill_evals.truth.store.truth_file import now
from skill_evals.util.errors import ServiceError, UsageError
from skill_evals.util.text import count


@dataclass(frozen=True)
class NewAnswer:
    """A new answer's result. `reason` is why it needs review, and `path` where it was saved."""

    candidate: Candidate
    result: CaseResult
    mode: Mode
    reason: str
    warnings: tuple[str, ...]
    path: str | None = None
    usage: Usage = field(default=Usage(), compare=False)


def expectations_of(
    facts: Sequence[str], patterns: Sequence[str], guidelines: Sequence[str]
) -> dict[str, Sequence[object]]:
    """What a user asks of an answer, as the files have it. Raises UsageError for a bad pattern."""
    if any(isinstance(texts, str) for texts in (facts, patterns, guidelines)):
        raise UsageError("facts, patterns and guidelines are lists", "Put the text in one.")
    if not all(text.strip() for text in (*facts, *patterns, *guidelines)):
        raise UsageError("a fact, pattern or guideline is empty", "Fill it in, or leave it out.")
    if faults := pattern_faults([ExpectedPattern(pattern) for pattern in patterns]):
        raise UsageError(faults[0], "Correct it.")
    given: dict[str, Sequence[object]] = {
        "expected_facts": list(facts),
        "expected_patterns": [{"pattern": pattern, "min_count": 1} for pattern in patterns],
        "guidelines": list(guidelines),
    }
    return {key: items for key, items in given.items() if items}


def try_answer(
    layout: TruthLayout,
    context: CLIContext,
    prompt: str,
    response: str | None,
    expected: Mapping[str, Sequence[Any]],
    fixtures: TestFixtureConfig | None,
) -> NewAnswer:
    """Run and score an answer, and write nothing. If a service fails, raises ServiceError."""
    extra.require(extra.SCORING)
    if layout.name == ROUTING:
        raise UsageError("a routing case has no answer to try", "Write it in the file yourself.")
    if not prompt.strip():
        raise UsageError("the prompt is empty", "Give `--prompt`.")
    if context.agent and response is not None:
        raise UsageError("there is both an answer and an agent to write one", "Give one of them.")
    if (not context.agent or context.mode == "dry_run") and not (response or "").strip():
        raise UsageError("there is no answer", "Give `--response-file`, or `--agent` to get one.")
    if fixtures:
        validate_fixtures(fixtures, layout)
    manifest = load_manifest(layout)
    expectations = Expectations(
        facts=tuple(expected.get("expected_facts", ())),
        patterns=tuple(
            ExpectedPattern(item["pattern"]) for item in expected.get("expected_patterns", ())
        ),
        guidelines=tuple(expected.get("guidelines", ())),
    )
    name = f"grp_{now()[:10].replace('-', '')}_{os.urandom(4).hex()}"
    evaluator = CaseEvaluator(layout, context, manifest)
    case = TruthCase(
        name,
        path=layout.file("ground_truth"),
        line=1,
        prompt=prompt,
        response=response,
        expectations=expectations,
        fixtures=fixtures,
    )
    [result] = evaluator.run([case])
    for score in result.scores.values():
        if score.status == "error" and score.details:
            kind = UsageError if score.bad_input else ServiceError
            remedy = " ".join(["Nothing was saved.", *evaluator.session.left_behind])
            raise kind(score.details[0].rstrip("."), remedy)
    mode = evaluator.session.mode
    reason = _reason_for_review(result)
    ran = [done for done in result.executions if done.status != "skip"]
    metadata: dict[str, Any] = {"source": evaluator.agent or "given"}
    if not reason:
        metadata["execution_verified"] = {"mode": mode, "verified_date": now()[:10]}
    skill = layout.skill(manifest.source_path)
    data = {
        "id": name,
        "skill_name": layout.name,
        "status": "pending" if reason else "approved",
        "prompt": prompt,
        "response": result.response or "",
        "expectations": dict(expected) or None,
        "fixtures": fixtures and fixtures_data(fixtures),
        "execution_success": all(done.success for done in result.executions) if ran else None,
        "code_blocks_found": len(result.executions),
        "code_blocks_passed": sum(done.success for done in ran),
        "execution_details": [_details(done, mode) for done in result.executions],
        "diagnosis": diagnose(result, skill, layout.root),
        "metadata": metadata,
        "skill_version": skill and skill.written_version,
        "created_at": now(),
        "reviewer": None if reason else "auto",
        "reviewed_at": None if reason else now(),
    }
    candidate = Candidate({key: value for key, value in data.items() if value is not None})
    return NewAnswer(
        candidate, result, mode, reason, tuple(evaluator.warnings), usage=evaluator.usage
    )


def _reason_for_review(result: CaseResult) -> str:
    skipped = [done for done in result.executions if done.status == "skip"]
    if failed := [name for name, s in result.scores.items() if s.status == "fail" and s.details]:
        return f"`{failed[0]}` failed"
    if skipped:
        return f"{count(len(skipped), 'block')} did not run: {skipped[0].error}"
    return "" if result.executions else "the answer has no code to run"


def _details(done: Execution, mode: Mode) -> dict[str, object]:
    return {
        "language": done.language,
        "line": done.line,
        "success": None if done.status == "skip" else done.success,
        "output": done.output,
        "error": done.error or None,
        "execution_time_ms": round(done.seconds * 1000, 1),
        "execution_mode": mode,
        **done.compute,
    }
