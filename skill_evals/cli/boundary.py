"""The one place where exceptions become messages and exit statuses."""

import os
import sys
from collections.abc import Callable

from skill_evals.cli.output import flush, print_error
from skill_evals.util.errors import ServiceError, SkillEvalsError
from skill_evals.util.version import __version__

UNUSABLE = 2
COULD_NOT_RUN = 3
BUG = 70


def guarded(program: str, action: Callable[[], int]) -> int:
    """Run `action`. An expected failure gets its cause and remedy, and a bug is called a bug."""
    try:
        return action()
    except SystemExit as stop:  # argparse, after --help or a bad flag
        return stop.code if isinstance(stop.code, int) else UNUSABLE
    except BrokenPipeError:  # from argparse on Python 3.10, in `--help | head`
        return 0
    except SkillEvalsError as error:
        *first, last = error.message.split("\n")
        print_error(*(f"{program}: error: {line}" for line in first))
        print_error(f"{program}: error: {last}. {error.remedy}".rstrip())
        return COULD_NOT_RUN if isinstance(error, ServiceError) else UNUSABLE
    except Exception as error:
        if os.environ.get("SKILL_EVALS_DEBUG"):
            raise
        return _unexpected(program, error)
    finally:
        flush()


def _unexpected(program: str, error: BaseException) -> int:
    if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
        raise KeyboardInterrupt  # one that arrived inside an extension's import
    if isinstance(error, ModuleNotFoundError) and not (error.name or "").startswith("skill_evals"):
        print_error(
            f"{program}: error: {sys.executable} lacks the package `{error.name}`. "
            "Activate the environment that skill-evals is installed in, "
            "or run `pip install .` in its clone."
        )
        return UNUSABLE
    if isinstance(error, OSError):
        print_error(f"{program}: error: {error}")
        return UNUSABLE
    print_error(
        f"{program}: internal error: {type(error).__name__}: {error}",
        f"This is a bug in skill-evals {__version__}. Please report it, with the traceback that "
        "SKILL_EVALS_DEBUG=1 prints.",
    )
    return BUG
