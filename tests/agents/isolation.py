"""What keeps a real agent program away from this machine's network, log-ins and own programs."""

import ctypes
import fcntl
import json
import os
import shutil
import socket
import struct
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support import ROOT

KEY = "dummy-key-for-the-scripted-model"
PINNED = Path(os.environ.get("SKILL_EVALS_TEST_AGENTS") or ROOT / ".venv/tools/agents")
_PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-*/claude",
    "codex": "@openai/codex/bin/codex.js",
    "gemini": ".bin/gemini",
    "opencode": "opencode-*/bin/opencode",
    "copilot": "@github/copilot-*/copilot",
    "rg": "@openai/codex-*/vendor/*/*path/rg",  # opencode would download one
}
_NEW_NETWORK = 0x40000000
_SET_FLAGS = 0x8914
_UP = 0x1 | 0x8 | 0x40


def pinned_programs():
    """By name, the programs that `scripts/install_test_agents.py` installs. Empty without them."""
    found = {
        name: sorted(PINNED.glob(f"node_modules/{at}"), key=str) for name, at in _PROGRAMS.items()
    }
    node = shutil.which("node")
    if not (node and all(found.values())):
        return {}
    return {name: min(paths, key=lambda p: len(str(p))) for name, paths in found.items()} | {
        "node": node
    }


@contextmanager
def own_network():
    """Give this thread, and all that it starts, only a loopback. It takes root on Linux."""
    libc = ctypes.CDLL(None, use_errno=True)
    if sys.platform != "linux":
        yield
        return
    with open("/proc/thread-self/ns/net") as outside:
        if libc.unshare(_NEW_NETWORK):
            yield
            return
        try:
            with socket.socket() as probe:
                fcntl.ioctl(probe, _SET_FLAGS, struct.pack("16sH14x", b"lo", _UP))
            yield
        finally:
            assert libc.setns(outside.fileno(), _NEW_NETWORK) == 0


def user_environment(top, url, programs):
    """The whole environment of a user who has logged in to each agent, at the scripted model."""
    home, scratch, bin = (top / name for name in ("home", "tmp", "bin"))
    for folder in (home, scratch, bin):
        folder.mkdir()
    for name, path in programs.items():
        (bin / name).symlink_to(path)
    for folder in ("/usr/bin", "/bin"):  # the system's tools, but never the machine's own agents
        for name in set(os.listdir(folder)) - set(_PROGRAMS) - set(os.listdir(bin)):
            os.symlink(f"{folder}/{name}", bin / name)
    provider = {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}}
    provider["options"] = {"baseURL": f"{url}/v1", "apiKey": "{env:SCRIPTED_KEY}"}
    files = {
        ".codex/config.toml": 'model_provider = "scripted"\nmodel = "gpt-5.5"\n'
        f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\n'
        'env_key = "SCRIPTED_KEY"\nwire_api = "responses"\n'
        "request_max_retries = 0\nstream_max_retries = 0\n",
        ".gemini/settings.json": json.dumps(
            {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        ),
        ".config/opencode/opencode.json": json.dumps(
            {
                "provider": {"scripted": provider},
                "model": "scripted/m",
                "enabled_providers": ["scripted"],
            }
        ),
    }
    for path, text in files.items():
        (home / path).parent.mkdir(parents=True)
        (home / path).write_text(text)
    return {
        "PATH": str(bin),
        "HOME": str(home),
        "TMPDIR": str(scratch),
        "LANG": "C.UTF-8",
        **dict.fromkeys(
            ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "SCRIPTED_KEY"), KEY
        ),
        "ANTHROPIC_BASE_URL": url,
        "OPENAI_BASE_URL": f"{url}/v1",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_MODEL": "gemini-2.5-pro",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "m",
        "COPILOT_OFFLINE": "true",
        "npm_config_offline": "true",
    }
