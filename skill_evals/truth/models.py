"""The agent that writes fresh answers, and the judge. Both are the behaviour runner's."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from threading import Event
from typing import TYPE_CHECKING

from skill_evals.truth.context import CLIContext
from skill_evals.truth.scoring.judged import Judge, Verdict
from skill_evals.truth.scoring.traces import Answer
from skill_evals.truth.store.layout import TruthLayout
from skill_evals.truth.store.manifest import Manifest
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, fenced

if TYPE_CHECKING:
    from skill_evals.harness.engine import Run

_LANGUAGES = {".py": "python", ".sql": "sql", ".yaml": "yaml", ".yml": "yaml", ".json": "json"}
_LONGEST_FILE = 200_000


class Models:
    """Each is used only if it was chosen, and a dry run uses neither."""

    def __init__(
        self, layout: TruthLayout, context: CLIContext, manifest: Manifest, stop: Event
    ) -> None:
        self.agent: str | None = None
        self.judge: Judge | None = None
        self.warnings: list[str] = []
        if not (context.agent or context.judge):
            return
        if context.mode == "dry_run":
            self.warnings.append("A dry run calls no agent and no judge.")
            return
        from skill_evals.harness import service
        from skill_evals.harness.engine import Engine

        settings = context.run_settings()
        self._engine = Engine(settings, stop)
        self.judge = self._judge if context.judge else None
        if context.agent:
            if len(settings.agents) > 1:
                remedy = "Give one `--agent` and one `--model`."
                raise UsageError("ground truth takes its answers from one agent", remedy)
            skill = layout.skill(manifest.source_path)
            self._skill = service.find_skill(skill.folder if skill else layout.name)
            self.agent = "/".join(filter(None, (settings.agents[0].name, settings.agents[0].model)))

    def answer(self, prompt: str) -> Answer | None:
        """A fresh answer, or None in a replay. Raises ServiceError."""
        if self.agent is None:
            return None
        from skill_evals.harness import service

        run = service.answer(self._engine, self._skill, prompt)
        if run.fault:
            raise run.fault
        return _as_answer(run)

    def _judge(self, criteria: Sequence[str], prompt: str, answer: str) -> list[Verdict]:
        from skill_evals.harness import service

        grades = service.judge_answer(self._engine, prompt, answer, criteria)
        return [Verdict(grade.passed, grade.evidence) for grade in grades]


def _as_answer(run: Run) -> Answer:
    transcript = run.transcript
    assert transcript is not None  # a run with no fault has one
    usage = transcript.usage
    spent = {"total": usage.tokens, "input": usage.input_tokens, "output": usage.output_tokens}
    return Answer(
        "\n\n".join([transcript.answer, *_files(run.outputs, transcript.answer)]),
        [call.native for call in transcript.calls] if transcript.sees_tools else None,
        {kind: tokens for kind, tokens in spent.items() if tokens is not None},
        list(run.outputs),
    )


def _files(outputs: Mapping[str, bytes], said: str) -> Iterator[str]:
    """An agent often puts its code in a file and only mentions it. That code is its answer too."""
    for path, data in sorted(outputs.items()):
        language, text = _LANGUAGES.get(os.path.splitext(path)[1]), data.decode("utf-8", "replace")
        if language and len(text) <= _LONGEST_FILE and text.strip() not in said:
            yield f"The file {code(path, 200)}:\n\n{fenced(text, language)}"
