"""Overlap as a picture: a small arc diagram for each group of skills that compete.

A matrix of 500 skills has 250,000 cells, nearly all empty. This draws only the closest pairs, so
its size does not grow with the catalog, and every name can be read.
"""

from collections.abc import Sequence

from skill_evals.model.routing_results import Pair
from skill_evals.reports.check.summary import pair_note
from skill_evals.reports.html import escape
from skill_evals.util.text import shorten

MAX_PAIRS = 40

_ROW_HEIGHT = 24
_DOT_X = 96  # the arcs are to its left, and the names to its right
_WIDTH = 400
_NAME_LENGTH = 42


def groups(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """The closest pairs, joined where they share a skill. The group of the closest comes first."""
    found: list[list[Pair]] = []
    for pair in pairs[:MAX_PAIRS]:
        touching = [g for g in found if any(set(p.skills) & set(pair.skills) for p in g)]
        if not touching:
            found.append([pair])
            continue
        first, *others = touching
        first += [p for group in others for p in group] + [pair]
        found = [group for group in found if not any(group is other for other in others)]
    return found


def draw(group: Sequence[Pair]) -> str:
    """One group: a row a skill, and an arc a pair, as thick as the pair is close."""
    names = _in_order(group)
    y = {name: _ROW_HEIGHT * row + _ROW_HEIGHT // 2 + 2 for row, name in enumerate(names)}
    shapes = []
    for pair in sorted(group, key=lambda pair: pair.score):
        top, bottom = sorted(y[name] for name in pair.skills)
        reach = min(14 + (bottom - top) * 0.35, _DOT_X - 26)
        kind = "warned" if pair.warned else "bounded" if pair.bounded else "near"
        words = ", ".join(pair.shared_terms)
        title = escape(f"{' and '.join(pair.skills)}: {pair.score:.2f} {pair_note(pair)} ({words})")
        shapes.append(
            f'<g class="{kind}"><title>{title}</title>'
            f'<path d="M{_DOT_X} {top}A{reach:.0f} {(bottom - top) // 2} 0 0 0 {_DOT_X} {bottom}" '
            f'stroke-width="{1 + 5 * pair.score:.1f}"/></g>'
        )
    for name in names:
        shapes.append(
            f'<circle cx="{_DOT_X}" cy="{y[name]}" r="4"/>'
            f'<text x="{_DOT_X + 10}" y="{y[name] + 4}"><title>{escape(name)}</title>'
            f"{escape(shorten(name, _NAME_LENGTH))}</text>"
        )
    closest = max(group, key=lambda pair: pair.score)
    caption = f"<b>{closest.score:.2f}</b> {escape(', '.join(closest.shared_terms[:5]))}"
    box = f'viewBox="0 0 {_WIDTH} {_ROW_HEIGHT * len(names) + 4}" role="img"'
    label = escape(f"Overlap among {', '.join(names)}")
    svg = f'<svg {box} aria-label="{label}">{"".join(shapes)}</svg>'
    return f"<figure>{svg}<figcaption>{caption}</figcaption></figure>"


def _in_order(group: Sequence[Pair]) -> list[str]:
    """The group's skills, each right after its closest partner to keep the thick arcs short."""
    waiting = sorted(group, key=lambda pair: -pair.score)
    names = list(waiting[0].skills)
    while pair := next((p for p in waiting if sum(name in names for name in p.skills) == 1), None):
        placed, new = pair.skills if pair.skills[0] in names else pair.skills[::-1]
        names.insert(0 if placed == names[0] else names.index(placed) + 1, new)
    return names
