"""Routing's verdicts as findings that say what happened, and which words to change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
    from skill_evals.routing.diff import BrokenCase, Clash


def _word_list(words: Iterable[str]) -> str:
    return listed([code(word, 30) for word in list(words)[:5]])


def _is_a_word(text: str) -> bool:
    return text.replace("-", "").isalpha() and not text.startswith("http")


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
        lacks = _word_list(self._catalog.router.lacking(phrase, self._catalog.position[skill]))
        fix = f"Work {lacks} into the description" if lacks else "Quote it in the description"
        fix += ", or reword the phrase."
        return self._finding(rules.TRIGGER_MISSES, message, fix, skill.name, skill.path, at, phrase)

    def clashes(self, clashes: Sequence[Clash], new: set[int]) -> Iterator[Finding]:
        """One finding for each pair of skills, at the description that changed."""
        by_pair = defaultdict(list)
        for clash in clashes:
            by_pair[clash.rival, clash.owner].append(clash)
        for (rival, owner), of_pair in by_pair.items():
            taken = [clash for clash in of_pair if clash.kind == "taken"]
            found = taken or of_pair
            name, other = (code(self._catalog.entries[entry].label) for entry in (rival, owner))
            prompts = count(len(found), "prompt")
            action = f"takes {prompts} from {other}" if taken else f"contests {prompts} of {other}"
            added = _word_list(dict.fromkeys(word for clash in found for word in clash.added))
            examples = listed([_quoted(clash.prompt) for clash in found], most=3)
            if rival in new:
                message = f"the new skill {name} {action}: {examples}. It has {added}"
            else:
                message = f"{name} now {action}: {examples}. The edit added {added}"
            fix = f"Narrow the description of {name}, or have it point to {other} for these."
            rule = rules.PROMPTS_TAKEN if taken else rules.PROMPTS_CONTESTED
            skill = self._catalog.skill(rival)
            at = self._catalog.description_at(rival)
            yield self._finding(rule, message, fix, skill.name, skill.path, at, subject=other)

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
            return what, self._how_to_attract(prompt, entry, ranking)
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
        what = f"goes to {code(result.winner)} ({result.score:.2f}) instead of {name} ({score:.2f})"
        if result.confident:
            return what
        if result.runner_up and code(result.runner_up) != name:
            return f"{what}: too close to call against {code(result.runner_up)}"
        return f"{what}: too close to call"

    def _how_to_attract(self, prompt: str, at: int, ranking: Ranking) -> str:
        entry = self._catalog.entries[at]
        if not entry.visible:
            return f"This agent does not list {code(entry.label)} for its model: make it visible"
        if lacks := [w for w in self._catalog.router.lacking(prompt, at) if _is_a_word(w)]:
            return f"If this is a job for {code(entry.label)}, say so: it lacks {_word_list(lacks)}"
        if ranking.winner is None or ranking.winner == at:
            return "Put the prompt in words that say more"
        rival = code(self._catalog.entries[ranking.winner].label)
        leads = _word_list(self._catalog.router.lead_words(prompt, ranking.winner, at))
        return f"Narrow the description of {rival}, which leads on {leads or 'its name'}"

    def _finding(
        self, rule: Rule, message: str, fix: str, skill: str, path: str, at: Span, subject: str
    ) -> Finding:
        if self._catalog.agent:
            message = f"in {AGENTS[self._catalog.agent].title}, {message}"
        return rule.finding(self._profile, skill, path, at, message, fix, subject)
