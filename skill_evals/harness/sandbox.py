"""The fresh folders of one run: where the agent works, and a home that holds only a log-in."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Mapping, Set
from pathlib import Path

from skill_evals.suites.agent_case import InputFile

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

    def close(self) -> None:
        """Remove the folders. Links are not followed."""
        self._top.cleanup()

    def init_repo(self) -> None:
        """Make `work` a repository, at which agents stop looking upwards for skills and rules."""
        self._set_up_home(self.home)
        skills_dirs = "".join(f"/{name}/\n" for name in sorted(self._agent_dirs))
        self.put(self.work, {".git/info/exclude": skills_dirs.encode()})
        if git := shutil.which("git"):
            variables = {"HOME": self.home, "GIT_CONFIG_NOSYSTEM": "1"}
            argv = [git, "init", "--quiet", "--template=", self.work]
            subprocess.run(argv, env=variables, capture_output=True, check=False)

    def new_home(self) -> str:
        """A home for a command of the case. The agent's holds its log-in."""
        home = tempfile.mkdtemp(prefix="home-", dir=self.top)
        self._set_up_home(home)
        return home

    def _set_up_home(self, home: str) -> None:
        self.put(home, {".gitconfig": _GIT_CONFIG})
        for name in _VERSION_MANAGERS:
            self.link(name, home=home)

    def put(self, top: str, files: Mapping[str, bytes], executable: Collection[str] = ()) -> None:
        """Write files below one of the folders."""
        for name, data in files.items():
            path = Path(top, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            if name in executable:
                path.chmod(0o755)

    def put_inputs(self, files: Iterable[InputFile]) -> None:
        """Write a case's input files."""
        for path, content, is_executable in files:
            self.put(self.work, {path: content}, [path] if is_executable else ())

    def link(self, name: str, target: str | None = None, home: str | None = None) -> None:
        """Link a file of the user's into the new home, so that a renewed token is not lost."""
        target = target or os.path.expanduser(f"~/{name}")
        path = os.path.join(home or self.home, name)
        if os.path.exists(target) and not os.path.lexists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.symlink(os.path.abspath(target), path)
