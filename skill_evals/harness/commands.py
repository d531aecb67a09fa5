"""A case's own commands: its setup, and its checkers. They get no credentials."""

import os
import select
import shlex
import shutil
import sys
import time
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from skill_evals.documents import limits
from skill_evals.documents.files import read_file
from skill_evals.documents.source import DocumentError
from skill_evals.harness.bundle import digest_of
from skill_evals.harness.config import AgentConfig
from skill_evals.harness.errors import AgentError
from skill_evals.harness.process import BASE_VARIABLES, Process
from skill_evals.harness.sandbox import Sandbox
from skill_evals.suites.checks import Command
from skill_evals.util.errors import CancelledError
from skill_evals.util.secrets import is_secret_name
from skill_evals.util.text import code, shorten

_INTERPRETERS = {".py": "python3", ".sh": "bash", ".bash": "bash", ".rb": "ruby", ".ps1": "pwsh"}
_INTERPRETERS |= dict.fromkeys((".js", ".mjs", ".cjs"), "node")
_MAX_OUTPUT_BYTES = 8 * limits.MIB
_MAX_SCRIPT_BYTES = 256 * limits.MIB
_POLL_SECONDS = 0.05


class Finished(NamedTuple):
    """A command that has ended. `stdout` and `stderr` are their ends, if they are very long."""

    exit_code: int
    stdout: str
    stderr: str

    @property
    def summary(self) -> str:
        """Its exit code and its last words, which are where a script says what is wrong."""
        words = " ".join(f"{self.stdout} {self.stderr}".split())
        shown = f"...{words[-237:]}" if len(words) > 240 else words
        return f"exited with {self.exit_code}" + (f': "{shown}"' if shown else "")


def argv_of(command: Command) -> list[str]:
    """The program's path and its arguments. Raises AgentError if it is not installed."""
    argv = [*_interpreter(command.script), command.script] if command.script else []
    program, *arguments = *argv, *command.argv
    if "/" in program and not os.path.isabs(program):  # it is one of the run's files
        return [program, *arguments]
    path = shutil.which(program) or (sys.executable if program == "python3" else None)
    if path is None:
        message = f"{code(command.shown)} needs the program {code(program)}, which is not installed"
        raise AgentError("other", message, "Install it, or give a script a `#!` line.")
    return [os.path.abspath(path), *arguments]


def _interpreter(script: str) -> Sequence[str]:
    line = _read(script)[:500].decode("utf-8-sig", "replace").partition("\n")[0]
    if line.startswith("#!") and (words := line[2:].strip().split(maxsplit=1)):
        is_env = os.path.basename(words[0]) == "env" and len(words) > 1
        is_plain = is_env and not words[1].startswith("-") and "=" not in words[1]
        return words[1].split() if is_plain else words
    suffix = os.path.splitext(script)[1].lower()
    program = _INTERPRETERS.get(suffix) if suffix or "\0" in line else "bash"
    return [program] if program else []


def _read(path: str) -> bytes:
    try:
        return read_file(path, _MAX_SCRIPT_BYTES)
    except DocumentError as error:
        message = f"the script {code(os.path.basename(path))} cannot be read: {error.message}"
        raise AgentError("other", message, error.fix) from None


def command_digest(command: Command) -> str:
    """A hash of what would run. A script counts with the files of its kind beside it."""
    files = {"": shlex.join([*command.argv, *command.folder_variables]).encode("utf-8", "replace")}
    named = [word for word in command.argv if os.path.isabs(word) and os.path.isfile(word)]
    for script in filter(None, (command.script, *named)):
        folder, own = os.path.split(script)
        files[""] += os.fsencode(own)
        for name in os.listdir(folder) if os.path.isdir(folder) else ():
            path = os.path.join(folder, name)
            suffix = os.path.splitext(name)[1]
            is_alike = suffix in _INTERPRETERS and own.endswith(suffix)
            if (name == own or is_alike) and os.access(path, os.R_OK) and os.path.isfile(path):
                files[name] = _read(path)
    return digest_of(files)


def run_command(command: Command, text: str, sandbox: Sandbox, config: AgentConfig) -> Finished:
    """Run it in the run's folder, with `text` on standard input. All that it started is ended."""
    assert "shell" in config.allow
    if os.path.islink(sandbox.work):
        message = f"the agent replaced its folder, so {code(command.shown)} was not run"
        raise AgentError("other", message, "Read the transcript.")
    env = {name: value for name, value in os.environ.items() if _is_passed_on(name, value)}
    env |= {"HOME": sandbox.new_home(), "TMPDIR": sandbox.scratch, "NO_COLOR": "1"}
    env |= {"PYTHONDONTWRITEBYTECODE": "1", **config.variables}
    env |= dict.fromkeys(command.folder_variables, sandbox.work)
    try:
        process = Process(argv_of(command), text, sandbox.work, env)
    except AgentError as error:  # the agent is not at fault, so other cases go on
        raise AgentError("other", error.message, error.remedy) from None
    seconds = command.timeout or config.timeout
    deadline = time.monotonic() + seconds
    output = b""
    with process:
        while True:
            select.select([] if process.at_end else [process], [], [], _POLL_SECONDS)
            status = process.status
            output = (output + process.read())[-_MAX_OUTPUT_BYTES:]
            if config.cancel.is_set():
                raise CancelledError
            if status is not None:
                return Finished(status, output.decode("utf-8", "replace"), process.stderr())
            if time.monotonic() > deadline:
                message = f"{code(shorten(command.shown))} did not end within {seconds:g} s"
                remedy = (
                    "Raise its timeout in the case." if command.timeout else "Raise `--timeout`."
                )
                raise AgentError("timeout", message, remedy)


def _is_passed_on(name: str, value: str) -> bool:
    has_password = name.lower().endswith("_proxy") and "@" in value
    is_needed = any(fnmatchcase(name, pattern) for pattern in BASE_VARIABLES.split())
    return is_needed and not has_password and not is_secret_name(name)
