"""A fresh stored answer in place of the scorer's verdict."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from skill_evals.model.agents import AGENTS
from skill_evals.model.findings import Finding, Profile
from skill_evals.model.routing_results import (
    Assertion,
    Mode,
    Move,
    TriggerCaseResult,
    describe_edits,
)
from skill_evals.routing import rules
from skill_evals.routing.answers.file import StoredAnswer
from skill_evals.routing.answers.questions import AnsweredCatalog, Question
from skill_evals.routing.assertions import ResolvedCase, resolve_case, score_case
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import Query, Ranking
from skill_evals.suites.binding import BoundCase
from skill_evals.util.text import code, listed, shorten

if TYPE_CHECKING:
    from skill_evals.routing.diff import BrokenCase
    from skill_evals.routing.edits import Edits
    from skill_evals.routing.evidence import Conflict


class ScoredCase(NamedTuple):
    """A case that a model could settle, with the scorer's own verdict."""

    question: Question
    resolved: ResolvedCase
    result: TriggerCaseResult
    is_broken: bool


class ModelVerdicts:
    """Applies the answers to one routing catalog, and keeps its cases and moves for `ask`."""

    def __init__(
        self, catalog: RoutingCatalog, answers: Sequence[StoredAnswer], profile: Profile, mode: Mode
    ) -> None:
        self.answered = AnsweredCatalog(catalog, answers)
        self.cases: list[ScoredCase] = []
        self.moves: list[Move] = []
        self.contested: list[tuple[str, int]] = []  # each prompt of a conflict, with its owner
        self._catalog = catalog
        self._answers = answers
        self._base: ModelVerdicts | None = None
        self._profile = profile
        self._mode = mode
        self._by_case: dict[tuple[str | None, str], Question] = {}
        self._by_prompt: dict[str, Question] = {}

    def case(
        self,
        resolved: ResolvedCase,
        ranking: Ranking,
        result: TriggerCaseResult,
        is_broken: bool = False,
    ) -> TriggerCaseResult:
        """The scorer's `result`, or the model's if it has a fresh answer."""
        case = resolved.case
        intended = tuple(at for _, entries in resolved.trigger or resolved.avoid for at in entries)
        question = Question(case.prompt, resolved.query.pool, ranking, intended)
        self._by_case[case.id, case.prompt] = self._by_prompt[case.prompt] = question
        if self._mode == "threshold" and not case.borrowed:  # it asserts a score
            return result
        scored = ScoredCase(question, resolved, result, is_broken)
        self.cases.append(scored)
        if answer := self.answered.verdict(question):
            return judged_by(answer, scored, self.answered)
        return replace(result, stale=True) if self.answered.stored(case.prompt) else result

    def move(self, move: Move) -> Move:
        """The move, with where a model sends its prompt now, if that is known."""
        self.moves.append(move)
        if not self.answered.stored(move.prompt):
            return move
        answer = self.answered.verdict(self.question_of(move))
        return replace(move, model=answer.model, answer=answer.skill) if answer else move

    def question_of(self, move: Move) -> Question:
        """The question about a moved prompt: its case's, or that of a probe of its old winner."""
        if (move.case, move.prompt) in self._by_case:
            return self._by_case[move.case, move.prompt]
        return self._probe(move.prompt, self.answered.by_label.get(move.before or ""))

    def question_about(self, prompt: str, owner: int) -> Question:
        """The same for a contested prompt."""
        return self._by_prompt.get(prompt) or self._probe(prompt, owner)

    def conflicts(self, conflicts: Iterable[Conflict]) -> Iterator[Conflict]:
        """The conflicts, less the prompts that a model still gives to their owner.

        A prompt that it gives to the rival is evidence as good as a labelled case.
        """
        from skill_evals.routing.evidence import Evidence

        for conflict in conflicts:
            self.contested += [(clash.prompt, clash.owner) for clash in conflict.clashes]
            chosen = {clash: self._chosen(clash.prompt, clash.owner) for clash in conflict.clashes}
            clashes = tuple(clash for clash in chosen if chosen[clash] != conflict.owner)
            evidence = conflict.evidence
            if conflict.rival in chosen.values():
                evidence = max(evidence, Evidence.CASE)
            if clashes or conflict.is_copy or not conflict.clashes:
                yield conflict._replace(clashes=clashes, evidence=evidence)

    def broken(
        self, case: BoundCase, result: TriggerCaseResult, edits: Edits, scored: BrokenCase | None
    ) -> BrokenCase | None:
        """What broke a case, by a model's answer for the base's text, else as it was `scored`."""
        if result.passed or not self.answered.stored(result.prompt):
            return scored
        from skill_evals.routing.diff import BrokenCase

        before = edits.before
        self._base = self._base or ModelVerdicts(before, self._answers, self._profile, self._mode)
        resolved = resolve_case(case, before, edits.old_position)
        [ranking] = before.router.rank([resolved.query])
        then = self._base.case(resolved, ranking, score_case(resolved, ranking, before, self._mode))
        if not then.passed:
            return None
        if not result.model or result.model != then.model:
            return scored
        # A model's choice can also change by chance, so one of its two must have been edited.
        old = self._base.answered.by_label.get(then.winner or "", -1)
        involved = self.answered.by_label.get(result.winner or ""), edits.became.get(old)
        words = tuple(filter(None, (edits.words(result.prompt, entry) for entry in involved)))
        return BrokenCase(words, True, edits.became.get(old)) if words else scored

    def finding(
        self, resolved: ResolvedCase, result: TriggerCaseResult, broken: BrokenCase | None
    ) -> Finding | None:
        """The finding about a case that a model has judged, if it deserves one."""
        case = resolved.case
        failed = [assertion for assertion in result.assertions if not assertion.passed]
        if case.known_hard or not failed:
            # The mark stays useful: without it, the scorer fails the case once the answer is stale.
            return None
        wanted = [code(assertion.skill) for assertion in failed if assertion.expected]
        what = f"goes to {code(result.winner) if result.winner else 'no skill'}"
        what += f" instead of {listed(wanted, 'or')}" if wanted else ", and should not"
        about = f'case {code(case.id)}, "{shorten(case.prompt, 70)}",'
        message = f"{about} {what}, says the model {code(result.model or '')}"
        rule = rules.PROMPT_MISSED if case.borrowed else rules.CASE_FAILED
        if broken:
            rule = rules.CASE_BROKEN
            message += f". It passed at the base. {describe_edits(broken.edits, code)}"
        if self._catalog.agent:
            message = f"in {AGENTS[self._catalog.agent].title}, {message}"
        names = dict.fromkeys([*wanted[:1], *([code(result.winner)] if result.winner else [])])
        fix = (
            f"If the case is right, make plain what {listed(list(names))} "
            f"{'is' if len(names) == 1 else 'are each'} for, and run `skill-evals ask` again."
        )
        skill = failed[0].skill
        return rule.finding(self._profile, skill, case.path, case.at, message, fix, case.id)

    def _chosen(self, prompt: str, owner: int) -> int | None:
        """The entry that a model gives one of the owner's prompts to, if it gives it to any."""
        if not self.answered.stored(prompt):
            return None
        answer = self.answered.verdict(self.question_about(prompt, owner))
        return self.answered.by_label.get(answer.skill or "") if answer else None

    def _probe(self, prompt: str, owner: int | None) -> Question:
        intended = () if owner is None else (owner,)
        pool = self._catalog.pool(intended)
        [ranking] = self._catalog.router.rank([Query(prompt, intended, pool)])
        return Question(prompt, pool, ranking, intended)


def with_stale_note(finding: Finding | None, result: TriggerCaseResult) -> Finding | None:
    """The scorer's finding about a case. If a model had settled it, the remedy is to ask again."""
    if finding and result.stale and not result.passed:
        fix = "A model's answer to it is stale, so this is the scorer's verdict."
        return replace(finding, fix=f"{fix} Run `skill-evals ask`.")
    return finding


def judged_by(
    answer: StoredAnswer, case: ScoredCase, catalog: AnsweredCatalog
) -> TriggerCaseResult:
    """A case's verdict by a fresh answer."""
    chosen = None if answer.skill is None else catalog.by_label[answer.skill]
    return replace(
        case.result,
        winner=answer.skill,
        assertions=_assertions(case.resolved, case.result, chosen, answer.skill),
        model=answer.model,
        scorer_winner=case.result.winner,
    )


def _assertions(
    resolved: ResolvedCase, scored: TriggerCaseResult, chosen: int | None, label: str | None
) -> tuple[Assertion, ...]:
    """What the case asserts, given the model's choice. The scores stay the scorer's."""
    named = (*resolved.trigger, *resolved.avoid)
    if not named:  # no skill at all should load
        return (Assertion(label or "any skill", False, chosen is not None, 0.0),)
    is_about_rank = resolved.case.outranks or (resolved.case.top_k or 1) > 1
    if is_about_rank and not any(chosen in entries for _, entries in named):
        return scored.assertions  # one choice says nothing of the places below the first
    wins = any(chosen in entries for _, entries in resolved.trigger)
    return tuple(
        replace(assertion, predicted=wins if assertion.expected else chosen in entries)
        for assertion, (_, entries) in zip(scored.assertions, named, strict=True)
    )
