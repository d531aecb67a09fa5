"""`test --list` as a Document."""

from collections import Counter
from collections.abc import Mapping, Sequence

from skill_evals.behavior.report.data import FORMAT_VERSION
from skill_evals.behavior.targets import Target
from skill_evals.harness.scorers import SCORERS
from skill_evals.model.document import Document, Notes, Outcome, Section, Table
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Check, Loads
from skill_evals.util.paths import display
from skill_evals.util.text import count, shorten


def listing(
    targets: Sequence[Target], advice: Mapping[Target, Sequence[str]], is_sound: bool, root: str
) -> Document:
    """Among several skills, those with no cases are only counted."""
    cases = [(target, case) for target in targets for case in target.scenarios]
    shown = [target for target in targets if target.scenarios or len(targets) == 1]
    bare = f", and {count(len(targets) - len(shown), 'skill')} with none" * (shown != list(targets))
    data = {
        "format_version": FORMAT_VERSION,
        "cases": [
            {"id": str(case.id), "skill": target.label, "path": display(case.path)}
            | {"line": case.line, "format": case.format, "prompt": case.prompt, "tags": case.tags}
            | {"expectations": [check.label for check in case.checks]}
            for target, case in cases
        ],
        "skills": [
            {"skill": target.label, "type": target.type.type, "advice": list(advice[target])}
            for target in targets
        ],
    }
    return Document(
        "Skill test cases",
        "PASS" if is_sound else "FAIL",
        f"{count(len(cases), 'valid case')} in {count(len(shown), 'skill')}{bare}. Nothing was run",
        [_section(target, advice[target]) for target in shown],
        [
            Outcome(t.label, str(c.id), "skip", display(c.path, root), c.line, "only listed")
            for t, c in cases
        ],
        data,
    )


def _section(target: Target, advice: Sequence[str]) -> Section:
    kind, reason = target.type
    files = dict.fromkeys(case.path for case in target.scenarios)
    header = ("Case", "Prompt", "Tags", "Checks")
    tables = [
        Table(display(path), header, [_row(case) for case in target.scenarios if case.path == path])
        for path in files
    ]
    return Section(target.label, [f"Type: {kind} ({reason})."], [*tables, Notes("Advice", advice)])


def _row(case: AgentCase) -> Sequence[str]:
    kinds = Counter(map(_kind, case.checks))
    checks = [kind if number == 1 else f"{number} {kind}" for kind, number in kinds.items()]
    checks += ["also without the skill"] * case.run_baseline + ["several turns"] * bool(case.user)
    prompt = shorten(case.prompt, 48).replace("`", "'")
    return shorten(str(case.id), 40), prompt, shorten(", ".join(case.tags), 24), ", ".join(checks)


def _kind(check: Check) -> str:
    if isinstance(check, Loads) and not check.expected:
        return "does not trigger"
    return SCORERS[type(check)].name
