"""What a baseline keeps of a skill, to know it again under another name or in another place."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from skill_evals.catalog.skill import Skill

_LINES_KEPT = 8
_LINES_TO_TELL = 3  # fewer could be any skill's
_SHARED_LINES = 0.6
_OPENING_WORDS = 5


class Fingerprint(NamedTuple):
    """A skill's name, and digests of its description, of how that opens, and of some lines.

    The lines are the body's with the least digests, so most edits leave them the same.
    """

    name: str
    description: str = ""
    opening: str = ""
    lines: tuple[str, ...] = ()


def fingerprint(skill: Skill) -> Fingerprint:
    """The fingerprint of a skill as it is now."""
    words = skill.description.split()
    return Fingerprint(
        name=skill.declared_name or skill.name,
        description=_digest(words) if words else "",
        opening=_digest(word.rstrip(".,;:") for word in words[:_OPENING_WORDS]) if words else "",
        lines=tuple(sorted(_lines(skill))[:_LINES_KEPT]),
    )


def _digest(words: Iterable[str]) -> str:
    return f"{zlib.crc32(' '.join(words).encode('utf-8', 'backslashreplace')):08x}"


def _lines(skill: Skill) -> set[str]:
    body = skill.source.text[skill.frontmatter.body :]
    return {_digest(words) for line in body.splitlines() if len(words := line.split()) > 3}


# From the surest sign to the least sure. A key that is false matches nothing.
_KEYS: tuple[Callable[[Fingerprint], Hashable], ...] = (
    lambda known: known,
    lambda known: known.description and (known.name, known.description),
    lambda known: known.description,
    lambda known: known.name,
    lambda known: known.opening and (known.opening, known.lines),
)


def successors(gone: Mapping[str, Fingerprint], skills: Iterable[Skill]) -> dict[str, Skill]:
    """For each key of `gone` whose skill is among `skills`, that skill. None is given twice."""
    found: dict[str, Skill] = {}
    left = {skill: fingerprint(skill) for skill in skills}
    for key in _KEYS:
        waiting = defaultdict(list)
        for skill in reversed(left):
            waiting[key(left[skill])].append(skill)
        for old, known in gone.items():
            if old not in found and key(known) and waiting[key(known)]:
                found[old] = waiting[key(known)].pop()
                del left[found[old]]
    unmatched = {old: known for old, known in gone.items() if old not in found}
    return found | _by_shared_lines(unmatched, left)


def _by_shared_lines(gone: Mapping[str, Fingerprint], skills: Iterable[Skill]) -> dict[str, Skill]:
    """Pair by most of the body's lines. Those that others have too tell nothing."""
    uses = Counter(line for known in gone.values() for line in known.lines)
    owners = {line: old for old, known in gone.items() for line in known.lines if uses[line] == 1}
    alike = defaultdict(list)
    for skill in skills if owners else ():
        for old, shared in Counter(owners[line] for line in _lines(skill) & owners.keys()).items():
            if shared >= max(_LINES_TO_TELL, _SHARED_LINES * len(gone[old].lines)):
                alike[old].append(skill)
    claims = Counter(skill for found in alike.values() for skill in found)
    return {old: found[0] for old, found in alike.items() if len(found) == claims[found[0]] == 1}
