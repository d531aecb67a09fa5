"""What the run is busy with. Only the command line shows it, and only when a run is slow."""


class _State:
    task = "starting"
    done = 0
    total = 0


def set_progress(task: str, done: int = 0, total: int = 0) -> None:
    """Say what is being done and, if it can be counted, how far it is."""
    _State.task, _State.done, _State.total = task, done, total


def current() -> str:
    """The last that was said."""
    return f"{_State.task}: {_State.done:,} of {_State.total:,}" if _State.total else _State.task
