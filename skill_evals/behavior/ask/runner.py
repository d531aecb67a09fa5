"""Making the requests, and keeping each answer whatever happens to the rest."""

import threading
import time
from collections.abc import Callable, Collection, Sequence

from skill_evals.behavior.ask.model import Model
from skill_evals.behavior.ask.plan import Prompt, RequestPlan
from skill_evals.harness.errors import AgentError, over_budget
from skill_evals.routing.answers.file import AnswersFile, StoredAnswer
from skill_evals.util.edits import FileEdits, edit_files

# After so many in a row, nothing more is sent.
MAX_FAILURES = 3
MAX_UNREADABLE = 10
_SAVE_SECONDS = 5

Listener = Callable[[Prompt, AgentError | None], None]


def save(path: str, answers: Sequence[StoredAnswer], keep: Collection[str] | None = None) -> int:
    """Add answers to the file as it is now. With `keep`, drop all others, and give their number."""

    def write(edits: FileEdits) -> int:
        stored = AnswersFile(path, keep_both_sides=True)
        lines = [answer.line() for answer in stored.answers]
        dropped = {at for at, line in enumerate(lines) if keep is not None and line not in keep}
        if answers or dropped or stored.conflict:
            edits.put(path, stored.content, stored.rewritten(answers, dropped))
        return len(dropped)

    return edit_files(write)


class RequestRunner:
    """Asks a model about a plan's unanswered prompts.

    `answers` and `errors` are this run's, and `stopped_by` is the error that ended it early.
    """

    def __init__(self, plan: RequestPlan, model: Model, path: str) -> None:
        self.requests = plan.unanswered
        self.answers: list[StoredAnswer] = []
        self.errors: dict[Prompt, AgentError] = {}
        self.stopped_by: AgentError | None = None
        self._restored = plan.restored
        self._model = model
        self._path = path
        self._lock = threading.Lock()
        self._streak: list[AgentError] = []
        self._next_save = 0.0

    def run(self, listener: Listener) -> None:
        """The first request goes alone: it fills the vendor's cache, or shows a wrong key."""
        try:
            for prompts in (self.requests[:1], self.requests[1:]):
                self._model.engine.each(lambda prompt: self._ask(prompt, listener), prompts)
        finally:
            self._save()

    def _ask(self, prompt: Prompt, listener: Listener) -> None:
        if self.stopped_by:
            return
        catalog = prompt.catalog
        question = prompt.question
        try:
            name = self._model.choose(catalog.descriptions(question.pool), question.prompt)
        except AgentError as error:
            with self._lock:
                self._note(prompt, error, listener)
            return
        chosen = None if name is None else catalog.shown(question.pool)[name]
        with self._lock:
            answer = catalog.answer(prompt.questions, chosen, self._model.name)
            prompt.answer = answer._replace(revision=prompt.next_revision)
            self.answers.append(prompt.answer)
            self._streak.clear()
            if time.monotonic() >= self._next_save:
                self._save()
            listener(prompt, None)

    def _note(self, prompt: Prompt, error: AgentError, listener: Listener) -> None:
        if error.args == over_budget().args:  # this one was not sent
            self.stopped_by = self.stopped_by or error
            return
        self.errors[prompt] = error
        listener(prompt, error)
        self._streak.append(error)
        failures = sum(earlier.kind != "protocol" for earlier in self._streak)
        if error.is_fatal or failures >= MAX_FAILURES or len(self._streak) >= MAX_UNREADABLE:
            self.stopped_by = self.stopped_by or error

    def _save(self) -> None:
        save(self._path, [*self._restored, *self.answers])
        self._next_save = time.monotonic() + _SAVE_SECONDS
