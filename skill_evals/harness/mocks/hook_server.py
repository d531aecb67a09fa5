"""Where an agent's hook asks what to do. One caller is served at a time, so counts stay right."""

import json
import os
import shlex
import socket
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

# An agent runs the real command when its hook times out. The run's own timeout must come first.
HOOK_SECONDS = 1_000_000
_RELAY = os.path.join(os.path.dirname(__file__), "relay.py")


class HookServer:
    """The server that an agent's hook calls, on a socket file in `folder`."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._path = os.path.join(folder, "gate")
        self._broken = os.path.join(folder, "broken")
        self._has_run = Path(folder, "has-run")
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(self._path)
        self._socket.listen(128)
        self._socket.setblocking(False)
        self._callers: list[socket.socket] = []

    @property
    def command(self) -> str:
        """The hook's command line. Agents carry on after any exit status but 2."""
        relay = shlex.join([sys.executable, "-I", "-S", _RELAY, self._path])
        failed = f"echo >{shlex.quote(self._broken)}; echo Blocked: the hook failed. >&2; exit 2"
        return shlex.join(["/bin/sh", "-c", f"{relay} || {{ {failed}; }}"])

    @property
    def is_broken(self) -> bool:
        """Whether a hook has failed, and so blocked a call that nobody saw."""
        return os.path.exists(self._broken)

    def shell_lock(self) -> dict[str, str]:
        """Variables under which bash and zsh run nothing until the hook has run.

        This stops a command even where the agent skips its hooks.
        """
        path = Path(self._folder, ".zshenv")
        blocked = "echo Blocked: the hook was skipped. >&2; exit 126"
        path.write_text(f"[ -e {shlex.quote(str(self._has_run))} ] || {{ {blocked}; }}\n", "utf-8")
        # A top-level bash whose input is a socket takes itself for ssh's, and skips BASH_ENV.
        return {"BASH_ENV": str(path), "SHLVL": "1", "ZDOTDIR": self._folder}

    def lock_shells(self) -> None:
        """Lock the shells again, for a new start of the program."""
        self._has_run.unlink(missing_ok=True)

    def fileno(self) -> int:
        """The socket, to wait on."""
        return self._socket.fileno()

    def serve(self, decide: Callable[[dict[str, Any]], Mapping[str, Any]]) -> None:
        """Answer one caller, if any waits. When `decide` raises, the caller is left waiting."""
        try:
            caller = self._socket.accept()[0]
        except BlockingIOError:
            return
        self._callers.append(caller)
        caller.settimeout(10)
        try:
            with caller.makefile("rb") as stream:
                event = json.loads(stream.readline())
        except (OSError, ValueError):
            event = None  # with no reply, the hook blocks the call and leaves its mark
        if isinstance(event, dict):
            self._has_run.touch()
            reply = json.dumps(decide(event)).encode() + b"\n"
            with suppress(OSError):
                caller.sendall(reply)
        self._callers.pop().close()

    def close(self) -> None:
        """Close the sockets, once the agent has ended."""
        for end in (*self._callers, self._socket):
            end.close()
