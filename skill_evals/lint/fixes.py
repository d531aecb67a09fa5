"""Applying the repairs that rules offer. No text is written before it has been read back."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DROP_BOM, Edit, Source
from skill_evals.lint.engine import Hit
from skill_evals.util.paths import display

_MAX_REPAIRS = 200


class Repair(NamedTuple):
    """A skill's repaired text, and the number of repairs that it took."""

    skill: Skill
    source: Source
    changes: int


def repair(skill: Skill, lint: Callable[[Skill], Sequence[Hit]]) -> Repair | None:
    """Make one repair at a time, each on a fresh reading, until none is left that does good."""
    current = skill
    hits = lint(skill)
    count = 0
    while count < _MAX_REPAIRS:
        for edits in [hit.edits for hit in hits if hit.edits]:
            trial = current.with_source(_edited(current.source, edits))
            trial_hits = lint(trial)
            helps = current.problem or _edit_count(trial_hits) < _edit_count(hits)
            if helps and _is_safe(current, trial):
                current, hits = trial, trial_hits
                count += 1
                break
        else:
            break
    return Repair(skill, current.source, count) if count and not current.problem else None


def _edit_count(hits: Sequence[Hit]) -> int:
    return sum(len(hit.edits) for hit in hits)


def _edited(source: Source, edits: Sequence[Edit]) -> Source:
    for edit in sorted(edits, reverse=True):
        source = Source(source.text) if edit == DROP_BOM else source.replaced(*edit)
    return source


def _is_safe(before: Skill, after: Skill) -> bool:
    """Whether every word is still there, and the frontmatter reads no worse than it did."""
    words = [Counter(re.findall(r"\w+", skill.source.text.casefold())) for skill in (before, after)]
    keeps_keys = before.problem or list(before.fields.by_key) == list(after.fields.by_key)
    parses = not after.problem or (before.problem and before.problem.cause == "no-frontmatter")
    return bool(words[0] == words[1] and keeps_keys and parses)


def unified_diff(repaired: Repair) -> Iterator[str]:
    """The repair as a patch that `git apply` takes."""
    from difflib import unified_diff

    path = display(repaired.skill.path)
    old, new = (
        re.findall(r"[^\n]*\n|[^\n]+", source.encode().decode())
        for source in (repaired.skill.source, repaired.source)
    )
    end = "\t" if " " in path else ""  # how git marks the end of a name with spaces
    for line in unified_diff(old, new, f"a/{path}{end}", f"b/{path}{end}"):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
