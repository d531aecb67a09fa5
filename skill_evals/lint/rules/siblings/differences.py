"""How two copies of a text differ: in what was adapted to an agent, or in anything else."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from skill_evals.model.skill_names import AGENT_TERMS, AGENT_WORDS
from skill_evals.util.regex import lazy

_LINE = lazy(r"[^\r\n]+")
_STARTS_BLOCK = lazy(r"\s*(?:[-*+>|#]|\d+[.)]|```|~~~)")
_MARKER = lazy(r"\s*(?:[-*+]|\d+[.)])\s")
_LAYOUT = lazy(r"[\s*_`]+|-{3,}")
_SIGIL = lazy(r"(?<![\w.])[/$](?:[\w-]{1,64}:)?(?=[a-z])")
_AGENT = lazy(rf"(?i)\.?\b(?:{'|'.join(AGENT_WORDS)})\b(?: code| cli)?|[.]agents?\b|\bagents\.md")
_FILE_OF_AGENT = lazy(r"(?i)\b(?:claude|gemini|agents|copilot-instructions)\.md")
_TERM = lazy(f"{'|'.join(AGENT_TERMS)}")
_NOTICE = lazy(r"(?i)\bgenerated\b|do not edit|\b(?:mirror|copy) of\b|\bsynced\b|source of truth")
_ON_PURPOSE = lazy(
    r"(?i)\b(?:deliberately|intentionally|on purpose)\b[^.]{0,60}\b(?:differ|diverg)"
    r"|\b(?:differs?|diverges?)\b[^.]{0,80}\b(?:deliberately|intentionally|on purpose)"
    r"|\bthis (?:is the |is an? )?(?:[\w-]+ ){0,2}variant\b"
)
_LIKE_DESCRIPTION = lazy(r"(?i)#+ when to use")  # which is tuned to each agent's listing
_CREDIT = lazy(r"[*_> ]*(?:Inspired by|Adapted from|Credits?:)|[*_]Based on ")
_HEADING_CHARS = 200
_SAME_TEXT = 0.5  # of the blocks of the shorter copy


class Passage(NamedTuple):
    """A paragraph, a list item or a line of code. `key` leaves out layout and agents' names."""

    key: str
    text: str
    start: int
    heading: str


class Hunk(NamedTuple):
    """The blocks of each copy between two that both have. `after` is where ours would start."""

    ours: list[Passage]
    theirs: list[Passage]
    after: int


def drift(ours: str, our_start: int, theirs: str, their_start: int, is_prose: bool) -> list[Hunk]:
    """The changes that no agent explains. None if the copies are variants, or two texts."""
    our_blocks = list(_blocks(ours, our_start, is_prose))
    their_blocks = list(_blocks(theirs, their_start, is_prose))
    shared = {block.key for block in our_blocks} & {block.key for block in their_blocks}
    shorter = min(len({block.key for block in blocks}) for blocks in (our_blocks, their_blocks))
    if len(shared) < _SAME_TEXT * shorter or not shared:
        return []
    adapted = 0
    drifted = []
    for change in _changes(our_blocks, their_blocks, shared):
        text = " ".join(block.text for block in change.ours + change.theirs)
        if _ON_PURPOSE.search(text):
            return []
        if _NOTICE.search(text) and not (change.ours and change.theirs):
            continue
        if _for_agents(change.ours) != _for_agents(change.theirs):
            adapted += 1
        else:
            drifted.append(change)
    # Who adapts a copy in most places where it differs is likely to have meant the others too.
    return drifted if len(drifted) > adapted else []


def _blocks(text: str, start: int, is_prose: bool) -> Iterator[Passage]:
    runs: list[list[int]] = []
    in_code = not is_prose
    may_continue = False
    for line in _LINE.finditer(text, start):
        is_next = bool(runs) and text[runs[-1][1] : line.start()] in ("\n", "\r\n", "\r")
        if may_continue and is_next and line[0].strip() and not _STARTS_BLOCK.match(line[0]):
            runs[-1][1] = line.end()
            continue
        runs.append([line.start(), line.end()])
        is_fence = is_prose and line[0].lstrip().startswith(("```", "~~~"))
        if is_fence:
            in_code = not in_code
        may_continue = not (in_code or is_fence or line[0].startswith("#") or line[0].isspace())
    heading = ""
    for first, last in runs:
        written = text[first:last]
        if is_prose and written.startswith("#"):
            heading = written[:_HEADING_CHARS]
        marker = _MARKER.match(written)
        plain = _FILE_OF_AGENT.sub("agents.md", written[marker.end() if marker else 0 :])
        key = _LAYOUT.sub("", _SIGIL.sub("", _AGENT.sub("", plain)))
        if key and not _LIKE_DESCRIPTION.match(heading) and not _CREDIT.match(written):
            yield Passage(key.lower() if is_prose else key, written, first, heading)


def _changes(ours: list[Passage], theirs: list[Passage], shared: set[str]) -> Iterator[Hunk]:
    """The blocks that only one copy has, paired by the shared block that they follow."""
    following: dict[tuple[str, int], tuple[list[Passage], list[Passage]]] = defaultdict(
        lambda: ([], [])
    )
    starts: dict[tuple[str, int], int] = {}
    for side, blocks in enumerate((ours, theirs)):
        uses: dict[str, int] = defaultdict(int)
        anchor = ("", 0)
        for block in blocks:
            if block.key not in shared:
                following[anchor][side].append(block)
                continue
            uses[block.key] += 1
            anchor = (block.key, uses[block.key])
            starts.setdefault(anchor, block.start if side == 0 else ours[-1].start)
    for anchor, (our_part, their_part) in following.items():
        yield Hunk(our_part, their_part, starts.get(anchor, ours[0].start))


def _for_agents(blocks: list[Passage]) -> set[str]:
    """The agents, and their tools and syntax, that the blocks or their headings speak of."""
    text = " ".join(f"{block.heading} {block.text}" for block in blocks)
    return {word.lower() for word in _AGENT.findall(text)} | set(_TERM.findall(text))
