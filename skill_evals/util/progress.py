"""What the run is busy with. Only the command line shows it, and only when a run is slow."""

_current = ("starting", 0, 0)


def set_progress(task: str, done: int = 0, total: int = 0) -> None:
    """Say what is being done and, if it can be counted, how far it is."""
    global _current  # noqa: PLW0603
    _current = task, done, total


def current() -> str:
    """The latest progress, as one line."""
    task, done, total = _current
    return f"{task}: {done:,} of {total:,}" if total else task
