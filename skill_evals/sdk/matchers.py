"""Conditions on a field of a tool call."""

import re
from collections.abc import Callable, Mapping

from skill_evals.sdk.errors import SkilltestUsageError
from skill_evals.suites.mocks import Condition, Predicate, as_text


class Matcher:
    """A condition on a field's text. Made by `contains`, `matching` or `anything`."""

    def __init__(self, check: Callable[[str], bool], description: str) -> None:
        self._check = check
        self.description = description

    def matches(self, value: str) -> bool:
        """Whether a field with this text meets it."""
        return self._check(value)

    def __repr__(self) -> str:
        return self.description


def contains(needle: str) -> Matcher:
    """The field holds this text."""
    if not needle or not isinstance(needle, str):
        raise SkilltestUsageError(f"`contains` is {needle!r}", "Give it some text.")
    return Matcher(Condition(contains=needle), f"contains({needle!r})")


def matching(pattern: str | re.Pattern[str]) -> Matcher:
    """A regular expression is found in the field."""
    try:
        compiled = re.compile(pattern)
    except (re.error, TypeError) as error:
        message = f"the pattern {pattern!r} is invalid: {error}"
        raise SkilltestUsageError(message, "Fix it.") from None
    if not compiled.pattern:
        raise SkilltestUsageError("an empty pattern matches everything", "Use `anything()`.")
    flags = "".join(letter for letter in "aimsx" if compiled.flags & getattr(re, letter.upper()))
    text = f"(?{flags}){compiled.pattern}" if flags else compiled.pattern
    return Matcher(Condition(pattern=text), f"matching({compiled.pattern!r})")


def anything() -> Matcher:
    """The field is there."""
    return Matcher(lambda text: True, "anything()")


def predicates(where: Mapping[str, object] | None) -> dict[str, Predicate]:
    """A test for each field, from a matcher, a function of its text, or what it must equal."""
    return {key: _predicate(value) for key, value in (where or {}).items()}


def _predicate(value: object) -> Predicate:
    if isinstance(value, re.Pattern):
        value = matching(value)
    if isinstance(value, Matcher):
        return value.matches
    if callable(value):
        return lambda text: bool(value(text))
    if isinstance(value, dict) and value and set(value) <= {"equals", "contains", "pattern"}:
        if "pattern" in value:
            matching(value["pattern"])
        return Condition.from_data(value)
    return Condition(equals=as_text(value))
