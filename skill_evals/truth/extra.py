"""The packages of the `truth` extra, which the rest of skill-evals does without."""

from importlib.util import find_spec

from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed

SCORING = ("sqlglot",)
WORKSPACE = ("databricks.sdk",)
TRACKING = ("mlflow", "pandas", "sqlalchemy", "alembic")


def require(modules: tuple[str, ...]) -> None:
    """Raise UsageError, saying what to install, if a module is missing. None is imported."""
    if missing := [code(name) for name in modules if not _is_installed(name)]:
        message = f"this needs the `truth` extra, and Python lacks {listed(missing)}"
        raise UsageError(message, 'Run `pip install ".[truth]"` in the clone of skill-evals.')


def _is_installed(name: str) -> bool:
    try:
        return find_spec(name) is not None
    except ModuleNotFoundError:  # the parent package
        return False
