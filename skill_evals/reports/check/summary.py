"""What every writer says about a report, in the same words."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from skill_evals.model.findings import ALL_PARTS, SEVERITIES, Finding
from skill_evals.model.inline import Code, Inline, Styled, with_names
from skill_evals.model.report import Report, SkillResult, Status
from skill_evals.util.paths import display, upwards
from skill_evals.util.text import code, count, listed

if TYPE_CHECKING:
    from skill_evals.model.document import Document
    from skill_evals.model.routing_results import Move, Pair, RoutingResult, TriggerCaseResult
    from skill_evals.model.version_results import VersionResult, VersionsResult

_POLICIES_SHOWN = 3
_PAIR_RULES = ("skills-overlap", "phrases-copied")
_NO_OVERLAP = "no two skills are close enough to warn about"
MIN_GROUP = 4
TOO_CLOSE = "too close to call"

MARKS = {"pass": "✓", "warn": "warn", "fail": "fail", "na": "–"}
ROUTING_CAVEAT = (
    "Routing is scored by shared words. It finds missing words and clashes; "
    "it does not show that an agent will load a skill."
)

_PART_COLUMNS = {"versions": "version", "routing": "routing", "overlap": "routing"}
_COLUMNS = {
    "frontmatter_valid": "frontmatter",
    "description_trigger_ready": "description",
    "execution_anchor_present": "workflow",
    "scope_anchor_present": "scope",
    "boundaries_anchor_present": "boundaries",
    "output_anchor_present": "output",
    "verification_anchor_present": "verification",
    "resource_map_present": "resources",
    "context_budget": "length",
    "triggers_valid": "triggers",
}


def verdict(report: Report) -> tuple[str, str]:
    """The outcome in a word, and its counts."""
    counts = f"{count(report.errors, 'error')} and {count(report.warnings, 'warning')}"
    hidden = f", besides {report.baselined:,} in the baseline" if report.baselined else ""
    word = "Passed" if report.passed else "Failed"
    return word, f"{counts} in {count(report.skill_count, 'skill')}{hidden}"


def document(report: Report, title: str = "", end: str = ".") -> Document:
    """A Document with the report's verdict, for a layout to fill. `end` closes the headline."""
    from skill_evals.model.document import Document

    word, counts = verdict(report)
    return Document(title, "PASS" if report.passed else "FAIL", counts + end, verdict_word=word)


def part_lines(report: Report) -> list[tuple[str, str]]:
    """A line for each part that was asked for."""
    lines = {part: f"not checked: {reason}" for part, reason in report.skipped.items()}
    if report.skills is not None:
        tally = Counter(skill.status for skill in report.skills)
        counts = f"{tally['pass']:,} pass, {tally['warn']:,} warn, {tally['fail']:,} fail"
        fixed = f"; {count(report.fixed, 'repair')} made" if report.fixed else ""
        lines["lint"] = f"{counts} under the `{report.profile}` profile{fixed}"
    if report.versions:
        lines["versions"] = "; ".join(_versions(report.versions))
    if report.routing:
        lines["routing"] = "; ".join(_routing(report.routing))
    if report.pairs is not None:
        lines["overlap"] = "; ".join(_overlap(report)) or _NO_OVERLAP
    return [(part, lines[part]) for part in ALL_PARTS if part in lines]


def _overlap(report: Report) -> Iterable[str]:
    if warned := sum(finding.rule in _PAIR_RULES for finding in report.findings):
        yield f"{count(warned, 'pair')} of skills {'competes' if warned == 1 else 'compete'}"
    if alike := [pair for pair in report.pairs or () if pair.alike and not pair.warned]:
        names = listed([" with ".join(map(code, pair.skills)) for pair in alike], most=3)
        yield f"alike, but with a boundary stated: {names}"


def _versions(versions: VersionsResult) -> Iterable[str]:
    rows = (*versions.changed, *versions.plugins)
    since = f"since {code(versions.base)}"
    failed = sum(not row.passed for row in rows)
    unreleased = sum(row.unreleased for row in rows)
    outcome = f"{unreleased:,} unreleased" if unreleased else "in order"
    outcome = f"{failed:,} not ready to ship" if failed else outcome
    kinds = {"skill": versions.changed, "plugin": versions.plugins}
    what = " and ".join(count(len(changed), kind) for kind, changed in kinds.items() if changed)
    yield f"{what} changed {since}, {outcome}" if rows else f"no skill changed {since}"
    for applied in versions.policies[:_POLICIES_SHOWN]:
        yield f"a bump for each {applied.policy.removeprefix('per-')}, as {applied.reason}"


def _routing(routing: RoutingResult) -> Iterable[str]:
    own = [case for case in routing.cases if not case.borrowed]
    borrowed = [case for case in routing.cases if case.borrowed]
    firm = [case for case in own if not case.known_hard]
    if own:
        hard = f", and {len(own) - len(firm):,} known hard" if len(firm) < len(own) else ""
        yield f"{sum(case.passed for case in firm):,} of {count(len(firm), 'case')} pass{hard}"
    if borrowed:
        hits = sum(case.passed for case in borrowed)
        prompts = count(len(borrowed), "prompt")
        yield f"{hits:,} of {prompts} borrowed from tests for agents route as labelled"
    if any(case.model or case.stale for case in routing.cases):
        yield from _settled(routing.cases)
    elif close := sum(is_close(case) for case in routing.cases):
        yield f"{close:,} {TOO_CLOSE}"
    if not routing.cases:
        yield "no trigger cases"
    if routing.triggers:
        passed = sum(trigger.passed for trigger in routing.triggers)
        yield f"{passed:,} of {count(len(routing.triggers), 'declared trigger')} pass"
    if routing.base and routing.edited:
        moved = count(len(routing.changes), "prompt") if routing.changes else "no prompt"
        yield f"{count(routing.edited, 'description')} changed and {moved} moved"
    elif routing.base:
        yield "no description changed"
    if routing.accepted:
        yield f"{count(routing.accepted, 'failing case')} marked `known_hard` just now"


def _settled(cases: Sequence[TriggerCaseResult]) -> Iterable[str]:
    """How many verdicts are a model's, and how many still wait for one."""
    if models := sorted({case.model for case in cases if case.model}):
        judged = count(sum(bool(case.model) for case in cases), "verdict")
        yield f"{judged} from the model {listed([code(model) for model in models], most=3)}"
    unsettled = [case for case in cases if case.is_unsettled]
    stale = sum(case.stale for case in unsettled)
    note = f" ({stale:,} with a stale answer)" if stale else ""
    yield f"{len(unsettled):,} unsettled{note}" + (": run `skill-evals ask`" if unsettled else "")


def is_close(case: TriggerCaseResult) -> bool:
    """Whether a skill wins, but not clearly, and no model has settled it.

    A fixture's case that fails does so by its own assertion, however close the scores.
    """
    is_error = not (case.passed or case.borrowed or case.known_hard)
    return case.winner is not None and not (case.confident or case.model or is_error)


def with_agent(text: str, agent: str | None) -> str:
    """A case's name or prompt, followed by the agent that it was scored for, if any."""
    return f"{text} ({agent})" if agent else text


def least_sure_first(cases: Iterable[TriggerCaseResult]) -> list[TriggerCaseResult]:
    """Failing cases before passing ones, and among each the close calls first."""
    return sorted(cases, key=lambda case: (case.passed, not is_close(case)))


def case_status(case: TriggerCaseResult) -> str:
    """A case's verdict in a word or two."""
    if case.known_hard:
        return "known hard, passes" if case.passed else "known hard"
    return "pass" if case.passed else "miss" if case.borrowed else "fail"


def case_outcome(case: TriggerCaseResult) -> Inline:
    """Where a prompt goes, and by how much."""
    if case.model:
        chosen = Code(case.winner) if case.winner else "no skill"
        return [chosen, ", says the model ", Code(case.model)]
    if case.winner is None:
        return "no skill matches"
    parts = with_names(f"{{}} {case.score:.2f}", case.winner)
    if case.runner_up:
        parts += with_names(f", {case.margin:.2f} ahead of {{}}", case.runner_up)
    return [*parts, f": {TOO_CLOSE}"] if is_close(case) else parts


def move_ends(move: Move) -> tuple[Inline, Inline]:
    """Where a prompt went, and where it goes."""
    before, after = (Code(name) if name else "no skill" for name in (move.before, move.after))
    if move.model:
        chosen = Code(move.answer) if move.answer else "no skill"
        return before, [after, Styled("small", ["the model says ", chosen])]
    if move.after and not move.confident:
        return before, [after, Styled("small", TOO_CLOSE)]
    return before, after


def changed_versions(report: Report) -> list[VersionResult]:
    """The skills that changed since the base, with those that fail first."""
    rows = (*report.versions.changed, *report.versions.plugins) if report.versions else ()
    return sorted(rows, key=lambda row: row.passed)


def version_change(row: VersionResult) -> str:
    """`1.0.0 to 1.1.0`, with whatever else there is to say."""
    before, after = (code(text, 30) if text else "no version" for text in (row.before, row.after))
    if row.change == "deleted":
        return "deleted"
    if row.change == "new" and not row.plugin:
        return f"new, {after}"
    change = f"{before} to {after}" if before != after else f"still {after}" if row.after else after
    if row.plugin:
        plugin = "new, in plugin" if row.change == "new" else "plugin"
        change = f"{plugin} {code(row.plugin)}: {change}"
    if row.unreleased:
        change += ", unreleased"
    origin = os.path.basename(row.renamed_from or "")
    return f"looks like a rename of {code(origin)}, {change}" if row.renamed_from else change


def pair_note(pair: Pair) -> str:
    """What sets a pair apart, if anything."""
    if pair.shared_phrases:
        return "same phrases"
    return "competes" if pair.warned else "boundary stated" if pair.bounded else ""


def by_rule(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Findings in groups of one rule: the gravest first, then as they came.

    Many that read exactly alike form a group of their own, so that their text is given once.
    """
    alike = Counter((finding.message, finding.fix) for finding in findings)
    groups = defaultdict(list)
    for finding in findings:
        text = finding.message, finding.fix
        groups[finding.severity, finding.rule, alike[text] >= MIN_GROUP and text].append(finding)
    first = {rule: at for at, (_, rule, _) in reversed(list(enumerate(groups)))}
    return sorted(
        groups.values(), key=lambda g: (SEVERITIES.index(g[0].severity), first[g[0].rule], -len(g))
    )


def shared(texts: Iterable[str]) -> str | None:
    """The one text that all of a group have."""
    distinct = set(texts)
    return distinct.pop() if len(distinct) == 1 else None


def checklist(report: Report) -> Sequence[SkillResult]:
    """Lint's rows, with a column for each other part that has an error in a skill."""
    rows = report.skills or ()
    in_rows = {finding for row in rows for finding in row.findings}
    part_of = {rule.id: rule.part for rule in report.rules}
    by_folder = {os.path.dirname(row.path): row.path for row in rows}
    names = Counter(row.skill for row in rows)
    by_name = {row.skill: row.path for row in rows if names[row.skill] == 1}
    failing: dict[str, set[str]] = {}
    for finding in report.findings:
        if finding.severity == "error" and finding.skill and finding not in in_rows:
            holder = next(filter(None, map(by_folder.get, upwards(finding.path))), None)
            if path := by_name.get(finding.skill, holder):
                column = _PART_COLUMNS.get(part_of.get(finding.rule, ""), "cases")
                failing.setdefault(column, set()).add(path)

    def extended(row: SkillResult) -> SkillResult:
        more: dict[str, Status] = {
            column: "fail" if row.path in failing[column] else "pass" for column in sorted(failing)
        }
        status = "fail" if "fail" in more.values() else row.status
        return replace(row, status=status, checks={**row.checks, **more})

    return list(map(extended, rows)) if failing else rows


def columns(skills: Sequence[SkillResult]) -> dict[str, str]:
    """The checklist's checks and their headings. The catch-all shows only when it has news."""
    checks = skills[0].checks if skills else {}
    has_other = any(skill.checks.get("other") in ("warn", "fail") for skill in skills)
    return {check: _COLUMNS.get(check, check) for check in checks if check != "other" or has_other}


def row_names(report: Report) -> dict[str, str]:
    """By path, what a table calls each skill: its name, or its folder where names repeat."""
    uses = Counter(skill.skill for skill in report.skills or ())
    return {
        s.path: s.skill if uses[s.skill] == 1 else from_root(report, os.path.dirname(s.path) or ".")
        for s in report.skills or ()
    }


def from_root(report: Report, path: str) -> str:
    """A path for a report that travels, which must not depend on where it was made."""
    if report.root == report.cwd:
        return path
    return display(os.path.join(report.cwd, path), report.root)
