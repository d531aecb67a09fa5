"""For `why`: the case that an id stands for."""

from collections.abc import Sequence

from skill_evals.catalog.selection import Selection
from skill_evals.suites.binding import BoundCase
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed


def case_with_id(
    selection: Selection, cases: Sequence[BoundCase], case_id: str
) -> BoundCase | None:
    """The case of the selected skills that has this id, if there is one."""
    matches = [bound for bound in cases if bound.case.id == case_id]
    if matches and selection.is_partial:
        matches = _of_selected(matches, selection)
    if len({bound.case.prompt for bound in matches}) > 1:
        places = listed([f"{display(b.case.path)}:{b.case.at.line}" for b in matches], most=4)
        remedy = "Add `--skills` with the case's skill, or `--cases` with its file."
        raise UsageError(
            f"{count(len(matches), 'case')} have the id {code(case_id)}: {places}", remedy
        )
    return next(iter(matches), None)


def _of_selected(matches: Sequence[BoundCase], selection: Selection) -> list[BoundCase]:
    """A selected skill's own cases, else those that speak of one, else all."""
    selected = set(selection.skills)
    own = [bound for bound in matches if not selected.isdisjoint(bound.owners)]
    return own or [bound for bound in matches if selected & bound.skills] or list(matches)
