"""A skill's `agents/openai.yaml`, read as Codex reads it."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents import limits
from skill_evals.documents.hidden_causes import with_cause
from skill_evals.documents.json_reader import Key, json_path, repeated_key
from skill_evals.documents.source import DocumentError, decode_utf8
from skill_evals.documents.yaml.nodes import Fields, Items, Node, Scalar
from skill_evals.documents.yaml.reader import read_yaml
from skill_evals.model.openai_yaml import SETTINGS, Shape
from skill_evals.util.text import code, listed

OPENAI_YAML = os.path.join("agents", "openai.yaml")

_FIXES = {
    "text": "Write it as one string, in quotes.",
    "boolean": "Write `true` or `false`, without quotes.",
    "number": "Write a number, without quotes.",
}


class CodexSettings(NamedTuple):
    """The file's top value, if there is one, and each reason why Codex would drop the file."""

    root: Node | None = None
    problems: tuple[DocumentError, ...] = ()

    @property
    def policy(self) -> Node | None:
        """`policy.allow_implicit_invocation`, unless Codex drops the file."""
        if self.problems or not isinstance(self.root, Fields):
            return None
        return self.root.get("policy", "allow_implicit_invocation")


def codex_settings(skill: Skill) -> CodexSettings:
    """The skill's `agents/openai.yaml`, which need not exist."""
    if not _has_settings(skill):
        return CodexSettings()
    path = os.path.join(skill.folder, OPENAI_YAML)
    try:
        source = decode_utf8(skill.tree.read(path, limits.CONFIG_BYTES))
        root, repeats = read_yaml(source, 0, len(source.text))
    except DocumentError as error:
        return CodexSettings(problems=(error,))
    if root is None:
        return CodexSettings()
    earlier = {second.start: first for first, second in repeats}
    problems = [
        with_cause(problem, source, 0, len(source.text)) if problem.cause == "syntax" else problem
        for problem in _problems(root, SETTINGS, (), earlier)
    ]
    # To Codex's parser the mark indents the first line, so that the next key fits nowhere.
    if source.bom and isinstance(root, Fields) and root.start == 0 and len(root.by_key) > 1:
        message = "the file starts with a byte-order mark"
        problems.append(DocumentError("encoding", message, "Save it as UTF-8 without one."))
    return CodexSettings(root, tuple(problems))


def _has_settings(skill: Skill) -> bool:
    try:
        if not skill.has_folder("agents"):
            return False
        folder, name = os.path.split(os.path.join(skill.folder, OPENAI_YAML))
        return name in skill.tree.entries(folder)
    except OSError:
        return False


def _problems(
    node: Node, shape: Shape, path: tuple[Key, ...], earlier: Mapping[int, Scalar]
) -> Iterator[DocumentError]:
    """Where a value departs from its shape. `earlier` has the first use of each repeated key."""
    if fault := _fault(node, shape):
        name = code(json_path(path)) if path else "the file"
        yield DocumentError("syntax", f"{name} {fault[0]}", fault[1], node.span)
    elif isinstance(shape, list) and isinstance(node, Items):
        for index, item in enumerate(node.items):
            yield from _problems(item, shape[0], (*path, index), earlier)
    elif isinstance(shape, Mapping) and isinstance(node, Fields):
        for key, value in node:
            if key.value in shape:
                if first := earlier.get(key.start):
                    yield repeated_key(key.value, first.span, key.span)
                yield from _problems(value, shape[key.value], (*path, key.value), earlier)


def _fault(node: Node, shape: Shape) -> tuple[str, str] | None:
    """What is wrong with the value itself, whatever it holds, and the fix."""
    kind = node.kind if isinstance(node, Scalar) else None
    if isinstance(shape, tuple):
        if node.text in shape:
            return None
        choices = listed([code(word) for word in shape if word.islower()], "or")
        return f"cannot be {code(node.raw, 40)}", f"Use {choices}."
    if isinstance(shape, list):
        if isinstance(node, Items) or not node.raw:  # no value is an empty list, but `null` is not
            return None
        return f"is {node.describe()}, not a list", "Put each item on a line that starts with `- `."
    if isinstance(shape, str):
        fits = kind in ("null", shape) or (kind is not None and shape == "text")
        return None if fits else (f"is {node.describe()}", _FIXES[shape])
    if isinstance(node, Fields) or kind == "null":
        return None
    return f"is {node.describe()}, not a mapping", "Write it as `key: value` lines."
