"""How good the lexical proxy is: the router's verdicts beside those of a real agent."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from skill_evals.behavior.report.runs import agent_label, percent
from skill_evals.behavior.results import Batch
from skill_evals.behavior.targets import Target, choice_of
from skill_evals.catalog.selection import Selection
from skill_evals.model.document import Document, Section, Table
from skill_evals.model.inline import Badge, as_plain, verdict_badge
from skill_evals.model.routing_results import TriggerCaseResult
from skill_evals.reports.check.summary import case_outcome, is_close
from skill_evals.routing.assertions import resolve_case, score_case
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.util.text import count, shorten

Lexical = Mapping[tuple[Target, str | int], TriggerCaseResult]


def to_trigger_cases(targets: Sequence[Target], close_only: bool) -> Lexical:
    """Leave of each case only what `route` checks of it, and give the router's verdicts.

    With `close_only`, the cases on which the router is sure are dropped.
    """
    routing_catalogs: dict[Selection, RoutingCatalog] = {}
    verdicts = {}
    for target in targets:
        selection = target.selection
        cases = [case for case in target.scenarios if case.id in target.bound]
        if cases and selection not in routing_catalogs:
            routing_catalogs[selection] = RoutingCatalog(selection.catalog, selection.settings)
        target.scenarios = []
        for case in cases:
            routing_catalog, bound = routing_catalogs[selection], target.bound[case.id]
            tried = resolve_case(bound, routing_catalog)
            verdict = score_case(
                tried, routing_catalog.router.rank([tried.query])[0], routing_catalog, "ranking"
            )
            verdicts[target, case.id] = verdict
            if is_close(verdict) or not close_only:
                checks = tuple(choice_of(bound))
                target.scenarios.append(
                    replace(case, checks=checks, invoked=False, run_baseline=False)
                )
    return verdicts


def with_agreement(document: Document, batches: Sequence[Batch], lexical: Lexical) -> Document:
    """The card with a section for each agent. The two agree where both pass a case or both fail."""
    sections, data = [], []
    for agent in dict.fromkeys(batch.agent for batch in batches):
        own = [batch for batch in batches if batch.agent == agent]
        rows = [row for batch in own for row in _rows(batch, lexical)]
        unsent = len(lexical) - sum(len(batch.cases) for batch in own)
        sections.append(_section(agent_label(own[0]), rows, unsent))
        totals = {"compared": len(rows), "agreed": sum(row["agrees"] for row in rows)}
        about = {"agent": agent.shown_name, "model": own[0].model, "not_sent": unsent}
        prompts = [{key: row[key] for key in row if key != "route"} for row in rows]
        data.append({**about, **totals, "prompts": prompts})
    headline = (
        document.headline if batches else f"of {count(len(lexical), 'prompt')}, none is to be sent"
    )
    return document._replace(
        headline=headline,
        sections=[*document.sections, *sections],
        data={**document.data, "agreement": data},
    )


def _rows(batch: Batch, lexical: Lexical) -> list[dict[str, Any]]:
    rows = []
    for case in (case for case in batch.cases if not case.fault):
        scenario, target = case.case.scenario, batch.plan.target
        verdict, passed = lexical[target, scenario.id], case.status == "pass"
        loaded = (name for run in case.graded if run.transcript for name in run.transcript.skills)
        rows.append(
            {"id": str(scenario.id), "skill": target.label, "prompt": scenario.prompt}
            | {
                "lexical_passed": verdict.passed,
                "winner": verdict.winner,
                "close": is_close(verdict),
            }
            | {"agent_passed": passed, "loaded": list(dict.fromkeys(loaded))}
            | {"agrees": verdict.passed == passed, "route": as_plain(case_outcome(verdict))}
        )
    return rows


def _section(agent: str, rows: Sequence[Mapping[str, Any]], unsent: int) -> Section:
    def share(what: str, part: Sequence[Mapping[str, Any]]) -> list[str]:
        agreed = sum(row["agrees"] for row in part)
        return (
            [f"{what}: {agreed:,} of {len(part):,} ({percent(agreed / len(part))})"] if part else []
        )

    def verdict(passed: bool) -> Badge:
        return verdict_badge("PASS" if passed else "FAIL")

    close, clear = ([row for row in rows if row["close"] is side] for side in (True, False))
    lead = share("The router and the agent agree", rows) or ["No prompt could be compared."]
    if close and clear:
        lead += share("Where the router is sure", clear) + share("Too close to call", close)
    lead += [f"Not sent: {count(unsent, 'prompt')}."] * bool(unsent)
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
