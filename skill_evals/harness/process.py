"""Running an agent's program, and ending it together with all that it started."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress

import psutil

from skill_evals.harness.errors import AgentError
from skill_evals.util.text import code

# Agents start their shells in sessions of their own, and a daemon loses its parent. This variable
# still marks them as ours.
_MARK = "SKILL_EVALS_RUN"
# What any program needs to run and to reach the network.
BASE_VARIABLES = (
    "PATH LANG LC_* TZ USER LOGNAME *_PROXY *_proxy SSL_CERT_* NODE_EXTRA_CA_CERTS "
    "REQUESTS_CA_BUNDLE PYENV_* ASDF_* MISE_* VOLTA_HOME NVM_DIR VIRTUAL_ENV"
)
_STDERR_BYTES = 16_000
_GRACE_SECONDS = 2.0


def find_program(name: str, remedy: str) -> str:
    """The program's absolute path."""
    if os.name != "posix":
        raise AgentError("spawn", "agents cannot be run on Windows itself", "Use WSL.")
    if (path := shutil.which(name)) is None:
        raise AgentError("spawn", f"the program {code(name)} is not on PATH", remedy)
    return os.path.abspath(path)


class Process(AbstractContextManager["Process"]):
    """A program that has been given all its input. Use it in a `with`, which ends its tree."""

    def __init__(self, argv: Sequence[str], text: str, cwd: str, env: Mapping[str, str]) -> None:
        self._mark = os.urandom(16).hex()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self._pending = b""
        self._known: list[psutil.Process] = []
        self.at_end = False
        with tempfile.TemporaryFile() as stdin:
            stdin.write(text.encode("utf-8", "replace"))
            stdin.seek(0)
            try:
                self._child = subprocess.Popen(
                    argv,
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=self._stderr,
                    cwd=cwd,
                    env={**env, _MARK: self._mark},
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                self._stderr.close()
                message = f"{code(argv[0])} cannot be started: {getattr(error, 'strerror', error)}"
                raise AgentError("spawn", message, "Check how it is installed.") from None
        assert self._child.stdout is not None
        self._stdout = self._child.stdout
        os.set_blocking(self.fileno(), False)

    def __exit__(self, *_: object) -> None:
        with self._stdout, self._stderr:
            self.end()

    def fileno(self) -> int:
        """Its standard output, to wait on."""
        return self._stdout.fileno()

    @property
    def status(self) -> int | None:
        """Its exit status, or None while it runs."""
        return self._child.poll()

    def read(self) -> bytes:
        """The output that has arrived, without waiting."""
        chunks: list[bytes] = []
        with suppress(BlockingIOError):
            while not self.at_end and len(chunks) < 256:  # a flood must not hold off the timeout
                chunks.append(os.read(self.fileno(), 1 << 16))
                self.at_end = not chunks[-1]
        return b"".join(chunks)

    def lines(self, last: bool = False) -> list[str]:
        """The lines that have arrived, without waiting. With `last`, an unfinished one too."""
        *whole, self._pending = (self._pending + self.read()).split(b"\n")
        if last and self._pending:
            whole.append(self._pending)
            self._pending = b""
        return [line.decode("utf-8", "replace") for line in whole]

    def stderr(self) -> str:
        """The end of its standard error."""
        size = os.fstat(self._stderr.fileno()).st_size
        tail = os.pread(self._stderr.fileno(), _STDERR_BYTES, max(size - _STDERR_BYTES, 0))
        return tail.decode("utf-8", "replace")

    def interrupt(self) -> list[str]:
        """Ask it to stop, and return the lines that it still prints."""
        self._known += self._members()  # once it has gone, nothing leads to its children
        self._child.send_signal(signal.SIGINT)
        lines = []
        deadline = time.monotonic() + _GRACE_SECONDS
        while self.status is None and time.monotonic() < deadline:
            lines += self.lines()
            time.sleep(0.01)
        return lines + self.lines(last=True)

    def end(self) -> None:
        """Kill it and all that it started."""
        for _ in range(20):  # again, for what was forked meanwhile
            ours = self._known + self._members()
            self._known = []
            # All stop first: an agent that saw its hook die would run the real command.
            for number in (signal.SIGSTOP, signal.SIGKILL):
                for process in ours:
                    with suppress(psutil.Error):
                        process.send_signal(number)
            self._child.kill()
            self._child.wait()
            if not ours:
                return
            time.sleep(0.01)

    def _members(self) -> list[psutil.Process]:
        """Its session and whatever carries its mark, with their descendants."""
        found: dict[psutil.Process, None] = {}
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if process in found or process.status() == psutil.STATUS_ZOMBIE:
                    continue
                if os.getsid(pid) == self._child.pid or process.environ().get(_MARK) == self._mark:
                    found |= dict.fromkeys([process, *process.children(recursive=True)])
        return list(found)
