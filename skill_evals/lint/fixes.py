"""Applying the repairs that rules offer. No text is written before it has been read back."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Source
from skill_evals.documents.splice import spliced
from skill_evals.lint.engine import Hit
from skill_evals.util.paths import display


class Repair(NamedTuple):
    """A skill's repaired text, and the number of repairs that it took."""

    skill: Skill
    source: Source
    changes: int


def repair(skill: Skill, lint: Callable[[Skill], Sequence[Hit]]) -> Repair | None:
    """Make repairs in rounds, each on a fresh reading, until none is left that does good."""
    current = skill
    hits = lint(skill)
    count = 0
    while True:
        for batch in _batches(current, hits):
            trial = current.with_source(
                spliced(current.source, {e for hit in batch for e in hit.edits})
            )
            trial_hits = lint(trial)
            helps = current.problem or _edit_count(trial_hits) < _edit_count(hits)
            if helps and _is_safe(current, trial):
                current, hits = trial, trial_hits
                count += len(batch)
                break
        else:
            return Repair(skill, current.source, count) if count and not current.problem else None


def _batches(skill: Skill, hits: Sequence[Hit]) -> list[list[Hit]]:
    """The repairs to try together: each of the frontmatter alone, and all of the body."""
    fixable = [hit for hit in hits if hit.edits]
    in_body = [hit for hit in fixable if hit.edits[0].start >= skill.frontmatter.body]
    alone = [[hit] for hit in fixable if hit.edits[0].start < skill.frontmatter.body]
    return [*alone, in_body] if in_body else alone


def _edit_count(hits: Sequence[Hit]) -> int:
    return sum(len(hit.edits) for hit in hits)


def _is_safe(before: Skill, after: Skill) -> bool:
    """Whether every word is still there, and no key but that of the finding reads otherwise."""
    words = [Counter(re.findall(r"\w+", skill.source.text.casefold())) for skill in (before, after)]
    if words[0] != words[1]:
        return False
    if before.problem:
        # Without its blank lines, a block may show a second fault, for the next round.
        was_misplaced = before.problem.cause == "no-frontmatter"
        return not after.problem or (was_misplaced and after.problem.cause == "syntax")
    if after.problem or list(before.fields.by_key) != list(after.fields.by_key):
        return False
    old = before.fields.by_key
    changed = [key for key, value in after.fields if value.data() != old[key.value].value.data()]
    return len(changed) <= 1  # an alias would take the edit to another key


def unified_diff(repaired: Repair) -> Iterator[str]:
    """The repair as a patch that `git apply` takes."""
    from skill_evals.lint.hunks import hunks

    path = display(repaired.skill.path)
    old, new = (
        re.findall(r"[^\n]*\n|[^\n]+", source.encode().decode())
        for source in (repaired.skill.source, repaired.source)
    )
    end = "\t" if " " in path else ""  # how git marks the end of a name with spaces
    yield f"--- a/{path}{end}\n"
    yield f"+++ b/{path}{end}\n"
    for line in hunks(old, new):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
