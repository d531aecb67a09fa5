"""The fresh folders of one run: where the agent works, and a home that holds only a log-in."""

import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Mapping, Set
from contextlib import suppress

from skill_evals.documents import limits

_NOWHERE_OUTPUT = {"node_modules", "__pycache__", ".venv"}
_MOST_OUTPUT_BYTES = 32 * limits.MIB
_MOST_OUTPUT_FILES = 500
# Node or Python may be a shim that looks in these for the real program.
_VERSION_MANAGERS = (".asdf", ".tool-versions", ".volta", ".config/mise", ".local/share/mise")
_GIT_CONFIG = b"[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
_LONGEST_SOCKET_FOLDER = 60


class Sandbox:
    """`work`, `home` and `scratch` are the agent's, and `control` is ours. `close` removes all."""

    def __init__(self, agent_dirs: Set[str]) -> None:
        self._agent_dirs = agent_dirs
        fits = len(os.fsencode(os.path.realpath(tempfile.gettempdir()))) <= _LONGEST_SOCKET_FOLDER
        self._top = tempfile.TemporaryDirectory(
            prefix="skill-evals-", dir=None if fits else "/tmp", ignore_cleanup_errors=True
        )
        self.top = os.path.realpath(self._top.name)
        folders = [os.path.join(self.top, name) for name in ("work", "home", "tmp", "control")]
        for folder in folders:
            os.mkdir(folder)
        self.work, self.home, self.scratch, self.control = folders
        self._given: dict[str, bytes] = {}

    def close(self) -> None:
        """Remove the folders. Links are not followed."""
        self._top.cleanup()

    def init_repo(self) -> None:
        """Make `work` a repository, at which agents stop looking upwards for skills and rules."""
        self.put(self.home, {".gitconfig": _GIT_CONFIG})
        for name in _VERSION_MANAGERS:
            self.link(name)
        skills_dirs = "".join(f"/{name}/\n" for name in sorted(self._agent_dirs))
        self.put(self.work, {".git/info/exclude": skills_dirs.encode()})
        if git := shutil.which("git"):
            variables = {"HOME": self.home, "GIT_CONFIG_NOSYSTEM": "1"}
            words = [git, "init", "--quiet", "--template=", self.work]
            subprocess.run(words, env=variables, capture_output=True, check=False)

    def put(
        self, folder: str, files: Mapping[str, bytes], executable: Collection[str] = ()
    ) -> None:
        """Write files below one of the folders."""
        for name, data in files.items():
            path = os.path.join(folder, name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(data)
            if name in executable:
                os.chmod(path, 0o755)

    def give(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Write a case's input files."""
        self._given = dict(files)
        self.put(self.work, self._given)

    def link(self, name: str, target: str | None = None) -> None:
        """Lend the new home something of the user's. A token that is renewed is renewed there."""
        target, path = target or os.path.expanduser(f"~/{name}"), os.path.join(self.home, name)
        if os.path.exists(target) and not os.path.lexists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.symlink(os.path.abspath(target), path)

    def outputs(self) -> dict[str, bytes]:
        """The regular files that the agent made or changed. A link might lead anywhere."""
        found: dict[str, bytes] = {}
        room = _MOST_OUTPUT_BYTES
        for folder, folders, names in () if os.path.islink(self.work) else os.walk(self.work):
            passed_by = _NOWHERE_OUTPUT | (
                {".git", *self._agent_dirs} if folder == self.work else set()
            )
            folders[:] = sorted(set(folders) - passed_by)
            for path in (os.path.join(folder, name) for name in sorted(names)):
                with suppress(OSError):
                    status, name = os.lstat(path), os.path.relpath(path, self.work)
                    fits = status.st_size <= room and len(found) < _MOST_OUTPUT_FILES
                    if stat.S_ISREG(status.st_mode) and fits:
                        with open(path, "rb") as file:
                            data = file.read()
                        if self._given.get(name) != data:
                            found[name], room = data, room - len(data)
        return found
