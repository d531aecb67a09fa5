"""The plain assertions of waza's `code` grader as patterns. No assertion is ever run."""

import ast
import re
import warnings
from collections.abc import Iterator

from skill_evals.suites.checks import Matches
from skill_evals.suites.graders.builder import pattern, presence
from skill_evals.suites.graders.typed_mapping import UnsupportedError
from skill_evals.util.text import code

_MAX_LENGTH = 2000


def checks_of(assertion: str) -> list[Matches]:
    """The checks that hold just when a Python expression about `output` does."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of an escape such as `\d` in a plain string
            tree = ast.parse(assertion.strip() if len(assertion) < _MAX_LENGTH else "", mode="eval")
        return list(_checks(tree.body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UnsupportedError(f"the code {code(assertion)} is not run") from None


def _checks(node: ast.expr) -> Iterator[Matches]:
    match node:
        case ast.BoolOp(ast.And(), values):
            yield from (check for value in values for check in _checks(value))
        case ast.UnaryOp(ast.Not(), operand):
            yield presence(pattern(_regex(operand), "python"), expected=False)
        case ast.Compare(left, [ast.NotIn()], [right]):
            text = _regex(ast.Compare(left, [ast.In()], [right]))
            yield presence(pattern(text, "python"), expected=False)
        case ast.Compare(
            ast.Call(ast.Name("len"), [ast.Name("output")]),
            [ast.Gt() | ast.GtE() as operator],
            [ast.Constant(int(size))],
        ):
            least = size + 1 if isinstance(operator, ast.Gt) else size
            name = f"The answer has at least {least} characters"
            yield Matches(pattern(".", "python", "s"), least=least, name=name)
        case _:
            yield presence(pattern(_regex(node), "python"), expected=True)


def _regex(node: ast.expr) -> str:
    """A pattern that is found just when the expression is true. Raises ValueError."""
    match node:
        case ast.BoolOp(ast.Or(), values):
            return "|".join(map(_regex, values))
        case ast.Compare(ast.Constant(str(text)), [ast.In()], [ast.Name("output")]):
            return re.escape(text)
        case ast.Compare(
            ast.Constant(str(text)),
            [ast.In()],
            [ast.Call(ast.Attribute(ast.Name("output"), "lower"), [])],
        ) if text == text.lower():
            return f"(?i:{re.escape(text)})"
        case ast.Call(
            ast.Attribute(ast.Name("re"), "search"),
            [ast.Constant(str(text)), ast.Name("output")],
            [],
        ) if not re.search(r"\\\d", text):
            inline = re.match(r"\(\?([ims]+)\)", text)
            return f"(?{inline[1]}:{text[inline.end() :]})" if inline else f"(?:{text})"
        case ast.Compare(ast.Call() as call, [ast.IsNot()], [ast.Constant(None)]):
            return _regex(call)
    raise ValueError
