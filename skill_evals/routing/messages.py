"""Routing's verdicts as findings that say what happened, and which words to change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
    Trial,
)
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import Ranking
from skill_evals.util.text import code, count, listed, shorten

if TYPE_CHECKING:
    from skill_evals.routing.diff import Break, Clash


def _words(found: Iterable[str], joiner: str = "and") -> str:
    return listed([code(word, 30) for word in list(found)[:5]], joiner)


def _is_a_word(text: str) -> bool:
    return text.replace("-", "").isalpha() and not text.startswith("http")


def _quoted(prompt: str) -> str:
    return f'"{shorten(prompt, 70)}"'


class Messages:
    """Words the findings of one lineup."""

    def __init__(self, routing_catalog: RoutingCatalog, profile: Profile, mode: Mode) -> None:
        self._routing_catalog = routing_catalog
        self._profile = profile
        self._mode = mode

    def case(
        self, trial: Trial, ranking: Ranking, result: TriggerCaseResult, broken: Break | None
    ) -> Finding | None:
        """The finding about a case, if it deserves one."""
        case = trial.case
        skill = next((a for a in result.assertions if not a.passed), result.assertions[0]).skill
        if case.known_hard and result.passed:
            message = f"case {code(case.id)} is marked `known_hard`, and now passes"
            fix = "Remove the mark, so that the case guards this prompt."
            return self._finding(
                rules.KNOWN_HARD_PASSES, skill, case.path, case.at, message, fix, case.id
            )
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
            return self._finding(
                rules.CASE_BROKEN, skill, case.path, case.at, message, f"{fix}.", case.id
            )
        rule = rules.PROMPT_MISSED if case.borrowed else rules.CASE_FAILED
        fix += "." if case.borrowed else ". If words cannot decide it, mark the case `known_hard`."
        return self._finding(rule, skill, case.path, case.at, f"{about} {what}", fix, case.id)

    def trigger(self, skill: Skill, at: Span, result: TriggerResult) -> Finding:
        """The finding about a declared phrase that failed."""
        message = (
            f"the trigger {_quoted(result.trigger)} scores {result.self_score:.2f} for its skill"
        )
        if result.collision_with:
            message += f", and {result.collision_score:.2f} for {code(result.collision_with)}"
        else:
            message += f", under the {TRIGGER_FLOOR:.2f} that it needs"
        lacks = self._routing_catalog.router.lacking(
            result.trigger, self._routing_catalog.position[skill]
        )
        fix = (
            f"Work {_words(lacks)} into the description" if lacks else "Quote it in the description"
        )
        return self._finding(
            rules.TRIGGER_MISSES,
            skill.name,
            skill.path,
            at,
            message,
            f"{fix}, or reword the phrase.",
            result.trigger,
        )

    def clashes(self, clashes: Sequence[Clash], new: set[int]) -> Iterator[Finding]:
        """One finding for each pair of skills, at the description that changed."""
        by_pair = defaultdict(list)
        for clash in clashes:
            by_pair[clash.rival, clash.owner].append(clash)
        for (rival, owner), found in by_pair.items():
            taken = [clash for clash in found if clash.kind == "taken"]
            found = taken or found  # noqa: PLW2901
            thief, victim = (
                code(self._routing_catalog.entries[entry].label) for entry in (rival, owner)
            )
            prompts = count(len(found), "prompt")
            deed = f"takes {prompts} from {victim}" if taken else f"contests {prompts} of {victim}"
            added = _words(dict.fromkeys(word for clash in found for word in clash.added))
            examples = listed([_quoted(clash.prompt) for clash in found], most=3)
            who = f"the new skill {thief}" if rival in new else f"{thief} now"
            cause = f"It has {added}" if rival in new else f"The edit added {added}"
            message = f"{who} {deed}: {examples}. {cause}"
            fix = f"Narrow the description of {thief}, or have it point to {victim} for these."
            rule = rules.PROMPTS_TAKEN if taken else rules.PROMPTS_CONTESTED
            skill, at = (
                self._routing_catalog.skill(rival),
                self._routing_catalog.description_at(rival),
            )
            yield self._finding(rule, skill.name, skill.path, at, message, fix, victim)

    def _miss(self, trial: Trial, ranking: Ranking, result: TriggerCaseResult) -> tuple[str, str]:
        """What the prompt does instead of what is expected, and the start of the remedy."""
        failed = [assertion for assertion in result.assertions if not assertion.passed]
        first = max((a for a in failed if a.expected == failed[0].expected), key=lambda a: a.score)
        name, prompt = code(first.skill), trial.case.prompt
        entries = dict(trial.trigger + trial.avoid).get(first.skill, ranking.top[:1])
        entry = max(entries, key=ranking.score)
        by_threshold = self._mode == "threshold" and not result.borrowed
        if first.expected:
            what = self._not_reached(name, first.score, result)
            if by_threshold:
                needed = THRESHOLDS[result.type]
                what = f"scores {first.score:.2f} for {name}, under the threshold of {needed:.2f}"
            return what, self._to_attract(prompt, entry, ranking)
        if result.borrowed:
            what = f"clearly goes to {name} ({first.score:.2f}), and should not"
        elif by_threshold or not trial.trigger:
            limit = THRESHOLDS[result.type] if by_threshold else MATCH_NOTHING_FLOOR
            what = f"scores {first.score:.2f} for {name}, which should stay under {limit:.2f}"
        else:
            what = f"should avoid {name}, and no skill scores higher ({first.score:.2f})"
        culprits = (
            _words(self._routing_catalog.router.lead_words(prompt, entry, None)) or "its name"
        )
        return what, f"Narrow the description of {name}, which matches on {culprits}"

    def _not_reached(self, name: str, score: float, result: TriggerCaseResult) -> str:
        if result.winner is None:
            return f"matches no skill, and should reach {name}"
        if result.score < WINNER_FLOOR:
            return f"barely matches any skill ({result.score:.2f}), and should reach {name}"
        what = f"goes to {code(result.winner)} ({result.score:.2f}) instead of {name} ({score:.2f})"
        if result.confident:
            return what
        third = result.runner_up and code(result.runner_up) != name
        return f"{what}: too close to call" + (
            f" against {code(result.runner_up or '')}" if third else ""
        )

    def _to_attract(self, prompt: str, at: int, ranking: Ranking) -> str:
        entry = self._routing_catalog.entries[at]
        if not entry.visible:
            return f"This agent does not list {code(entry.label)} for its model: make it visible"
        if lacks := [w for w in self._routing_catalog.router.lacking(prompt, at) if _is_a_word(w)]:
            words = _words(lacks)
            return f"If this is a job for {code(entry.label)}, say so: it lacks {words}"
        if ranking.winner is None or ranking.winner == at:
            return "Put the prompt in words that say more"
        rival = code(self._routing_catalog.entries[ranking.winner].label)
        leads = (
            _words(self._routing_catalog.router.lead_words(prompt, ranking.winner, at))
            or "its name"
        )
        return f"Narrow the description of {rival}, which leads on {leads}"

    def _finding(
        self, rule: Rule, skill: str, path: str, at: Span, message: str, fix: str, subject: str
    ) -> Finding:
        if self._routing_catalog.agent:
            message = f"in {AGENTS[self._routing_catalog.agent].title}, {message}"
        return rule.finding(self._profile, skill, path, at, message, fix, subject)
