"""The agent that writes fresh answers, and the judge."""

from __future__ import annotations

from threading import Event

from skill_evals.truth.context import CLIContext
from skill_evals.truth.judging import Answer, Judge
from skill_evals.truth.layout import Place
from skill_evals.truth.manifest import Manifest


class Models:
    def __init__(self, place: Place, context: CLIContext, manifest: Manifest) -> None:
        self.agent: str | None = None
        self.judge: Judge | None = None
        self.warnings: list[str] = []

    def answer(self, prompt: str, stop: Event) -> Answer | None:
        return None
