"""How good the lexical proxy is: the router's verdicts beside those of a real agent."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from skill_evals.behavior.report.runs import agent_label, percent
from skill_evals.behavior.results import Batch, CaseRuns
from skill_evals.behavior.targets import Target, load_checks
from skill_evals.model.document import Document, Section, Table
from skill_evals.model.inline import Badge, as_plain, verdict_badge
from skill_evals.model.routing_results import TriggerCaseResult
from skill_evals.reports.check.summary import case_outcome, is_close
from skill_evals.routing.assertions import resolve_case, score_case
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Loads
from skill_evals.util.text import count, shorten

RouterVerdicts = Mapping[tuple[Target, str | int], TriggerCaseResult]


def to_trigger_cases(targets: Sequence[Target], close_only: bool) -> RouterVerdicts:
    """Leave of each case only what `route` checks of it, and give the router's verdicts.

    With `close_only`, the cases on which the router is sure are dropped.
    """
    catalog_of = cache(lambda selection: RoutingCatalog(selection.catalog, selection.settings))
    verdicts = {}
    for target in targets:
        cases = [case for case in target.cases if case.id in target.bound]
        target.cases = []
        for case in cases:
            catalog = catalog_of(target.selection)
            resolved = resolve_case(target.bound[case.id], catalog)
            [ranking] = catalog.router.rank([resolved.query])
            verdict = verdicts[target, case.id] = score_case(resolved, ranking, catalog, "ranking")
            if is_close(verdict) or not close_only:
                checks = tuple(load_checks(target.bound[case.id]))
                target.cases.append(_as_trigger_case(case, checks))
    return verdicts


def _as_trigger_case(case: AgentCase, checks: tuple[Loads, ...]) -> AgentCase:
    """The first prompt alone. Nothing that only the case's other checks need keeps it back."""
    case = replace(case, checks=checks, invoked=False, run_baseline=False, user=None)
    return replace(case, follow_ups=(), setup=(), needs=(), unhonoured=())


def with_agreement(report: Document, batches: Sequence[Batch], lexical: RouterVerdicts) -> Document:
    """The report with a section for each agent. The two agree where both pass or both fail."""
    sections = list(report.sections)
    data = []
    for agent in dict.fromkeys(batch.agent for batch in batches):
        own = [batch for batch in batches if batch.agent == agent]
        rows = [_row(b.plan.target, r, lexical) for b in own for r in b.results if not r.error]
        unsent = len(lexical) - sum(len(batch.results) for batch in own)
        sections.append(_section(agent_label(own[0]), rows, unsent))
        totals = {"compared": len(rows), "agreed": sum(row["agrees"] for row in rows)}
        about = {"agent": agent.shown_name, "model": own[0].model, "not_sent": unsent}
        prompts = [{key: row[key] for key in row if key != "route"} for row in rows]
        data.append({**about, **totals, "prompts": prompts})
    if not batches:
        report = report._replace(headline=f"of {count(len(lexical), 'prompt')}, none is to be sent")
    return report._replace(sections=sections, data={**report.data, "agreement": data})


def _row(target: Target, result: CaseRuns, lexical: RouterVerdicts) -> dict[str, Any]:
    case = result.planned.case
    verdict = lexical[target, case.id]
    passed = result.status == "pass"
    return (
        {"id": str(case.id), "skill": target.label, "prompt": case.prompt}
        | {"lexical_passed": verdict.passed, "winner": verdict.winner, "close": is_close(verdict)}
        | {"agent_passed": passed, "loaded": result.skills_loaded}
        | {"agrees": verdict.passed == passed, "route": as_plain(case_outcome(verdict))}
    )


def _section(agent: str, rows: Sequence[Mapping[str, Any]], unsent: int) -> Section:
    def share(what: str, part: Sequence[Mapping[str, Any]]) -> str:
        agreed = sum(row["agrees"] for row in part)
        return f"{what}: {agreed:,} of {len(part):,} ({percent(agreed / len(part))})"

    def verdict(passed: bool) -> Badge:
        return verdict_badge("PASS" if passed else "FAIL")

    close, clear = ([row for row in rows if row["close"] is side] for side in (True, False))
    overall = "The router and the agent agree"
    lead = [share(overall, rows) if rows else "No prompt could be compared."]
    if close and clear:
        lead += [share("Where the router is sure", clear), share("Too close to call", close)]
    lead += [f"Not sent: {count(unsent, 'prompt')}."] if unsent else []
    differing = [
        (
            shorten(row["prompt"], 60).replace("`", "'"),
            verdict(row["lexical_passed"]),
            row["route"],
            verdict(row["agent_passed"]),
            ", ".join(row["loaded"]) or "no skill",
        )
        for row in rows
        if not row["agrees"]
    ]
    header = ("Prompt", "Router", "Goes to", "Agent", "Loaded")
    return Section(f"Agreement with {agent}", lead, [Table("Where they differ", header, differing)])
