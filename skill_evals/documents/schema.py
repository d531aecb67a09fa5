"""Validation against the package's JSON Schemas, in words that fit the file's author."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from skill_evals.documents.json_reader import Key
from skill_evals.util.cache import cached
from skill_evals.util.text import code, listed, nearest, suggest

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "schemas")
_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "a string",
}
_BOUNDS = {"minimum": "at least", "maximum": "at most", "exclusiveMinimum": "more than"}
# The schemas' one pattern is \S.
_NOT_EMPTY = ("minItems", "minLength", "minProperties", "pattern")


class Violation(NamedTuple):
    """A value that the schema refuses. `message` continues a sentence that names the value."""

    path: tuple[Key, ...]
    message: str
    fix: str


def violations(data: object, schema: str, page: str = "contracts.md") -> Iterator[Violation]:
    """Each way in which `data` departs from `schemas/<schema>.schema.json`.

    `page` is the one under `references/` that describes the format.
    """
    found = cached(lambda: ("schema", schema, page, data), lambda: _validate(data, schema, page))
    return (Violation(tuple(path), message, fix) for path, message, fix in found)


def _validate(data: object, schema: str, page: str) -> list[Violation]:
    errors = _validator(schema).iter_errors(data)
    return list(dict.fromkeys(found for error in errors for found in _violations(error, page)))


def _violations(error: ValidationError, page: str) -> Iterator[Violation]:
    path: tuple[Key, ...] = tuple(error.absolute_path)
    if error.validator != "additionalProperties":
        yield Violation(path, *_describe(error, page))
        return
    schema: Any = error.schema
    keys: Any = error.instance
    known = [key for key in schema["properties"] if not key.startswith("$")]
    listing = f"The keys here are {listed([code(key) for key in known], most=99)}."
    for key in keys:
        if key not in schema["properties"]:
            yield Violation((*path, key), "is not a known key", suggest(key, known, listing))


@cache
def schema_of(name: str) -> Any:
    """The content of `schemas/<name>.schema.json`."""
    with open(os.path.join(_FOLDER, f"{name}.schema.json"), encoding="utf-8") as file:
        return json.load(file)


@cache
def _validator(schema: str) -> Draft202012Validator:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(schema_of(schema))


def _describe(error: ValidationError, page: str) -> tuple[str, str]:
    value: Any = error.instance
    wanted: Any = error.validator_value
    if error.validator == "required":
        missing = [key for key in wanted if key not in value]
        typo = nearest(missing[0], set(value) - set(wanted), cutoff=0.75)
        fix = f"Rename {code(typo)} to {code(missing[0])}." if typo else "Add it."
        return f"has no {listed([code(key) for key in missing], 'or')}", fix
    shown = code(json.dumps(value, ensure_ascii=False, default=repr), 40)
    if bound := _BOUNDS.get(str(error.validator)):
        return f"is {shown}", f"Make it {bound} {wanted}."
    if error.validator == "type":
        names = [_TYPES[name] for name in ([wanted] if isinstance(wanted, str) else wanted)]
        return f"is {shown}", f"Make it {listed(names, 'or')}."
    if error.validator == "enum":
        options = [str(option) for option in wanted]
        choose = f"Use {listed([code(option) for option in options], 'or')}."
        return f"is {shown}", suggest(str(value), options, choose)
    if error.validator == "const" and value == str(wanted):
        return "is in quotes", "Remove them."
    if error.validator == "const":
        return f"is {shown}, and this release reads {wanted}", "Upgrade skill-evals."
    if error.validator in _NOT_EMPTY:
        return "is empty", "Fill it in, or remove it."
    return f"is invalid: {error.message}", f"See `references/{page}` for the format."


def without_nulls(data: Any) -> Any:
    """The data less its null keys, which count as absent. What `rewrite` sets stays as it is.

    The schemas take 2.0 for a whole number, so it becomes one.
    """
    if isinstance(data, float) and data.is_integer():
        return int(data)
    if isinstance(data, dict):
        kept = ((key, value) for key, value in data.items() if value is not None)
        return {key: value if key == "rewrite" else without_nulls(value) for key, value in kept}
    return list(map(without_nulls, data)) if isinstance(data, (list, tuple)) else data
