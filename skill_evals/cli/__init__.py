"""The command line. Only this package prints or sets an exit status."""

import atexit
import gc
import sys
from importlib import import_module

INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    """Run `skill-evals`, and return its exit status."""
    return _start("program", "skill-evals", argv)


def run_script(name: str, argv: list[str] | None = None) -> int:
    """Run one of the scripts in `scripts/`, and return its exit status."""
    return _start(f"scripts.{name}", f"{name}.py", argv)


def _start(module: str, program: str, argv: list[str] | None) -> int:
    if argv is None:  # the process is ours, and a run makes few cycles to collect
        gc.set_threshold(200_000, 20, 20)
        atexit.register(gc.freeze)
    try:  # around the imports too, which is where an early Ctrl-C lands
        from skill_evals.cli.boundary import guarded

        arguments = sys.argv[1:] if argv is None else argv
        return guarded(program, lambda: import_module(f"{__name__}.{module}").run(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
