"""Making the planned runs, storing each as it ends, and reusing those that are stored."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean
from typing import Any, NamedTuple

from skill_evals.behavior import history
from skill_evals.behavior.plan import Arm, Plan, PlannedCase, RunOptions
from skill_evals.behavior.regressions import RegressionTest
from skill_evals.behavior.results import Batch, CaseRuns
from skill_evals.behavior.sequential import significance
from skill_evals.behavior.skill_types import BREAKS_WITHOUT, baseline_score
from skill_evals.behavior.workspace import RunFolder, load_run, save_run, save_scores, workspace_of
from skill_evals.harness.bundle import digest_of
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.engine import Engine, Run
from skill_evals.harness.errors import AgentError
from skill_evals.harness.scorers import judge_calls
from skill_evals.harness.transcript import Usage
from skill_evals.model.score import Score
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code


@dataclass(eq=False)
class Job:
    """One numbered run of a case, in each of its arms. `runs` starts with those that are stored."""

    batch: Batch
    planned: PlannedCase
    number: int
    runs: dict[Arm, Run]
    arms: tuple[Arm, ...]
    is_rerun: bool = False

    def run_dir(self, arm: Arm) -> str:
        """Where the run of an arm is stored."""
        return self.batch.folder.run_dir(self.planned, arm, self.number, self.is_rerun)

    def skill_digest(self, arm: Arm) -> str:
        """The digest of the skill that an arm gets, if it gets one.

        `run.json` vouches for the skills beside it, but not for those at the base, which may move.
        """
        skill = self.batch.plan.skill_for(arm)
        if skill and arm == "old_skill" and self.planned.old_others:
            return digest_of({s.name: s.digest.encode() for s in (skill, *self.planned.old_others)})
        return skill.digest if skill else ""

    def is_open(self, arm: Arm) -> bool:
        """Whether that run is still to be made or graded."""
        run = self.runs.get(arm)
        return run is None or (run.scores is None and not run.error)


class Workload(NamedTuple):
    """What a Runner will do. `steps` counts the runs that are still to be made or graded.

    `tokens` and `cost_usd` are what history suggests for the runs, if it has any.
    """

    runs: int
    judge_calls: int
    stored: int
    steps: int
    tokens: float | None
    cost_usd: float | None


class Spending(NamedTuple):
    """What a Runner has done. Stored runs do not count, and `runs` includes the `reruns`."""

    runs: int
    reruns: int
    usage: Usage
    was_judged: bool


# Called for a run when it starts, with None, and when it has ended.
OnRun = Callable[[Job, Arm, Run | None], None]
# Called before the first rerun, with the number of cases and the most runs that they may take.
OnReruns = Callable[[int, int], None]


class Runner:
    """Runs the plans. All that can be refused is refused on making one, before any is spent."""

    def __init__(self, plans: Sequence[Plan], engine: Engine, options: RunOptions) -> None:
        self._engine = engine
        self._options = options
        self.batches: list[Batch] = []
        self._made: list[Job] = []  # once for each time that an agent was started
        self._jobs: list[Job] = []
        self._expectations = 0
        self._histories: dict[Batch, dict[str, Any]] = {}
        try:
            for plan in plans:
                for agent in engine.settings.agents:
                    self._add(plan, agent)
        except BaseException:
            self._discard_empty_folders()
            raise

    @property
    def workload(self) -> Workload:
        """What `run` will do."""
        every = [(job, arm) for job in self._jobs for arm in job.arms]
        to_do = [job.planned.for_arm(arm) for job, arm in every if job.is_open(arm)]
        return Workload(
            runs=sum(arm not in job.runs for job, arm in every),
            judge_calls=sum(judge_calls(case.checks) for case in to_do),
            stored=sum(not run.error for job in self._jobs for run in job.runs.values()),
            steps=len(to_do),
            tokens=self._likely("tokens"),
            cost_usd=self._likely("cost_usd"),
        )

    @property
    def may_rerun(self) -> bool:
        """Whether there is anything to suspect a regression against."""
        has_base = any("old_skill" in job.arms for job in self._jobs)
        has_history = any(stored["snapshots"] for stored in self._histories.values())
        return (
            (has_base or has_history) and self._options.max_reruns > 0 and not self._options.regrade
        )

    @property
    def spending(self) -> Spending:
        """What `run` has done."""
        reruns = sum(job.is_rerun for job in self._made)
        was_judged = any(run.judging.tokens for batch in self.batches for run in batch.runs)
        return Spending(len(self._made), reruns, self._engine.spent, was_judged)

    def _likely(self, measure: str) -> float | None:
        """The sum of what each run's case last took. One that is new is taken for an average."""
        known = {b: history.usage_by_case(h, b.agent, measure) for b, h in self._histories.items()}
        by_agent: dict[AgentSpec, list[float]] = defaultdict(list)
        for batch, by_case in known.items():
            by_agent[batch.agent] += by_case.values()
        usual = {agent: fmean(amounts) for agent, amounts in by_agent.items() if amounts}
        to_make = [job for job in self._jobs for arm in job.arms if arm not in job.runs]
        if not to_make or any(job.batch.agent not in usual for job in to_make):
            return None
        return sum(known[j.batch].get(j.planned.key, usual[j.batch.agent]) for j in to_make)

    def run(self, on_run: OnRun, on_reruns: OnReruns) -> list[Batch]:
        """Run every job. After Ctrl-C, those that had ended are stored, but no history."""
        options = self._options
        try:
            self._engine.each(lambda job: self._run_job(job, on_run), self._jobs)
            results = {(b, result.planned): result for b in self.batches for result in b.results}
            for job in self._jobs:
                for arm, run in job.runs.items():
                    results[job.batch, job.planned].runs.setdefault(arm, []).append(run)
            self._settle_regressions(on_run, on_reruns)
            for batch in self.batches:
                # Going over a part of a stored run must not shrink the record of the whole.
                keys = {result.planned.key for result in batch.results}
                is_part = keys < set(batch.folder.manifest["cases"])
                has_gaps = options.regrade and any(result.error for result in batch.results)
                if not (is_part or has_gaps):
                    history.record(batch, options.note)
        finally:
            self._discard_empty_folders()
        return self.batches

    def _settle_regressions(self, on_run: OnRun, on_reruns: OnReruns) -> None:
        """A thread settles one case before the next, so a short budget still buys verdicts."""
        limit = self._options.max_reruns
        tests = [(b, test) for b in self.batches for test in self._tests(b) if test.undecided]
        most = limit * sum(len(test.arms) for _, test in tests)
        announce = cache(lambda: on_reruns(len(tests), most))
        lock = threading.Lock()

        def on_rerun(job: Job, arm: Arm, run: Run | None) -> None:
            if arm not in job.runs:  # stored reruns may settle all, and then none is made
                with lock:
                    announce()
            on_run(job, arm, run)

        def settle(batch: Batch, test: RegressionTest) -> None:
            test.settle(partial(self._rerun, batch, test.result.planned, on_rerun), limit)

        self._engine.each(lambda pair: settle(*pair), tests)

    def _tests(self, batch: Batch) -> Iterator[RegressionTest]:
        earlier = history.earlier(batch)
        before = [
            earlier.verdicts[result.planned.key][found.text]
            for result in batch.results
            for found in result.expectations()
            if found.text in earlier.verdicts[result.planned.key]
        ]
        batch.earlier_rate = fmean(before) if before else None
        level = significance(self._expectations, batch.folder.manifest["runs"])
        for result in batch.results:
            yield RegressionTest(result, earlier.passes[result.planned.key], batch.plan.base, level)

    def _rerun(
        self, batch: Batch, planned: PlannedCase, on_run: OnRun, number: int, arms: tuple[Arm, ...]
    ) -> dict[Arm, Run]:
        options = self._options
        job = Job(batch, planned, number, runs={}, arms=arms, is_rerun=True)
        if options.resume or options.regrade:
            stored = {arm: self._reuse(job, arm) for arm in arms}
            job.runs = {arm: run for arm, run in stored.items() if run and not run.error}
        if options.regrade and len(job.runs) < len(arms):
            return {}
        self._run_job(job, on_run)
        return job.runs

    def _discard_empty_folders(self) -> None:
        for batch in self.batches:
            batch.folder.discard_if_empty()

    def _add(self, plan: Plan, agent: AgentSpec) -> None:
        options = self._options
        workspace = workspace_of(plan.target.skill, plan.target.label, options.workspace)
        stored_history = history.read_history(workspace)
        identity = {"agent": history.identity(agent), "model": agent.model}
        about = {**identity, "skill": plan.skill.digest, "skill_version": plan.target.version}
        manifest = {**about, "runs": options.runs, "cases": [planned.key for planned in plan.cases]}
        folder = self._stored(workspace, identity, plan) or RunFolder.create(workspace, manifest)
        if options.resume and options.runs > folder.manifest["runs"]:
            folder.save_manifest(runs=options.runs)
        others = defaultdict(list)
        for planned in (planned for planned in plan.cases if planned.others):
            others[planned.key].append(planned.others_digest)
        if others and not options.regrade:
            folder.save_manifest(others=others | folder.manifest.get("others", {}))
        batch = Batch(plan, agent, workspace, folder)
        self.batches.append(batch)
        self._histories[batch] = stored_history
        for planned in plan.cases:
            if options.regrade and not folder.covers(planned):
                batch.left_out += 1
                continue
            batch.results.append(CaseRuns(planned, options.min_rate))
            self._expectations += len(planned.case.checks)
            error = self._engine.refusal(planned.case, agent)
            for number in range(1, folder.manifest["runs"] + 1):
                job = Job(batch, planned, number, runs={}, arms=planned.arms)
                if error:
                    job.runs = {arm: Run(error=error) for arm in planned.arms}
                elif options.resume or options.regrade:
                    job.runs = {arm: run for arm in planned.arms if (run := self._reuse(job, arm))}
                self._jobs.append(job)

    def _stored(self, workspace: str, identity: dict[str, str], plan: Plan) -> RunFolder | None:
        """The latest folder that holds a whole run of any of these cases."""
        options = self._options
        if not (options.resume or options.regrade):
            return None
        # One folder holds the runs of one state of the skill, so resuming replaces no evidence.
        wanted = identity if options.regrade else identity | {"skill": plan.skill.digest}
        for folder in RunFolder.stored(workspace):
            is_same = wanted.items() <= folder.manifest.items()
            is_same &= options.regrade or all(map(folder.had_the_same_others, plan.cases))
            is_meant = is_same and options.stored in (None, folder.name)
            if is_meant and any(map(folder.has_a_run_of, plan.cases)):
                return folder
        if options.regrade or options.stored:
            what = code(options.stored) if options.stored else "run"
            message = f"{display(workspace)} has no {what} of these cases on {identity['agent']}"
            remedy = "Give the `--agent`, `--model`, `--allow` and `--catalog` that it had."
            raise UsageError(message, remedy)
        return None

    def _reuse(self, job: Job, arm: Arm) -> Run | None:
        regrade = self._options.regrade
        case = job.planned.for_arm(arm)
        digest = None if regrade else job.skill_digest(arm)
        run = load_run(job.run_dir(arm), job.planned, digest, None if regrade else case.checks)
        transcript = run.transcript if run else None
        if transcript and transcript.stopped and not self._engine.stop_reason(case, transcript):
            run = None  # it was cut short, and the case now asks for more
        if run and not regrade and run.scores is None and not self._can_grade(job, arm, run):
            run = None
        if regrade and not run:
            message = f"{job.batch.folder.name} holds no whole run of this case as it is now"
            return Run(error=AgentError("other", message, "Run it with `--resume`."))
        return run

    def _can_grade(self, job: Job, arm: Arm, run: Run) -> bool:
        """Whether a stored run shows all that the case's checks now look at."""
        return self._engine.can_grade(run, job.planned.for_arm(arm), job.batch.plan.skill_for(arm))

    def _run_job(self, job: Job, on_run: OnRun) -> None:
        for arm in filter(job.is_open, job.arms):
            on_run(job, arm, None)
            run = job.runs[arm] = job.runs.get(arm) or self._run_agent(job, arm)
            if not run.error:
                self._grade(job, arm, run)
            on_run(job, arm, run)

    def _run_agent(self, job: Job, arm: Arm) -> Run:
        plan = job.batch.plan
        case = job.planned.for_arm(arm)
        skill = plan.skill_for(arm)
        run = self._engine.run(case, job.batch.agent, skill, job.planned.others_for(arm))
        if run.transcript:
            self._made.append(job)
            # skill-creator sorts the ids, so they must be of one type.
            are_numbers = all(isinstance(planned.case.id, int) for planned in plan.cases)
            eval_id = case.id if are_numbers else str(case.id)
            save_run(job.run_dir(arm), run, job.planned, job.skill_digest(arm), eval_id)
        return run

    def _grade(self, job: Job, arm: Arm, run: Run) -> None:
        is_compared = job.planned.needs_baseline_failure and arm == "with_skill"
        baseline = job.runs.get("without_skill") if is_compared else None
        skill = job.batch.plan.skill_for(arm)
        self._engine.grade(run, job.planned.for_arm(arm), job.batch.agent, skill)
        if run.scores is not None:
            if baseline and baseline.error and not baseline.has_failed:
                run.error = run.error or baseline.error
                cause = f"No verdict: {baseline.error}"
                run.scores.append(Score("error", details=(cause,), label=BREAKS_WITHOUT))
            elif baseline:
                run.scores.append(baseline_score(baseline.scores or []))
            save_scores(job.run_dir(arm), run, job.planned.for_arm(arm).checks)
