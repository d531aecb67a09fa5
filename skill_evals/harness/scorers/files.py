"""Scorers of the files that a run left, and of the commands that check them."""

from skill_evals.harness.commands import Finished
from skill_evals.harness.errors import not_stored
from skill_evals.harness.scorers.context import RunContext, Scorers, offsets
from skill_evals.harness.scorers.sources import not_a_file, what_was_created
from skill_evals.model.score import Score, Scorer
from skill_evals.suites.checks import Checker, FileExists
from skill_evals.util.text import code, listed


def score_file_exists(check: FileExists, run: RunContext) -> Score:
    """Whether there is such a file. A stray link, or a folder of that name, is never a pass."""
    files = run.files
    names = [n for n in files.matching(check.path) if n in files.created or not check.created]
    folder = f"{check.path.removeprefix('./')}/"
    is_folder = not check.created and folder in files.names
    real = [name for name in names if name not in files.links]
    if real:
        shown = [code(n) + (" (as it was given)" if n in files.intact else "") for n in real]
        return Score.verdict(check.label, check.expected, f"Found {listed(shown)}")
    if names or is_folder:
        evidence = not_a_file(names[0]) if names else f"{code(folder)} is a folder"
        return Score.verdict(check.label, False, evidence)
    return Score.verdict(check.label, not check.expected, what_was_created(run))


def checker_score(check: Checker, finished: Finished) -> Score:
    """Whether a checker that has just run ended as it should."""
    missing = [pattern.shown for pattern in check.prints if not offsets(pattern, finished.stdout)]
    evidence = f"It {finished.summary}"
    if missing:
        evidence = f"It did not print {listed(missing)}. {evidence}"
    return Score.verdict(
        check.label, finished.exit_code == check.exit_code and not missing, evidence
    )


def score_checker(check: Checker, run: RunContext) -> Score:
    """A checker needs the run's folder, so one that has no score by now gets none."""
    raise not_stored(f"the verdict of {code(check.command.shown)} as it is now")


SCORERS: Scorers = {
    FileExists: Scorer("files", score_file_exists),
    Checker: Scorer("script", score_checker),
}
