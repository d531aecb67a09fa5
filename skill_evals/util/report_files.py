"""The files that a run will write its reports to. None of them may also be read or edited."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from skill_evals.util.errors import UsageError
from skill_evals.util.files import FileId, file_id
from skill_evals.util.paths import display

# Each with its option and its path. No context variable would reach the threads of a run.
_reserved: dict[FileId, tuple[str, str]] = {}


@contextmanager
def reserved_for_reports(paths_by_option: Mapping[str, str]) -> Iterator[None]:
    """Within the block, reading or editing one of these files ends the run."""
    files = {file_id(path): (option, path) for option, path in paths_by_option.items()}
    _reserved.update(files)
    try:
        yield
    finally:
        for file in files:
            _reserved.pop(file, None)


def refuse_if_report_file(path: str) -> None:
    """Raise UsageError if this path, which the run needs as input, leads to a reserved file."""
    if _reserved and (report := _reserved.get(file_id(path))):
        raise input_as_report(*report, path)


def input_as_report(option: str, report: str, input: str) -> UsageError:
    """The error for an option whose `report` file is the file `input`."""
    other = f", which is {display(input)}" if display(input) != display(report) else ""
    message = f"`{option}` names {display(report)}{other}: skill-evals takes that file as input"
    return UsageError(message, f"The report was not written. Give `{option}` a file of its own.")
