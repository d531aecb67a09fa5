"""Errors that end a run. A fault in one skill is a finding instead."""

from skill_evals.util.text import shorten


class SkillEvalsError(Exception):
    """An expected failure: `message` gives the cause and `remedy` says what to do."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message, remedy)
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.message}. {self.remedy}" if self.remedy else self.message


class UsageError(SkillEvalsError):
    """The call or its input cannot be used. The command line exits with 2."""


class FileChangedError(UsageError):
    """A file is no longer what an edit was made from."""


class ServiceError(SkillEvalsError):
    """An agent, a model or a workspace could not be used. The command line exits with 3."""


class CancelledError(Exception):
    """The run was called off while this work was under way."""


def root_cause(error: BaseException) -> str:
    """The first cause of a failure to connect, which each library wraps in words of its own."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return shorten(getattr(error, "strerror", None) or str(error), 200).rstrip(".")
