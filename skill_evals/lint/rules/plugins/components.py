"""The commands and agents that a plugin ships beside its skills."""

import re
from collections.abc import Iterator
from functools import cache

from skill_evals.catalog.packages import Package, Packages
from skill_evals.documents import limits
from skill_evals.documents.frontmatter import Frontmatter, read_frontmatter
from skill_evals.documents.json_reader import repeated_key
from skill_evals.documents.source import DocumentError, Source, decode_utf8
from skill_evals.documents.yaml.nodes import Fields
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.lint.rules.plugins.component_files import component_files
from skill_evals.lint.rules.plugins.faults import CatalogProblems, Fault, merged
from skill_evals.lint.rules.values import not_text
from skill_evals.model.findings import severities
from skill_evals.model.plugin_loaders import COMPONENT_FLAWS
from skill_evals.util.regex import lazy

# The values that Claude Code puts in quotes, to try again, when a block is not YAML.
_FIELD = lazy(r"(?m)^([A-Za-z_-]+):[ \t]+(\S.*)$")
_SPECIAL = lazy(r"[{}\[\]*&#!|>%@`]|: ")
# After a comment or a title at most. Further down, such a block is an example.
_STARTS_WITH_FIELDS = lazy(r"(?s)\s*(?:<!--(?:(?!-->).)*-->\s*|#[^\n]*\n\s*)?---[^\S\n]*\n[\w-]+:")
_ADD_FRONTMATTER = "Start it with `name:` and `description:` between two `---` lines."


@catalog_rule(
    "component-frontmatter",
    severities("warning"),
    column="file",
    by_agent=True,
    bad="(a plugin's agents/reviewer.md, whose description runs on in lines that are not indented)",
    good=example(),
)
def component_frontmatter(context: Context) -> CatalogProblems:
    """A plugin's command or agent has frontmatter that does not parse, or lacks a needed field.

    Claude Code then drops every field: an agent is listed with no description, and gets all tools
    whatever its `tools` said. Copilot skips the file. What Claude Code repairs, such as a colon in
    a one-line description, is reported only where Copilot is a target. An agent needs a `name` and
    a `description`, and a command needs no frontmatter at all.
    """
    packages = context.packages
    read = cache(lambda path: _read(path, packages))
    yield from merged(
        fault
        for kind in ("agents", "commands")
        for package, path in component_files(packages, kind)
        for fault in _faults(package, kind, path, read(path))
    )


def _read(path: str, packages: Packages) -> tuple[Source, Frontmatter] | DocumentError:
    try:
        source = decode_utf8(packages.tree.read(path, limits.SKILL_BYTES))
    except DocumentError as error:
        return error.with_traceback(None)
    return source, read_frontmatter(source)


def _faults(
    package: Package, kind: str, path: str, read: tuple[Source, Frontmatter] | DocumentError
) -> Iterator[Fault]:
    loader = package.loader
    if isinstance(read, DocumentError):
        problem = Problem(read.message, read.fix, read.at, subject="file", path=path)
        yield Fault(problem, package, "not read it as written", copes=True)
        return
    for flaw, problem in _flaws(*read, kind, loader.repairs_frontmatter):
        if how := COMPONENT_FLAWS.get((kind, flaw), {}).get(loader.agent):
            placed = problem._replace(path=path, subject=flaw)
            yield Fault(placed, package, how, copes=loader.repairs_frontmatter)


def _flaws(
    source: Source, frontmatter: Frontmatter, kind: str, repairs: bool
) -> Iterator[tuple[str, Problem]]:
    error = frontmatter.error
    fields = frontmatter.fields
    if error and error.cause == "no-frontmatter":
        if _STARTS_WITH_FIELDS.match(source.text):
            yield "unparsed", Problem(error.message, error.fix, error.at)
        else:
            yield "no-description", Problem("the file has no frontmatter", _ADD_FRONTMATTER)
        return
    if not error and frontmatter.repeats and not repairs:
        first, second = frontmatter.repeats[0]
        error = repeated_key(first.value, first.span, second.span)
    if error:
        repaired = read_frontmatter(_repaired(source, frontmatter)) if repairs else frontmatter
        if repaired.error or not repairs:
            yield "unparsed", Problem(error.message, _fix(error, repaired), error.at)
            return
        fields = repaired.fields
    if kind == "agents":
        yield from _missing_fields(fields)
    elif not repairs and (problem := not_text("argument-hint", fields.get("argument-hint"))):
        yield "unparsed", problem


def _fix(error: DocumentError, repaired: Frontmatter) -> str:
    """Quotes are the usual advice, and no help for a description with examples on further lines."""
    has_examples = "<example>" in repaired.fields.source.text[: repaired.end]
    if has_examples and repaired.error:
        return "Write `description: |`, and indent each of its lines below that."
    return error.fix


def _missing_fields(fields: Fields) -> Iterator[tuple[str, Problem]]:
    if not fields.string("description") and not fields.string("when_to_use"):
        fix = "Add a `description` that says, as text, when to use the agent."
        yield "no-description", Problem("the agent has no `description`", fix)
    if fields.get("name") is None:
        yield "no-name", Problem("the agent has no `name`", "Add one, the same as the file's.")


def _repaired(source: Source, frontmatter: Frontmatter) -> Source:
    def quoted(field: re.Match[str]) -> str:
        value = field[2].rstrip()
        is_quoted = value[0] == value[-1] and value[0] in "\"'"
        if is_quoted or not _SPECIAL.search(value):
            return field[0]
        escaped = value.replace("\\", "\\\\").replace('"', '\\"')
        return f'{field[1]}: "{escaped}"'

    block = source.text[: frontmatter.body].replace("\r\n", "\n")
    block = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), block)
    return Source(_FIELD.sub(quoted, block))
