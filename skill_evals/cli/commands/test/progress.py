"""What `test` says on standard error: how much it will do, and how far it is."""

from __future__ import annotations

import os
import shutil
import sys
import threading
import time
from collections.abc import Sequence

from skill_evals.behavior.plan import Arm
from skill_evals.behavior.results import Batch
from skill_evals.behavior.runner import Job, Runner
from skill_evals.behavior.workspace import SUFFIX
from skill_evals.cli.output import note, print_error
from skill_evals.harness.engine import Run
from skill_evals.harness.settings import RunSettings
from skill_evals.util.checkout import checkout_root
from skill_evals.util.paths import is_within
from skill_evals.util.text import count, listed, printable, shorten

_CLEAR = "\r\x1b[K"
_ARMS = {"with_skill": "", "without_skill": ", without the skill", "old_skill": ", at the base"}


def announce(runner: Runner, settings: RunSettings, resumes: bool) -> None:
    """The size of the run and its limits, before anything is spent."""
    runs, judgings, kept = runner.workload
    plans = list(dict.fromkeys(batch.plan for batch in runner.batches))
    for target in (plan.target for plan in plans if len(plans) <= 3):
        print_error(f"{target.label} is graded as {target.type.type}: {target.type.reason}.")
    if resumes and not kept:
        print_error("No stored run has this skill, agent and options, so this one starts anew.")
    work = f"{count(runs, 'run')} on {listed([agent.label for agent in settings.agents])}"
    work += f", and {count(judgings, 'call')} to the judge" * bool(judgings)
    work += f"; {kept:,} already stored" * bool(kept)
    if any(case.scenario.user for plan in plans for case in plan.cases):
        work += ". A simulated user adds calls for each turn"
    limits = [
        f"{settings.timeout_secs:g} s and {count(settings.max_agent_turns, 'turn')} an answer"
    ]
    limits += [f"${settings.max_cost_usd:g} in all"] if settings.max_cost_usd else []
    limits += [f"{count(settings.max_tokens, 'token')} in all"] if settings.max_tokens else []
    tools = listed(["files", "skills", *settings.allow])
    print_error(f"Making {work}.", f"Limits: {listed(limits)}. Tools: {tools}.")


class Progress:
    """A line for each run that ends. On a terminal, a last line shows those under way."""

    def __init__(self, runner: Runner, quiet: bool) -> None:
        self._quiet, self._total, self._done = quiet, runner.steps, 0
        self._names_agent = len({batch.agent for batch in runner.batches}) > 1
        self._running: dict[tuple[Job, Arm], float] = {}
        self._lock, self._over = threading.Lock(), threading.Event()
        is_terminal = bool(sys.stderr and sys.stderr.isatty()) and os.environ.get("TERM") != "dumb"
        self._is_live = is_terminal and not quiet

    def __enter__(self) -> Progress:
        if self._is_live:
            threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._over.set()
            note(_CLEAR * self._is_live + "\n" * (not self._quiet))

    def __call__(self, job: Job, arm: Arm, run: Run | None) -> None:
        with self._lock:
            if run is None:
                self._running[job, arm] = time.monotonic()
                return
            seconds = time.monotonic() - self._running.pop((job, arm))
            self._done += 1
            status = "ERROR" if run.fault else "pass " if run.passed else "fail "
            name = f"{job.batch.plan.target.label} {shorten(str(job.case.scenario.id), 40)}"
            name += f", run {job.number}" * (job.number > 1) + _ARMS[arm]
            name += f", on {job.batch.agent.label}" * self._names_agent
            place = f"[{self._done:>{len(str(self._total))}}/{self._total}]"
            if not self._quiet:
                note(
                    _CLEAR * self._is_live
                    + printable(f"{place} {status} {name} ({seconds:.1f} s)")
                    + "\n"
                )

    def _tick(self) -> None:
        while not self._over.wait(0.25):
            with self._lock:
                now, width = time.monotonic(), shutil.get_terminal_size().columns - 1
                each = [
                    f"{j.case.scenario.id} ({now - at:.0f} s)"
                    for (j, _), at in self._running.items()
                ]
                if each and not self._over.is_set():
                    note(_CLEAR + shorten(printable(f"running: {', '.join(each)}"), max(width, 10)))


def suggest_ignoring(batches: Sequence[Batch]) -> None:
    """Transcripts do not belong in git."""
    for batch in batches:
        root = checkout_root(batch.workspace)
        if root and os.path.isdir(batch.folder.path):
            ignored = batch.plan.target.skill.tree.ignored(os.path.dirname(batch.workspace))
            if not any(is_within(batch.folder.path, path) for path in ignored):
                print_error(f"Add `*{SUFFIX}/` to .gitignore, to keep the results out of git.")
                return
