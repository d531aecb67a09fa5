"""The fresh folders of one run: where the agent works, and a home that holds only a log-in."""

import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Mapping, Set
from contextlib import suppress
from pathlib import Path

from skill_evals.documents import limits
from skill_evals.util.text import code, listed
from skill_evals.util.warnings import warn

_NEVER_OUTPUT = {"node_modules", "__pycache__", ".venv"}
_MAX_OUTPUT_BYTES = 32 * limits.MIB
_MAX_OUTPUT_FILES = 500
# Node or Python may be a shim that looks in these for the real program.
_VERSION_MANAGERS = (".asdf", ".tool-versions", ".volta", ".config/mise", ".local/share/mise")
_GIT_CONFIG = b"[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
_LONGEST_SOCKET_FOLDER = 60


class Sandbox:
    """A run's folders: `work`, `home` and `scratch` are the agent's, and `control` is ours."""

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
        self._inputs: dict[str, bytes] = {}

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
            argv = [git, "init", "--quiet", "--template=", self.work]
            subprocess.run(argv, env=variables, capture_output=True, check=False)

    def put(self, top: str, files: Mapping[str, bytes], executable: Collection[str] = ()) -> None:
        """Write files below one of the folders."""
        for name, data in files.items():
            path = Path(top, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            if name in executable:
                path.chmod(0o755)

    def put_inputs(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Write a case's input files."""
        self._inputs = dict(files)
        self.put(self.work, self._inputs)

    def link(self, name: str, target: str | None = None) -> None:
        """Link a file of the user's into the new home, so that a renewed token is not lost."""
        target = target or os.path.expanduser(f"~/{name}")
        path = os.path.join(self.home, name)
        if os.path.exists(target) and not os.path.lexists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.symlink(os.path.abspath(target), path)

    def outputs(self) -> dict[str, bytes]:
        """The regular files that the agent made or changed. A link might lead anywhere."""
        if os.path.islink(self.work):
            return {}
        found: dict[str, bytes] = {}
        left_out = []
        room = _MAX_OUTPUT_BYTES
        for folder, folders, names in os.walk(self.work):
            settings_dirs = {".git", *self._agent_dirs} if folder == self.work else set()
            folders[:] = sorted(set(folders) - _NEVER_OUTPUT - settings_dirs)
            for path in (Path(folder, name) for name in sorted(names)):
                with suppress(OSError):
                    status = path.lstat()
                    fits = status.st_size <= room and len(found) < _MAX_OUTPUT_FILES
                    if not stat.S_ISREG(status.st_mode):
                        continue
                    name = os.path.relpath(path, self.work)
                    given = self._inputs.get(name)
                    is_like_input = given is not None and len(given) == status.st_size
                    if is_like_input and path.read_bytes() == given:
                        continue
                    if fits:
                        found[name] = path.read_bytes()
                        room -= status.st_size
                    else:
                        left_out.append(code(name))
        if left_out:
            limit = f"{_MAX_OUTPUT_FILES} files and {_MAX_OUTPUT_BYTES // limits.MIB} MiB"
            unseen = listed(left_out, most=3)
            warn(f"a run's output is over {limit}, so no check or judge sees {unseen}.")
        return found
