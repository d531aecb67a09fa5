"""`test --list` as a Document."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from skill_evals.behavior.advice import unhonoured_lines
from skill_evals.behavior.report.data import FORMAT_VERSION
from skill_evals.behavior.targets import Target
from skill_evals.harness.requirements import needed_grants
from skill_evals.harness.scorers import SCORERS
from skill_evals.model.document import Document, Notes, Outcome, Section, Table
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Check, Loads
from skill_evals.util.paths import display
from skill_evals.util.text import count, shorten


def listing(
    targets: Sequence[Target], advice: Mapping[Target, Sequence[str]], is_valid: bool, root: str
) -> Document:
    """The list of cases. Among several skills, those with no cases are only counted."""
    cases = [(target, case) for target in targets for case in target.cases]
    shown = [target for target in targets if target.cases or len(targets) == 1]
    headline = f"{count(len(cases), 'valid case')} in {count(len(shown), 'skill')}"
    if len(shown) < len(targets):
        headline += f", and {count(len(targets) - len(shown), 'skill')} with none"
    if blocked := sum(any(part.blocks for part in case.unhonoured) for _, case in cases):
        headline += f"; {blocked:,} cannot be run"
    data = {
        "format_version": FORMAT_VERSION,
        "cases": [
            {"id": str(case.id), "skill": target.label, "path": display(case.path)}
            | {"line": case.line, "format": case.format, "prompt": case.prompt, "tags": case.tags}
            | {"expectations": [check.label for check in case.checks]}
            | _gaps(case)
            for target, case in cases
        ],
        "skills": [
            {"skill": target.label, "type": target.type.type, "advice": list(advice[target])}
            for target in targets
        ],
    }
    return Document(
        title="Skill test cases",
        verdict="PASS" if is_valid else "FAIL",
        headline=f"{headline}. Nothing was run",
        sections=[_section(target, advice[target]) for target in shown],
        outcomes=[
            Outcome(t.label, str(c.id), "skip", display(c.path, root), c.line, "only listed")
            for t, c in cases
        ],
        data=data,
    )


def _gaps(case: AgentCase) -> dict[str, object]:
    """The keys that a case has only if it may not run as it is written."""
    parts = [{"part": p.part, "reason": p.reason, "blocks": p.blocks} for p in case.unhonoured]
    return {
        key: value
        for key, value in (("needs", needed_grants(case)), ("unhonoured", parts))
        if value
    }


def _section(target: Target, advice: Sequence[str]) -> Section:
    kind, reason = target.type
    files = defaultdict(list)
    for case in target.cases:
        files[case.path].append(_row(case))
    header = ("Case", "Prompt", "Tags", "Checks")
    tables = [Table(display(path), header, rows) for path, rows in files.items()]
    gaps = [
        Notes(
            "Cannot be honoured, so the case is not run",
            unhonoured_lines(target.cases, blocks=True),
            alarming=True,
        ),
        Notes("Not used", unhonoured_lines(target.cases, blocks=False)),
    ]
    return Section(
        target.label, [f"Type: {kind} ({reason})."], [*tables, *gaps, Notes("Advice", advice)]
    )


def _row(case: AgentCase) -> Sequence[str]:
    kinds = Counter(map(_kind, case.checks))
    checks = [kind if number == 1 else f"{number} {kind}" for kind, number in kinds.items()]
    checks += ["also without the skill"] if case.run_baseline else []
    checks += ["several turns"] if case.user or case.follow_ups else []
    checks += [count(len(case.mocks), "mock")] if case.mocks else []
    if grants := needed_grants(case):
        checks.append(f"needs `--allow {','.join(grants)}`")
    prompt = shorten(case.prompt, 48).replace("`", "'")
    return shorten(str(case.id), 40), prompt, shorten(", ".join(case.tags), 24), ", ".join(checks)


def _kind(check: Check) -> str:
    if isinstance(check, Loads) and not check.expected:
        return "does not trigger"
    return SCORERS[type(check)].name
