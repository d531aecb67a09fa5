"""Changing the version in a SKILL.md or a manifest, and no other byte."""

import re
from collections.abc import Mapping
from typing import Any

from skill_evals.catalog.skill import Skill
from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.source import DocumentError, Edit, Source
from skill_evals.documents.splice import spliced
from skill_evals.documents.yaml.nodes import Fields, Scalar
from skill_evals.model.findings import FILE_START, Span
from skill_evals.util.semver import Version

_KEY_PATHS: tuple[tuple[str, ...], ...] = (("version",), ("metadata", "version"))


def with_version(skill: Skill, version: Version) -> Source:
    """The skill's text with the new version. Raises DocumentError if no edit is safe.

    `metadata.version` moves along when it repeats `version`.
    """
    current = skill.version
    source = skill.source
    paths = [_KEY_PATHS[0]]
    if current is None:
        source = _added(skill, version)
    elif isinstance(current, Scalar):
        nodes = {
            path: node
            for path in _KEY_PATHS
            if isinstance(node := skill.fields.get(*path), Scalar)
            and node.value.strip() == current.value.strip()
        }
        paths = list(nodes)
        for node in sorted(set(nodes.values()), key=lambda node: -node.start):
            source = _replaced(source, node, version)
    edited = read_frontmatter(source)
    is_set = all(edited.fields.string(*path) == version.text for path in paths)
    if edited.error or not is_set or _rest(edited.fields, paths) != _rest(skill.fields, paths):
        message = "the version cannot be changed without changing something else"
        fix = "Write it as a plain `version: 1.2.3` line, with no alias or escape."
        raise DocumentError("syntax", message, fix, current.span if current else FILE_START)
    return source


def with_versions_at(source: Source, versions: Mapping[Span, Version]) -> Source:
    """A JSON text with these versions in place of the values at these spans."""
    return spliced(source, [Edit(at.start, at.end, f'"{new}"') for at, new in versions.items()])


def _replaced(source: Source, node: Scalar, version: Version) -> Source:
    old = node.value.strip()
    at = node.raw.rfind(old)
    if at < 0:
        return source
    # Unquoted, 1.10 would be read as the number 1.1.
    needs_quotes = node.plain and re.fullmatch(r"[0-9]+(\.[0-9]+)?", version.text)
    new = f'"{version}"' if needs_quotes else version.text
    return source.replaced(node.start + at, node.start + at + len(old), new)


def _added(skill: Skill, version: Version) -> Source:
    source = skill.source
    if blank := skill.fields.get("version"):
        return source.replaced(blank.start, blank.end, f"{'' if blank.raw else ' '}{version}")
    indent = " " * (skill.fields.span.column - 1)
    end = skill.frontmatter.end
    return source.replaced(end, end, f"{indent}version: {version}{source.newline}")


def _rest(fields: Fields, paths: list[tuple[str, ...]]) -> object:
    """All of the frontmatter but the values at these key paths."""
    data: Any = fields.data()
    for *parents, key in paths:
        holder = data.get(parents[0]) if parents else data
        if isinstance(holder, dict):
            holder.pop(key, None)
    return data
