"""What `test` says on standard error: how much it will do, and how far it is."""

from __future__ import annotations

import os
import shutil
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Sequence

from skill_evals.behavior.advice import unhonoured_lines
from skill_evals.behavior.plan import Arm, Plan, RunOptions
from skill_evals.behavior.report.failures import ARM_WORDS
from skill_evals.behavior.results import Batch
from skill_evals.behavior.runner import Job, Runner
from skill_evals.behavior.workspace import SUFFIX
from skill_evals.cli.output import print_error, write_stderr
from skill_evals.harness.engine import Engine, Run
from skill_evals.util.checkout import checkout_root
from skill_evals.util.paths import is_within
from skill_evals.util.text import code, count, listed, printable, shorten

_CLEAR = "\r\x1b[K"


def announce(runner: Runner, engine: Engine, options: RunOptions) -> None:
    """Print the size of the run and its limits, before anything is spent."""
    settings = engine.settings
    runs, judge_calls, stored, _, tokens, cost = runner.workload
    plans = list(dict.fromkeys(batch.plan for batch in runner.batches))
    if len(plans) <= 3:
        for target in (plan.target for plan in plans):
            print_error(f"{target.label} is graded as {target.type.type}: {target.type.reason}.")
    for plan in plans:
        _announce_gaps(plan, engine)
    if options.resume and not stored:
        print_error("No stored run has this skill, agent and options, so this one starts anew.")
    work = f"{count(runs, 'run')} on {listed([agent.label for agent in settings.agents])}"
    work += f", and {count(judge_calls, 'call')} to the judge" if judge_calls else ""
    work += f"; {stored:,} already stored" if stored else ""
    if any(planned.case.user for plan in plans for planned in plan.cases):
        work += ". A simulated user adds calls for each turn"
    turns = count(settings.max_agent_turns, "turn")
    limits = [f"{settings.timeout_secs:g} s and {turns} an answer"]
    if any(p.case.timeout or p.case.max_turns for plan in plans for p in plan.cases):
        limits[0] += " (cases set their own, unless you do)"
    limits += [f"${settings.max_cost_usd:g} in all"] if settings.max_cost_usd else []
    limits += [f"{count(settings.max_tokens, 'token')} in all"] if settings.max_tokens else []
    tools = listed(["files", "skills", *settings.allow])
    print_error(f"Making {work}.")
    likely = [f"${cost:.{2 if cost >= 0.1 else 3}f}"] if cost else []
    likely += [count(round(float(f"{tokens:.2g}")), "token")] if tokens else []
    if likely:
        print_error(f"Likely cost, by the history: about {listed(likely)}.")
    if runner.may_rerun:
        print_error(
            f"A suspected regression is run up to {count(options.max_reruns, 'more time')}."
        )
    print_error(f"Limits: {listed(limits)}. Tools: {tools}.")


def announce_reruns(cases: int, most: int) -> None:
    """Print how much the test for regressions may add."""
    more = count(most, "more run")
    print_error(f"Rerunning {count(cases, 'case')} to tell a change from chance: at most {more}.")


def _announce_gaps(plan: Plan, engine: Engine) -> None:
    cases = [planned.case for planned in plan.cases]
    refused = defaultdict(list)
    for case in cases:
        errors = (engine.refusal(case, agent) for agent in engine.settings.agents)
        for message in dict.fromkeys(error.message for error in errors if error):
            refused[message].append(code(str(case.id)))
    for message, ids in refused.items():
        print_error(f"{plan.target.label}: not running {listed(ids)}: {message}.")
    for line in unhonoured_lines(cases, blocks=False):
        print_error(f"{plan.target.label}: not used: {line}")


class Progress:
    """A line for each run that ends. On a terminal, a last line shows those under way."""

    def __init__(self, runner: Runner) -> None:
        self._total = runner.workload.steps
        self._done = 0
        self._names_agent = len({batch.agent for batch in runner.batches}) > 1
        self._running: dict[tuple[Job, Arm], float] = {}
        self._lock = threading.Lock()
        self._finished = threading.Event()
        is_terminal = sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._clear = _CLEAR if is_terminal else ""

    def __enter__(self) -> Progress:
        if self._clear:
            threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._finished.set()
            write_stderr(f"{self._clear}\n")

    def __call__(self, job: Job, arm: Arm, run: Run | None) -> None:
        with self._lock:
            if run is None:
                self._running[job, arm] = time.monotonic()
                return
            seconds = time.monotonic() - self._running.pop((job, arm))
            self._done += not job.is_rerun
            status = "pass " if run.passed else "fail " if run.has_failed else "ERROR"
            name = f"{job.batch.plan.target.label} {shorten(str(job.planned.case.id), 40)}"
            if job.is_rerun or job.number > 1:
                name += f", {'rerun' if job.is_rerun else 'run'} {job.number}"
            name += ARM_WORDS[arm]
            name += f", on {job.batch.agent.label}" if self._names_agent else ""
            counter = f"[{self._done:>{len(str(self._total))}}/{self._total}]"
            if job.is_rerun:
                counter = f"[{'+':^{len(counter) - 2}}]"
            write_stderr(
                self._clear + printable(f"{counter} {status} {name} ({seconds:.1f} s)") + "\n"
            )

    def _tick(self) -> None:
        while not self._finished.wait(0.25):
            with self._lock:
                now = time.monotonic()
                running = self._running.items()
                each = [f"{job.planned.case.id} ({now - at:.0f} s)" for (job, _), at in running]
                if each and not self._finished.is_set():
                    width = max(shutil.get_terminal_size().columns - 1, 10)
                    write_stderr(_CLEAR + shorten(printable(f"running: {', '.join(each)}"), width))


def suggest_ignoring(batches: Sequence[Batch]) -> None:
    """Suggest a line for .gitignore, since transcripts do not belong in git."""
    for batch in batches:
        root = checkout_root(batch.workspace)
        if root and os.path.isdir(batch.folder.path):
            ignored = batch.plan.target.skill.tree.ignored(os.path.dirname(batch.workspace))
            if not any(is_within(batch.folder.path, path) for path in ignored):
                print_error(f"Add `*{SUFFIX}/` to .gitignore, to keep the results out of git.")
                return
