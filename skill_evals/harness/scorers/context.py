"""What a scorer may look at, and what several scorers share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skill_evals.harness.adapters import ADAPTERS
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.errors import AgentError
from skill_evals.harness.judges.base import Verdict
from skill_evals.harness.run_files import RunFiles
from skill_evals.harness.transcript import Transcript
from skill_evals.model.score import Scorer
from skill_evals.suites.checks import Criterion
from skill_evals.suites.mocks import Mock
from skill_evals.suites.patterns import Pattern
from skill_evals.util.user_regex import PatternError


@dataclass(frozen=True)
class RunContext:
    """A finished run, with the mocks that applied to it, and the judge's verdicts on it.

    `skill` is the one under test, which the test may have `invoked` by name. With a simulated
    user, nobody knows which turn will hold the answer, so it `spans_turns`.
    """

    transcript: Transcript
    files: RunFiles = field(default_factory=RunFiles)
    mocks: Sequence[Mock] = ()
    skill: Bundle | None = None
    invoked: bool = False
    verdicts: Mapping[Criterion, Verdict] = field(default_factory=dict)
    spans_turns: bool = False

    @property
    def answer(self) -> str:
        """What the user saw."""
        answers = self.transcript.dialogue[1::2]
        return "\n\n".join(m.text for m in (answers if self.spans_turns else answers[-1:]))

    @property
    def is_claude_code(self) -> bool:
        """Whether the calls have the names and keys that most patterns are written for."""
        return self.transcript.agent == "claude-code"

    @property
    def works_in_shell(self) -> bool:
        """Whether the agent has no other way to read, search or load a skill."""
        adapter = ADAPTERS.get(self.transcript.agent)
        return adapter is not None and adapter.always_has_shell


# The Scorer of each kind of check.
Scorers = dict[type, Scorer[Any, RunContext]]


def offsets(pattern: Pattern, text: str, every: bool = False) -> list[int]:
    """Where the first match starts, or `every` one. To take too long leaves no verdict."""
    try:
        if every:
            return pattern.offsets(text)
        first = pattern.first_offset(text)
        return [] if first is None else [first]
    except PatternError as error:
        raise AgentError("limit", f"the pattern {pattern.shown} {error}", "Simplify it.") from None


def times_wanted(least: int, most: int | None) -> str:
    """Bounds on a count, in words."""
    if most is None:
        return f"at least {least:,}"
    if least == most:
        return f"{most:,}" if most else "none"
    return f"{least:,} to {most:,}" if least else f"at most {most:,}"
