"""`why`: the ranking of one prompt after another, over a catalog that is read and indexed once."""

from dataclasses import replace
from functools import cached_property

from skill_evals.catalog.selection import Selection
from skill_evals.catalog.sets import require_set
from skill_evals.check.unread import warn_of_unread
from skill_evals.model.explanation import Explanation
from skill_evals.routing.assertions import resolve_case
from skill_evals.routing.case_ids import case_with_id
from skill_evals.routing.explain import explain
from skill_evals.routing.run import cases_of
from skill_evals.routing.unlisted import ListingNotes, at_start
from skill_evals.suites.binding import BoundCase


class Explainer:
    """Explains prompts with one set of options. Raises UsageError when those cannot be used."""

    def __init__(
        self, selection: Selection, expect: str | None, in_set: str | None, top: int
    ) -> None:
        is_installed = bool(selection.found.lineups)
        warn_of_unread(selection, (selection.found if is_installed else selection.catalog).skills)
        agents = selection.settings.agents
        # Of several agents that are installed, none is more meant than another.
        agent = None if is_installed and agents[1:] else next(iter(agents), None)
        self._selection = selection
        self._routing = at_start(selection, agent)
        self._notes = ListingNotes(selection, self._routing)
        position = self._routing.position
        expected = selection.catalog.select([expect]) if expect else ()
        self._expected = [position[skill] for skill in expected]
        self._shown = [position[skill] for skill in selection.skills if selection.is_by_name]
        if in_set is not None:
            require_set(in_set, selection.settings)
        self._in_set = in_set
        self._top = top

    def explain(self, prompt: str, by_id: bool) -> Explanation:
        """With `by_id`, a `prompt` that is a case's id stands for that case's prompt."""
        routing = self._routing
        expected = self._expected
        pool = routing.pool(expected)
        if case := case_with_id(self._selection, self._cases, prompt) if by_id else None:
            resolved = resolve_case(case, routing)
            prompt = case.case.prompt
            if not expected:
                expected = [at for _, entries in resolved.trigger for at in entries]
                pool = resolved.query.pool
        if self._in_set is not None:
            pool = routing.pool_of(frozenset([self._in_set]))
        notes = tuple(self._notes.on(prompt, expected, pool))
        answer = explain(routing, prompt, expected, pool, self._top, self._shown)
        return replace(answer, notes=notes, case=case.case.id if case else None)

    @cached_property
    def _cases(self) -> list[BoundCase]:
        return list(cases_of(self._selection))
