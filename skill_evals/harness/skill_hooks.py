"""Switching off the `hooks` of a skill's frontmatter, which run commands with no tool call."""

from collections.abc import Mapping

from skill_evals.catalog.skill import SKILL_FILE
from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.source import Source, decode
from skill_evals.documents.yaml.quoting import is_readable, quoted
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.errors import AgentError
from skill_evals.util.text import code

_KEY = "hooks"


def without_hooks(skill: Bundle) -> Mapping[str, bytes]:
    """The skill's files with that key renamed. Those of a skill with no hooks are unchanged."""
    source = decode(skill.files.get(SKILL_FILE, b""), "replace")
    if not source.text.lstrip().startswith("---"):
        return skill.files
    stripped = repaired = _with_values_quoted(source)
    while key := _hooks_key(stripped):
        stripped = stripped.replaced(*key, f"no-{_KEY}")
    frontmatter = read_frontmatter(stripped)
    if frontmatter.error and _may_spell_key(stripped.text[: frontmatter.end or None]):
        message = f"the frontmatter of {code(skill.name)} is invalid, so its hooks may still run"
        raise AgentError("unsupported", message, "Fix it: `skill-evals lint` shows how.")
    return skill.files if stripped is repaired else {**skill.files, SKILL_FILE: stripped.encode()}


def _with_values_quoted(source: Source) -> Source:
    """The text as Claude Code repairs a stray colon: it quotes the value, then finds the hooks."""
    frontmatter = read_frontmatter(source)
    if not frontmatter.error:
        return source
    end = frontmatter.end
    for key in sorted((field.key for field in frontmatter.fields), key=lambda key: -key.start):
        line_end = source.line_span(key.span.line).end
        if not is_readable(key, line_end) and not is_readable(key, end):
            for edit in quoted(key, end):
                source = source.replaced(*edit)
        end = key.start
    return source


def _hooks_key(source: Source) -> tuple[int, int] | None:
    """Where the key is written. Agents may end the block at a `---` within a line."""
    cut = source.text.find("---", 3)
    readings = [read_frontmatter(source)]
    if 0 < cut < readings[0].end:
        readings.append(read_frontmatter(Source(f"{source.text[:cut]}\n---\n")))
    keys = (r.fields.by_key[_KEY].key for r in readings if _KEY in r.fields.by_key)
    return next(((key.start, key.end) for key in keys), None)


def _may_spell_key(text: str) -> bool:
    """Whether text that cannot be parsed may hold the key. An escape could spell anything."""
    return _KEY in text.replace(f"no-{_KEY}", "") or "\\" in text
