"""Problems that any field can have: absent, blank, or not a string."""

from skill_evals.catalog.skill import Skill
from skill_evals.documents.yaml.nodes import Node, Scalar
from skill_evals.lint.rule import Problem
from skill_evals.util.text import code, nearest


def missing_field(skill: Skill, key: str, fix: str) -> Problem | None:
    """The problem with a required field that is missing, misspelt or blank."""
    fields = skill.fields.by_key
    if key in fields:
        blank = fields[key].value.is_blank
        return Problem(f"`{key}` is empty", fix, fields[key].key.span) if blank else None
    if typo := nearest(key, fields, cutoff=0.75):
        rename = f"Rename {code(typo)} to `{key}`."
        return Problem(f"the frontmatter has no `{key}`", rename, fields[typo].key.span)
    return Problem(f"the frontmatter has no `{key}`", fix)


def not_text(key: str, node: Node | None, fix: str = "") -> Problem | None:
    """The problem with a value that YAML takes for something other than a string."""
    if node is None or node.is_blank or node.text is not None:
        return None
    one_line = isinstance(node, Scalar) or node.raw.startswith(("[", "{"))
    usual = "Put the value in quotes." if one_line else "Write it as one quoted string."
    message = f"YAML reads `{key}` as {node.describe()}, not text: {code(node.raw, 40)}"
    return Problem(message, fix or usual, node.span)
