"""The input files of a case. None may come from outside the skill, or land outside the run."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from skill_evals.documents import limits
from skill_evals.documents.files import read_file
from skill_evals.documents.schema import Violation
from skill_evals.documents.source import DocumentError, too_deep_folder
from skill_evals.suites.agent_case import InputFile
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display, is_within
from skill_evals.util.text import code

FIXTURES = "tests/fixtures"
_MAX_BYTES = 64 * limits.MIB


class InputError(UsageError):
    """A fault in an entry of `files`. The message follows the entry's name."""


def read_input(entry: Any, skill: str, beside: str, reserved: Collection[str]) -> list[InputFile]:
    """Read a file, a folder, or `{path, content}`. It keeps the path that the case gives it.

    The path starts from the skill, the folder `beside` the case file, the one above that, or the
    fixtures. A plugin keeps `evals/` beside `skills/`, and writes `evals/fixtures/x`.
    """
    path = _relative(entry["path"] if isinstance(entry, dict) else entry, reserved)
    if isinstance(entry, dict) and "content" in entry:
        content = entry["content"]
        return [
            InputFile(
                path, content if isinstance(content, bytes) else content.encode("utf-8", "replace")
            )
        ]
    bounds = [os.path.realpath(folder) for folder in (skill, beside)]
    return list(_files(find_input(path, skill, beside), path, bounds, ()))


def find_input(written: str, skill: str, beside: str) -> str:
    """Where the path of an input file or a script leads."""
    path = _relative(written, reserved=())
    starts = (skill, beside, os.path.dirname(beside), os.path.join(skill, FIXTURES))
    sources = (os.path.join(start, path) for start in starts)
    within = (s for s in sources if is_within(s, skill) or is_within(s, beside))
    source = next(filter(os.path.lexists, within), None)
    if source is None:
        fix = f"Put it in {display(skill)}, or fix the path."
        raise InputError(f"is {code(path)}, which does not exist", fix)
    if not any(is_within(os.path.realpath(source), os.path.realpath(f)) for f in (skill, beside)):
        raise InputError(
            f"has a link that leaves the skill: {code(path)}", "Put the file itself there."
        )
    return source


def read_inputs(
    entries: Sequence[Any], skill: str, beside: str, reserved: Collection[str]
) -> tuple[tuple[InputFile, ...], list[Violation]]:
    """The files of a case's list `files`, and a fault for each entry that cannot be used."""
    files: dict[str, InputFile] = {}
    faults = []
    for position, entry in enumerate(entries):
        try:
            files |= {file.path: file for file in read_input(entry, skill, beside, reserved)}
        except InputError as error:
            faults.append(Violation(("files", position), error.message, error.remedy))
    return tuple(files.values()), faults


def read_input_at(
    source: str, destination: str, bounds: Sequence[str], reserved: Collection[str]
) -> list[InputFile]:
    """Read the file or folder at the path `source`, to land at `destination` in the run's folder.

    With the destination `.`, a folder's content lands at the top. Nothing is read from outside
    the folders `bounds`.
    """
    if not os.path.lexists(source):
        raise InputError(f"is {code(display(source))}, which does not exist", "Fix the path.")
    if posixpath.normpath(destination) != ".":
        destination = _relative(destination, reserved)
    elif not os.path.isdir(source):
        destination = os.path.basename(source)
    files = _files(source, destination or ".", [os.path.realpath(bound) for bound in bounds], ())
    return [file._replace(path=_relative(file.path, reserved)) for file in files]


def named_fixtures(prompt: str, skill: str) -> list[str]:
    """The fixtures that a prompt names without listing them, by the path that it uses."""
    words = dict.fromkeys(re.findall(r"(?<![\w./-])[\w./-]+\.\w+", prompt))
    paths = [word for word in words if not word.startswith(("/", ".")) and ".." not in word]
    folder = os.path.join(skill, FIXTURES)
    return [p for p in paths if os.path.isfile(f"{folder}/{p.removeprefix(f'{FIXTURES}/')}")]


def _relative(written: str, reserved: Collection[str]) -> str:
    path = posixpath.normpath(written.replace("\\", "/"))
    if re.match(r"/|~/|[A-Za-z]:|\.\.(/|$)|\.$", path) or "\0" in path:
        fix = "Keep input files in the skill's folder, and give their paths from there."
        raise InputError(f"is {code(written)}, which is not a path within the skill", fix)
    if path.split("/")[0].lower() in reserved:
        fix = "Move it into a folder of another name."
        raise InputError(f"is {code(written)}, which would change the agent's settings", fix)
    return path


def _files(
    source: str, path: str, bounds: Sequence[str], above: Sequence[str]
) -> Iterator[InputFile]:
    real = os.path.realpath(source)
    if not any(is_within(real, bound) for bound in bounds):
        fix = "Put the file itself there."
        raise InputError(f"has a link that leaves the skill: {code(path)}", fix)
    try:
        if not os.path.isdir(real):
            yield InputFile(path, read_file(real, _MAX_BYTES), bool(os.stat(real).st_mode & 0o100))
        elif len(above) >= limits.NESTING:
            raise too_deep_folder()
        elif real not in above:
            for name in sorted(os.listdir(real)):
                child = os.path.join(real, name)
                yield from _files(child, f"{path}/{name}", bounds, (*above, real))
    except DocumentError as error:
        raise InputError(f"cannot be used: {code(path)}: {error.message}", error.fix) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", "Check its permissions.") from None
