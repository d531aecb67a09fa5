"""Routing's verdicts as findings that say what happened, and what to do."""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from skill_evals.catalog.skill import Skill
from skill_evals.model.agents import AGENTS
from skill_evals.model.findings import Finding, Profile, Rule, Span
from skill_evals.model.routing_results import Mode, TriggerCaseResult, TriggerResult, describe_edits
from skill_evals.routing import rules
from skill_evals.routing.assertions import (
    MATCH_NOTHING_FLOOR,
    THRESHOLDS,
    TRIGGER_FLOOR,
    WINNER_FLOOR,
    ResolvedCase,
)
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import Ranking
from skill_evals.util.text import code, count, listed, shorten

if TYPE_CHECKING:
    from skill_evals.routing.diff import BrokenCase
    from skill_evals.routing.evidence import Conflict


def _word_list(words: Iterable[str]) -> str:
    return listed([code(word, 30) for word in list(words)[:5]])


def _quoted(prompt: str) -> str:
    return f'"{shorten(prompt, 70)}"'


class Messages:
    """Writes the findings about one routing catalog."""

    def __init__(self, catalog: RoutingCatalog, profile: Profile, mode: Mode) -> None:
        self._catalog = catalog
        self._profile = profile
        self._mode = mode

    def case(
        self,
        trial: ResolvedCase,
        ranking: Ranking,
        result: TriggerCaseResult,
        broken: BrokenCase | None,
    ) -> Finding | None:
        """The finding about a case, if it deserves one."""
        case = trial.case
        skill = next((a for a in result.assertions if not a.passed), result.assertions[0]).skill
        finding = partial(self._finding, skill=skill, path=case.path, at=case.at, subject=case.id)
        if case.known_hard and result.passed:
            message = f"case {code(case.id)} is marked `known_hard`, and now passes"
            fix = "Remove the mark, so that the case guards this prompt."
            return finding(rules.KNOWN_HARD_PASSES, message, fix)
        if case.known_hard or result.passed:
            return None
        what, fix = self._miss(trial, ranking, result)
        about = f"case {code(case.id)}, {_quoted(case.prompt)},"
        if broken:
            cause = describe_edits(broken.edits, code)
            if broken.edits:
                edited = listed([code(edit.skill) for edit in broken.edits])
                fix = f"Rework the edit to {edited}, or change the case if the move is meant"
            message = f"{about} passed at the base, and now {what}. {cause}"
            return finding(rules.CASE_BROKEN, message, f"{fix}.")
        rule = rules.PROMPT_MISSED if case.borrowed else rules.CASE_FAILED
        fix += "." if case.borrowed else ". If words cannot decide it, mark the case `known_hard`."
        return finding(rule, f"{about} {what}", fix)

    def trigger(self, skill: Skill, at: Span, result: TriggerResult) -> Finding:
        """The finding about a declared phrase that failed."""
        phrase = result.trigger
        message = f"the trigger {_quoted(phrase)} scores {result.self_score:.2f} for its skill"
        if result.collision_with:
            message += f", and {result.collision_score:.2f} for {code(result.collision_with)}"
        else:
            message += f", under the {TRIGGER_FLOOR:.2f} that it needs"
        fix = "No agent reads `triggers:`. Say in the description what the skill is for"
        if result.routes and result.collision_with:
            fix = f"Say in both descriptions where the line to {code(result.collision_with)} is"
        fix += ", or reword or drop the phrase."
        return self._finding(rules.TRIGGER_MISSES, message, fix, skill.name, skill.path, at, phrase)

    def conflict(self, conflict: Conflict) -> Finding:
        """The finding about a pair of skills, at the description that changed."""
        name, other = (code(self._catalog.entries[at].label) for at in conflict[:2])
        taken = [clash for clash in conflict.clashes if clash.kind == "taken"]
        clashes = taken or conflict.clashes
        who = f"the new skill {name}" if conflict.is_new else f"{name} now"
        prompts = count(len(clashes), "prompt")
        examples = listed([_quoted(clash.prompt) for clash in clashes], most=3)
        added = _word_list(dict.fromkeys(word for clash in clashes for word in clash.added))
        copied = listed([_quoted(phrase.text) for phrase in conflict.copied], most=4)
        rule = rules.PROMPTS_TAKEN if taken else rules.PROMPTS_CONTESTED
        fix = f'Narrow the description of {name}, or turn these into "For X, use {other[1:-1]}".'
        if not conflict.is_warned:
            rule = rules.WORDS_IN_COMMON
            message = f"{who} has {added}, and so comes near {prompts} of {other}: {examples}"
            fix = "Nothing, unless a user who says so could mean either skill."
        elif not clashes:
            message = f"{who} claims {count(len(conflict.copied), 'phrase')} of {other}: {copied}"
        else:
            action = f"takes {prompts} from {other}" if taken else f"contests {prompts} of {other}"
            cause = f"It has {added}" if conflict.is_new else f"The edit added {added}"
            message = f"{who} {action}: {examples}. {cause}"
            if conflict.is_copy:
                message = f"{who} {action}, whose phrases it copies: {copied}"
        skill = self._catalog.skill(conflict.rival)
        at = self._catalog.description_at(conflict.rival)
        finding = self._finding(rule, message, fix, skill.name, skill.path, at, subject=other)
        return replace(finding, weight=conflict.weight)

    def _miss(
        self, trial: ResolvedCase, ranking: Ranking, result: TriggerCaseResult
    ) -> tuple[str, str]:
        """What the prompt does instead of what is expected, and the start of the remedy."""
        failed = [assertion for assertion in result.assertions if not assertion.passed]
        first = max((a for a in failed if a.expected == failed[0].expected), key=lambda a: a.score)
        name = code(first.skill)
        prompt = trial.case.prompt
        entries = dict(trial.trigger + trial.avoid).get(first.skill, ranking.top[:1])
        entry = max(entries, key=ranking.score)
        by_threshold = self._mode == "threshold" and not result.borrowed
        if first.expected:
            what = self._not_reached(name, first.score, result)
            if trial.case.outranks:
                [other] = (a for a in result.assertions if not a.expected)
                ahead = f"{code(other.skill)} ({other.score:.2f})"
                what = f"scores {first.score:.2f} for {name}, which should rank above {ahead}"
            elif (trial.case.top_k or 1) > 1 and result.winner:
                what = f"does not rank {name} ({first.score:.2f}) in the top {trial.case.top_k}"
                what += f", and goes to {code(result.winner)} ({result.score:.2f})"
            elif by_threshold:
                needed = THRESHOLDS[result.type]
                what = f"scores {first.score:.2f} for {name}, under the threshold of {needed:.2f}"
            return what, self._remedy(entry, ranking)
        if result.borrowed:
            what = f"clearly goes to {name} ({first.score:.2f}), and should not"
        elif by_threshold or not trial.trigger:
            limit = THRESHOLDS[result.type] if by_threshold else MATCH_NOTHING_FLOOR
            what = f"scores {first.score:.2f} for {name}, which should stay under {limit:.2f}"
        else:
            what = f"should avoid {name}, and no skill scores higher ({first.score:.2f})"
        matching = _word_list(self._catalog.router.lead_words(prompt, entry, None)) or "its name"
        return what, f"Narrow the description of {name}, which matches on {matching}"

    def _not_reached(self, name: str, score: float, result: TriggerCaseResult) -> str:
        if result.winner is None:
            return f"matches no skill, and should reach {name}"
        if result.score < WINNER_FLOOR:
            return f"barely matches any skill ({result.score:.2f}), and should reach {name}"
        return f"goes to {code(result.winner)} ({result.score:.2f}) instead of {name} ({score:.2f})"

    def _remedy(self, at: int, ranking: Ranking) -> str:
        """Never the prompt's own words: adding those passes this case, and helps no other."""
        entry = self._catalog.entries[at]
        name = code(entry.label)
        if not entry.visible:
            return f"This agent does not list {name} for its model: make it visible"
        if ranking.winner in (None, at) or ranking.score(ranking.winner) < WINNER_FLOOR:
            return (
                f"If the case is right, see that the description of {name} covers this kind of job"
            )
        pair = f"{entry.label},{self._catalog.label(ranking.winner)}"
        command = code(f"skill-evals overlap --skills {shlex.quote(pair)}", 300)
        return f"If the case is right, say where the line between the two is: {command} shows both"

    def _finding(
        self, rule: Rule, message: str, fix: str, skill: str, path: str, at: Span, subject: str
    ) -> Finding:
        if self._catalog.agent:
            message = f"in {AGENTS[self._catalog.agent].title}, {message}"
        return rule.finding(self._profile, skill, path, at, message, fix, subject)
