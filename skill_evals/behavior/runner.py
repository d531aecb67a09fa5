"""Making the planned runs, storing each as it ends, and reusing those that are stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skill_evals.behavior import history
from skill_evals.behavior.plan import Arm, Plan, PlannedCase, RunOptions
from skill_evals.behavior.results import Batch, CaseRuns
from skill_evals.behavior.skill_types import BREAKS_WITHOUT, breach_score
from skill_evals.behavior.workspace import RunFolder, load_run, save_scores, workspace_of
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.engine import Engine, Run, settled
from skill_evals.harness.errors import AgentError
from skill_evals.harness.scorers import needs_judge
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code


@dataclass(eq=False)
class Job:
    """One numbered run of a case, in each of its arms. `runs` starts with those that are stored."""

    batch: Batch
    case: PlannedCase
    number: int
    runs: dict[Arm, Run]

    def place(self, arm: Arm) -> str:
        """Where it is stored."""
        return self.batch.folder.place(self.case, arm, self.number)

    def is_open(self, arm: Arm) -> bool:
        """Whether that run is still to be made or graded."""
        run = self.runs.get(arm)
        return run is None or (run.scores is None and not run.fault)


class Workload(NamedTuple):
    """How many runs of an agent, and gradings by the judge, are to be made. `kept` are stored."""

    runs: int
    judgings: int
    kept: int


# Told of a run when it starts, with None, and when it has ended.
Progress = Callable[[Job, Arm, Run | None], None]


class Runner:
    """Everything that can be refused is refused on making one, before anything is spent."""

    def __init__(self, plans: Sequence[Plan], engine: Engine, options: RunOptions) -> None:
        self._engine, self._options = engine, options
        self.batches: list[Batch] = []
        self._jobs: list[Job] = []
        try:
            for plan in plans:
                for agent in engine.settings.agents:
                    self._add(plan, agent)
        except BaseException:
            self._tidy()
            raise

    @property
    def workload(self) -> Workload:
        """What `run` will do."""
        runs = judgings = kept = 0
        for job in self._jobs:
            for arm in job.case.arms:
                run, checks = job.runs.get(arm), job.case.for_arm(arm).checks
                runs, kept = runs + (run is None), kept + bool(run and not run.fault)
                judgings += job.is_open(arm) and needs_judge(checks)
        return Workload(runs, judgings, kept)

    @property
    def steps(self) -> int:
        """How many runs are still to be made or graded."""
        return sum(job.is_open(arm) for job in self._jobs for arm in job.case.arms)

    def run(self, progress: Progress) -> list[Batch]:
        """After Ctrl-C, the runs that had ended are stored, and the history is unchanged."""
        options = self._options
        try:
            self._engine.each(lambda job: self._do(job, progress), self._jobs)
            results: dict[tuple[Batch, PlannedCase], CaseRuns] = {}
            for job in self._jobs:
                if (job.batch, job.case) not in results:
                    results[job.batch, job.case] = CaseRuns(job.case, {}, options.min_rate)
                    job.batch.cases.append(results[job.batch, job.case])
                for arm, run in job.runs.items():
                    results[job.batch, job.case].runs.setdefault(arm, []).append(run)
            for batch in self.batches:
                # Going over a part of a stored run must not shrink the record of the whole.
                keys = {case.case.key for case in batch.cases}
                is_part = keys < set(batch.folder.manifest["cases"])
                has_gaps = options.regrade and any(case.fault for case in batch.cases)
                history.record(batch, options.note, options.base, keep=not (is_part or has_gaps))
        finally:
            self._tidy()
        return self.batches

    def _tidy(self) -> None:
        for batch in self.batches:
            batch.folder.discard_if_empty()

    def _add(self, plan: Plan, agent: AgentSpec) -> None:
        target, options = plan.target, self._options
        workspace = workspace_of(target.skill, target.label, options.workspace)
        history.read_history(workspace)
        terms = {"agent": history.identity(agent), "model": agent.model}
        about = {"skill": plan.skill.digest, "skill_version": target.version, "runs": options.runs}
        folder = self._stored(workspace, terms, plan) or RunFolder.create(
            workspace, {**terms, **about, "cases": [case.key for case in plan.cases]}
        )
        if options.resume and options.runs > folder.manifest["runs"]:
            folder.save_manifest(runs=options.runs)
        batch = Batch(plan, agent, workspace, folder)
        self.batches.append(batch)
        for case in plan.cases:
            if options.regrade and not folder.covers(case):
                batch.left_out += 1
                continue
            for number in range(1, folder.manifest["runs"] + 1):
                job = Job(batch, case, number, {})
                stored = {arm: self._reuse(job, arm) for arm in case.arms}
                job.runs |= {arm: run for arm, run in stored.items() if run}
                self._jobs.append(job)

    def _stored(self, workspace: str, terms: dict[str, str], plan: Plan) -> RunFolder | None:
        """The latest that holds a whole run of any of these cases."""
        options = self._options
        if not (options.resume or options.regrade):
            return None
        # One folder holds the runs of one state of the skill, so resuming replaces no evidence.
        wanted = terms if options.regrade else terms | {"skill": plan.skill.digest}
        for folder in RunFolder.stored(workspace):
            is_like = wanted.items() <= folder.manifest.items()
            is_meant = is_like and options.stored in (None, folder.name)
            if is_meant and any(map(folder.has_a_run_of, plan.cases)):
                return folder
        if options.regrade or options.stored:
            what = code(options.stored) if options.stored else "run"
            message = f"{display(workspace)} has no {what} of these cases on {terms['agent']}"
            remedy = "Give the `--agent`, `--model`, `--allow` and `--catalog` that it had."
            raise UsageError(message, remedy)
        return None

    def _reuse(self, job: Job, arm: Arm) -> Run | None:
        options, scenario = self._options, job.case.for_arm(arm)
        if not (options.resume or options.regrade):
            return None
        digest = None if options.regrade else self._digest(job, arm)
        run = load_run(job.place(arm), job.case.key, digest)
        transcript = run.transcript if run else None
        if transcript and transcript.stopped and not settled(scenario, transcript):
            run = None  # it was cut short, and the case now asks for more
        if run:
            graded = [
                g.label
                for g in run.scores or ()
                if not g.is_precondition and g.label != BREAKS_WITHOUT
            ]
            if options.regrade or graded != [check.label for check in scenario.checks]:
                run.scores = None
        elif options.regrade:
            message = f"{job.batch.folder.name} holds no whole run of this case as it is now"
            return Run(fault=AgentError("other", message, "Run it with `--resume`."))
        return run

    def _digest(self, job: Job, arm: Arm) -> str:
        skill = job.batch.plan.subject(arm)
        return skill.digest if skill else ""

    def _do(self, job: Job, progress: Progress) -> None:
        for arm in filter(job.is_open, job.case.arms):
            progress(job, arm, None)
            run = job.runs[arm] = job.runs.get(arm) or self._perform(job, arm)
            if not run.fault:
                self._grade(job, arm, run)
            progress(job, arm, run)

    def _perform(self, job: Job, arm: Arm) -> Run:
        batch, case, skill = job.batch, job.case, job.batch.plan.subject(arm)
        scenario = case.for_arm(arm)
        skills = [*case.others, skill] if skill else case.others
        run = self._engine.perform(
            scenario, batch.agent, skills, skill if scenario.invoked else None
        )
        if run.transcript:
            # skill-creator sorts the ids, so they must be of one type.
            are_numbers = all(isinstance(c.scenario.id, int) for c in batch.plan.cases)
            eval_id = scenario.id if are_numbers else str(scenario.id)
            batch.folder.save_run(job.place(arm), run, case, self._digest(job, arm), eval_id)
        return run

    def _grade(self, job: Job, arm: Arm, run: Run) -> None:
        scenario, skill = job.case.for_arm(arm), job.batch.plan.subject(arm)
        unaided = (
            job.runs.get("without_skill") if job.case.needs_breach and arm == "with_skill" else None
        )
        if unaided and unaided.fault:
            run.fault = unaided.fault
            return
        invoked = skill.name if skill and scenario.invoked else None
        self._engine.grade(run, scenario, job.batch.agent, invoked)
        if run.scores is not None:
            run.scores += [breach_score(unaided.scores or [])] if unaided else []
            save_scores(job.place(arm), run)
