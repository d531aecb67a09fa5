"""Which prompts are worth a request, given the answers that are stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from skill_evals.catalog.selection import Selection
from skill_evals.routing.answers.file import StoredAnswer
from skill_evals.routing.answers.questions import AnsweredCatalog, Question, one_line
from skill_evals.routing.answers.verdicts import ModelVerdicts, ScoredCase
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.run import RoutingCheck, found_cases, named_cases
from skill_evals.util.errors import UsageError
from skill_evals.util.warnings import warn
from skill_evals.vcs.comparison import Comparison


@dataclass(eq=False)
class Prompt:
    """A prompt beside one listing, which takes one request however many cases have it.

    `is_wanted` says that this run is about it, and `answer` is what this run's model says.
    """

    catalog: AnsweredCatalog
    questions: list[Question] = field(default_factory=list)
    cases: list[ScoredCase] = field(default_factory=list)
    is_moved: bool = False
    is_wanted: bool = False
    answer: StoredAnswer | None = None

    @property
    def question(self) -> Question:
        """The text, the pool and the ranking, which all its questions share."""
        return self.questions[0]

    @property
    def next_revision(self) -> int:
        """The revision by which an answer would overrule all that hold."""
        fresh = (answer for question in self.questions for answer in self.catalog.fresh(question))
        return 1 + max((answer.revision for answer in fresh), default=0)


@dataclass
class RequestPlan:
    """Every prompt of the run. `restored` are stored answers that are made to count again."""

    prompts: list[Prompt]
    restored: list[StoredAnswer] = field(default_factory=list)

    @property
    def wanted(self) -> list[Prompt]:
        """The prompts that are to have an answer."""
        return [prompt for prompt in self.prompts if prompt.is_wanted]

    @property
    def unanswered(self) -> list[Prompt]:
        """Those of them that have none so far."""
        return [prompt for prompt in self.wanted if prompt.answer is None]


def route(
    selection: Selection, answers: Sequence[StoredAnswer], use_base: bool, find_cases: bool
) -> RoutingCheck:
    """What `route` finds. Raises UsageError where that has nothing to route."""
    settings = selection.settings
    cases, findings = named_cases(selection, settings.cases)
    if not settings.cases and find_cases:
        cases, findings = found_cases(selection)
    if faults := [finding for finding in findings if finding.severity != "info"]:
        more = f" `skill-evals route` shows {len(faults) - 1:,} more." if faults[1:] else ""
        warn(f"{faults[0].location}: {faults[0].message}.{more}")
    with ExitStack() as stack:
        comparison = _comparison(selection) if use_base else None
        if comparison:
            stack.callback(comparison.close)
        routing = RoutingCheck(selection, comparison, answers=answers, findings=findings)
        if not (cases or comparison):
            cause = f"there are no trigger cases and no git base{routing.passed_over}"
            raise UsageError(f"nothing to ask about: {cause}", "Give `--cases` or `--base`.")
        agents: Sequence[str | None] = settings.agents or [None]
        for agent in agents:
            routing.run(RoutingCatalog(selection.catalog, settings, agent), cases)
    return routing


def _comparison(selection: Selection) -> Comparison | None:
    try:
        return Comparison(selection, selection.settings.base, True, (), True)
    except UsageError:
        if selection.settings.base is not None:
            raise
        return None


def make_plan(routed: Sequence[ModelVerdicts], model: str, everything: bool) -> RequestPlan:
    """The close calls and the moved prompts, or `everything`, with what `model` has said of them.

    Prompts of one listing are kept together, so that a vendor's cache of it stays warm.
    """
    listings: dict[str, dict[str, Prompt]] = defaultdict(dict)
    for verdicts in routed:
        catalog = verdicts.answered
        for question, case, is_moved in _questions(verdicts):
            if not catalog.can_ask(question):
                continue
            prompts = listings[catalog.listing_digest(question.pool)]
            prompt = prompts.setdefault(one_line(question.prompt), Prompt(catalog))
            if prompt.catalog is catalog:  # and not another agent's that reads the same
                prompt.questions.append(question)
                prompt.cases += [case] if case else []
            prompt.is_moved |= is_moved
            is_unsettled = case is not None and case.result.is_unsettled
            prompt.is_wanted |= everything or prompt.is_moved or is_unsettled
    plan = RequestPlan([prompt for prompts in listings.values() for prompt in prompts.values()])
    for prompt in plan.wanted:
        prompt.answer = _stored_answer(prompt, model)
        if prompt.answer and not _counts(prompt.answer, prompt):
            prompt.answer = prompt.answer._replace(revision=prompt.next_revision)
            plan.restored.append(prompt.answer)
    return plan


def _questions(verdicts: ModelVerdicts) -> Iterator[tuple[Question, ScoredCase | None, bool]]:
    """Each question, with its case if it is a case's, and whether an edit moved its prompt."""
    yield from ((case.question, case, case.is_broken) for case in verdicts.cases)
    yield from ((verdicts.question_of(move), None, True) for move in verdicts.moves)
    yield from ((verdicts.question_about(*clash), None, False) for clash in verdicts.contested)


def _stored_answer(prompt: Prompt, model: str) -> StoredAnswer | None:
    """The model's latest answer that holds for every case with this prompt."""
    first, *others = map(prompt.catalog.fresh, prompt.questions)
    own = [a for a in first if a.model == model and all(a in fresh for fresh in others)]
    counting = [answer for answer in own if _counts(answer, prompt)]
    return max(counting or own, key=lambda a: (a.revision, a.line()), default=None)


def _counts(answer: StoredAnswer, prompt: Prompt) -> bool:
    """Whether `route` goes by this answer, and not by another model's or another branch's."""
    verdicts = map(prompt.catalog.verdict, prompt.questions)
    return all(
        v is not None and (v.model, v.skill) == (answer.model, answer.skill) for v in verdicts
    )


def in_use(routed: Sequence[ModelVerdicts]) -> set[str]:
    """The lines of the answers that give some verdict."""
    verdicts = (v.answered.verdict(question) for v in routed for question, *_ in _questions(v))
    return {answer.line() for answer in verdicts if answer}
