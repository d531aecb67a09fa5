"""Making the planned runs, storing each as it ends, and reusing those that are stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skill_evals.behavior import history
from skill_evals.behavior.plan import Arm, Plan, PlannedCase, RunOptions
from skill_evals.behavior.results import Batch, CaseRuns
from skill_evals.behavior.skill_types import baseline_score
from skill_evals.behavior.workspace import RunFolder, load_run, save_run, save_scores, workspace_of
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.engine import Engine, Run, stop_reason
from skill_evals.harness.errors import AgentError
from skill_evals.harness.requirements import refusal
from skill_evals.harness.scorers import judge_calls
from skill_evals.harness.skill_paths import callable_by_name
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

    def run_dir(self, arm: Arm) -> str:
        """Where the run of an arm is stored."""
        return self.batch.folder.run_dir(self.planned, arm, self.number)

    def skill_digest(self, arm: Arm) -> str:
        """The digest of the skill that an arm gets, if it gets one."""
        skill = self.batch.plan.skill_for(arm)
        return skill.digest if skill else ""

    def is_open(self, arm: Arm) -> bool:
        """Whether that run is still to be made or graded."""
        run = self.runs.get(arm)
        return run is None or (run.scores is None and not run.error)


class Workload(NamedTuple):
    """What a Runner will do. `steps` counts the runs that are still to be made or graded."""

    runs: int
    judge_calls: int
    stored: int
    steps: int


# Called for a run when it starts, with None, and when it has ended.
OnRun = Callable[[Job, Arm, Run | None], None]


class Runner:
    """Runs the plans. All that can be refused is refused on making one, before any is spent."""

    def __init__(self, plans: Sequence[Plan], engine: Engine, options: RunOptions) -> None:
        self._engine = engine
        self._options = options
        self.batches: list[Batch] = []
        self._jobs: list[Job] = []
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
        every = [(job, arm) for job in self._jobs for arm in job.planned.arms]
        to_do = [job.planned.for_arm(arm) for job, arm in every if job.is_open(arm)]
        return Workload(
            runs=sum(arm not in job.runs for job, arm in every),
            judge_calls=sum(judge_calls(case.checks) for case in to_do),
            stored=sum(not run.error for job in self._jobs for run in job.runs.values()),
            steps=len(to_do),
        )

    def run(self, on_run: OnRun) -> list[Batch]:
        """Run every job. After Ctrl-C, those that had ended are stored, but no history."""
        options = self._options
        try:
            self._engine.each(lambda job: self._run_job(job, on_run), self._jobs)
            results = {(b, result.planned): result for b in self.batches for result in b.results}
            for job in self._jobs:
                for arm, run in job.runs.items():
                    results[job.batch, job.planned].runs.setdefault(arm, []).append(run)
            for batch in self.batches:
                # Going over a part of a stored run must not shrink the record of the whole.
                keys = {result.planned.key for result in batch.results}
                is_part = keys < set(batch.folder.manifest["cases"])
                has_gaps = options.regrade and any(result.error for result in batch.results)
                history.record(batch, options.note, options.base, keep=not (is_part or has_gaps))
        finally:
            self._discard_empty_folders()
        return self.batches

    def _discard_empty_folders(self) -> None:
        for batch in self.batches:
            batch.folder.discard_if_empty()

    def _add(self, plan: Plan, agent: AgentSpec) -> None:
        options = self._options
        workspace = workspace_of(plan.target.skill, plan.target.label, options.workspace)
        history.read_history(workspace)
        identity = {"agent": history.identity(agent), "model": agent.model}
        about = {**identity, "skill": plan.skill.digest, "skill_version": plan.target.version}
        manifest = {**about, "runs": options.runs, "cases": [planned.key for planned in plan.cases]}
        folder = self._stored(workspace, identity, plan) or RunFolder.create(workspace, manifest)
        if options.resume and options.runs > folder.manifest["runs"]:
            folder.save_manifest(runs=options.runs)
        batch = Batch(plan, agent, workspace, folder)
        self.batches.append(batch)
        for planned in plan.cases:
            if options.regrade and not folder.covers(planned):
                batch.left_out += 1
                continue
            batch.results.append(CaseRuns(planned, options.min_rate))
            error = refusal(planned.case, self._engine.settings.allow)
            for number in range(1, folder.manifest["runs"] + 1):
                job = Job(batch, planned, number, runs={})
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
        if transcript and transcript.stopped and not stop_reason(case, transcript):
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
        for arm in filter(job.is_open, job.planned.arms):
            on_run(job, arm, None)
            run = job.runs[arm] = job.runs.get(arm) or self._run_agent(job, arm)
            if not run.error:
                self._grade(job, arm, run)
            on_run(job, arm, run)

    def _run_agent(self, job: Job, arm: Arm) -> Run:
        plan = job.batch.plan
        case = job.planned.for_arm(arm)
        skill = plan.skill_for(arm)
        if skill and case.invoked:
            skill = callable_by_name(skill, job.batch.agent.name)
        run = self._engine.run(case, job.batch.agent, skill, job.planned.others)
        if run.transcript:
            # skill-creator sorts the ids, so they must be of one type.
            are_numbers = all(isinstance(planned.case.id, int) for planned in plan.cases)
            eval_id = case.id if are_numbers else str(case.id)
            save_run(job.run_dir(arm), run, job.planned, job.skill_digest(arm), eval_id)
        return run

    def _grade(self, job: Job, arm: Arm, run: Run) -> None:
        is_compared = job.planned.needs_baseline_failure and arm == "with_skill"
        baseline = job.runs.get("without_skill") if is_compared else None
        if baseline and baseline.error:
            run.error = baseline.error
            return
        skill = job.batch.plan.skill_for(arm)
        self._engine.grade(run, job.planned.for_arm(arm), job.batch.agent, skill)
        if run.scores is not None:
            run.scores += [baseline_score(baseline.scores or [])] if baseline else []
            save_scores(job.run_dir(arm), run, job.planned.for_arm(arm).checks)
