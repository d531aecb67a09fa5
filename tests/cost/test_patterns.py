"""No regular expression of the package takes more steps than its text is long, times a constant."""

import ast
import importlib
import random
import re

import pytest

from tests.cost.backtracking import ALPHABET, Model, hard_text, real_spans, sample
from tests.support import ROOT

# Patterns that could, and the bound on the text that they are given.
BOUNDED = {
    "_BEFORE": "100 characters before a name",
    "quoting._COMMENT": "the last 2,000 characters of a value",
    "_NAMED_LIKE_CASES": "a file's name",
    "_TELLING_PATH": "a file's name",
    "_SUITE_PATH": "a file's name",
    "_INTRODUCES_EXAMPLES": "600 characters above a link",
    "_IN_URL_OR_COMMENT": "300 characters before a link",
    r"(?i)[\w`*-]+(?:'s|’s": "300 characters before a link",
    "_POINTER": "a sentence of 4,000 characters",
    "_REFUSAL": "a sentence of 4,000 characters",
    r"([\w-]+)`? skill\b": "clauses of 100 characters",
    r"\w+(?:-\w+)+": "clauses of 100 characters",
    "_VERBOSE_COUNT": "it is tried only at a brace, and outside comments",
    r"\{file:([^}]+)\}": "JSON, in which a brace always follows",
}


def _calls(tree):
    """Each call that takes a pattern, with the name that its result is given."""
    names = {id(s.value): ast.unparse(s.targets[0]) for s in tree.body if isinstance(s, ast.Assign)}
    for node in ast.walk(tree):
        function = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if re.fullmatch(r"lazy|re\.(compile|search|(full)?match|find\w+|subn?|split)", function):
            yield node, function.removeprefix("re."), names.get(id(node))


def _patterns():
    """By module and name: each pattern that is known before a run, its flags and its method."""
    paths = sorted((ROOT / "skill_evals").rglob("*.py"))
    sources = {path: path.read_text(encoding="utf-8") for path in paths}
    package = "\n".join(sources.values())
    for path, source in sources.items():
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for call, function, name in _calls(ast.parse(source)):
            scope = vars(importlib.import_module(module))
            flags = [a for a in call.args[1:] if ast.unparse(a).startswith("re.")]
            flags += [keyword.value for keyword in call.keywords if keyword.arg == "flags"]
            try:
                pattern, *values = (
                    eval(ast.unparse(a), dict(scope)) for a in [call.args[0], *flags]
                )
            except (NameError, AttributeError):  # it is made of local values
                continue
            users = package if name and not name.startswith("_") else source
            uses = set(re.findall(rf"\b{name}\.(\w+)", users)) if name else {function}
            is_anchored = uses and uses <= {"match", "fullmatch"}
            if isinstance(pattern, str):
                label = f"{module}.{name or pattern[:20]}"
                yield label, pattern, sum(values), min(uses) if is_anchored else "finditer"


def _is_bounded(label):
    return any(label.endswith(f".{name}") for name in BOUNDED)


@pytest.fixture(scope="module")
def patterns():
    return list(_patterns())


def test_no_pattern_backtracks_without_a_bound(patterns):
    hard = {
        label: text
        for label, *pattern in patterns
        if not _is_bounded(label) and (text := hard_text(*pattern))
    }

    assert len(patterns) > 200
    assert hard == {}


def test_the_model_matches_what_python_matches(patterns):
    chance = random.Random(1)
    for _, pattern, flags, method in patterns:
        model = Model(pattern, flags, bound=10_000)
        for _ in range(5):
            text = "".join(sample(model.tree, chance) + chance.choice(ALPHABET) for _ in range(2))
            assert model.run(text, method) == real_spans(pattern, flags, text, method), pattern


@pytest.mark.parametrize(
    "pattern", [r"\s+$", r"(a+)+b", r"x\s*?[ \t]+\S", r"<!--.*?-->", r"(?m)^\s*import", r"\w+\.py"]
)
def test_a_pattern_that_backtracks_is_found(pattern):
    assert hard_text(pattern, 0, "finditer")


@pytest.mark.parametrize("pattern", [r"(?<!\s)\s+$", r"\w+", r"<!--.{0,400}?-->", r"\b\w+\.py"])
def test_a_linear_pattern_is_not(pattern):
    assert hard_text(pattern, 0, "finditer") is None
