"""Where an agent's hook asks what to do. One caller is served at a time, so counts stay right."""

import json
import os
import shlex
import socket
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

# An agent runs the real command when its hook times out. The run's own timeout must come first.
HOOK_SECONDS = 1_000_000
_RELAY = os.path.join(os.path.dirname(__file__), "relay.py")


class HookServer:
    """A socket file in `folder`."""

    def __init__(self, folder: str) -> None:
        paths = (os.path.join(folder, name) for name in ("gate", "broken", "heard"))
        self._folder, (self._path, self._mark, self._heard) = folder, paths
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(self._path)
        self._socket.listen(128)
        self._socket.setblocking(False)
        self._callers: list[socket.socket] = []

    @property
    def command(self) -> str:
        """The hook's command line. Agents carry on after any exit status but 2."""
        relay = shlex.join([sys.executable, "-I", "-S", _RELAY, self._path])
        failed = f"echo >{shlex.quote(self._mark)}; echo Blocked: the hook failed. >&2; exit 2"
        return shlex.join(["/bin/sh", "-c", f"{relay} || {{ {failed}; }}"])

    @property
    def is_broken(self) -> bool:
        """Whether a hook has failed, and so blocked a call that nobody saw."""
        return os.path.exists(self._mark)

    def shell_lock(self) -> dict[str, str]:
        """Variables under which bash and zsh run nothing until the hook has been heard from.

        This stops a command even where the agent skips its hooks.
        """
        path = os.path.join(self._folder, ".zshenv")
        with open(path, "w", encoding="utf-8") as file:
            blocked = "echo Blocked: the hook was skipped. >&2; exit 126"
            file.write(f"[ -e {shlex.quote(self._heard)} ] || {{ {blocked}; }}\n")
        # A top-level bash whose input is a socket takes itself for ssh's, and skips BASH_ENV.
        return {"BASH_ENV": path, "SHLVL": "1", "ZDOTDIR": self._folder}

    def forget(self) -> None:
        """Lock the shells again, for a new start of the program."""
        with suppress(FileNotFoundError):
            os.unlink(self._heard)

    def fileno(self) -> int:
        """To wait on."""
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
            open(self._heard, "w").close()
            reply = json.dumps(decide(event)).encode() + b"\n"
            with suppress(OSError):
                caller.sendall(reply)
        self._callers.pop().close()

    def close(self) -> None:
        """Call it once the agent has ended."""
        for end in (*self._callers, self._socket):
            end.close()
