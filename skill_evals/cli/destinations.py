"""Where reports go: to a new file, over an earlier report, or over a file that is no input."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress

from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import UsageError
from skill_evals.util.regex import lazy

_OPTIONS = ("output", "summary", "markdown")
# Even as a new file, a report under one of these names would be read by this run or the next.
_RESERVED = lazy(
    r"/(?:SKILL\.md|skill-evals\.toml|skill-evals-baseline\.json|tests/evals\.json"
    r"|skill-evals-answers\.jsonl"
    r"|\.test/\w+/[^/]+/(?:ground_truth|candidates|manifest|baseline)\.yaml)\Z"
)


def checked_destinations(args: Namespace) -> AbstractContextManager[None]:
    """Refuse a report's file that is an input: now if that can be told, else when it is read."""
    given = {f"--{name}": getattr(args, name, None) for name in _OPTIONS}
    paths = {option: path for option, path in given.items() if path not in (None, "", "-")}
    if not paths:
        return nullcontext()
    from skill_evals.util.report_files import input_as_report, reserved_for_reports

    reserved = {}
    for option, path in paths.items():
        assert path is not None
        if any(_RESERVED.search(name.replace(os.sep, "/")) for name in _names(path)):
            raise input_as_report(option, path, path)
        if not os.path.exists(path):
            reserved[option] = path
        elif os.path.isfile(path) and not _is_earlier_report(path):
            if input := _as_input(path, args):
                raise input_as_report(option, path, input)
            if os.path.getsize(path):
                reserved[option] = path
    return reserved_for_reports(reserved)


def _names(path: str) -> tuple[str, str]:
    return os.path.abspath(path), os.path.realpath(path)


def _is_earlier_report(path: str) -> bool:
    from skill_evals.documents import limits
    from skill_evals.documents.data_file import DataFile
    from skill_evals.reports.recognition import is_report

    try:
        with open(path, "rb") as file:
            text = file.read(limits.DATA_BYTES).decode("utf-8", "replace")
    except OSError:
        return False
    if not (is_report(text) and text.startswith("{")):
        return is_report(text)
    from skill_evals.check.inputs import holds_cases

    data_file = DataFile(path)
    return not (data_file.error and data_file.error.cause != "limit") and not holds_cases(data_file)


def _as_input(path: str, args: Namespace) -> str | None:
    """The path by which an existing file is an input, if it is one."""
    from skill_evals.check.inputs import is_named_as_input
    from skill_evals.util.files import file_id

    if named := next(filter(is_named_as_input, _names(path)), None):
        return named
    file = file_id(path)
    inputs = (input for input in _inputs(path, args) if "\0" not in input and os.path.isfile(input))
    return next((input for input in inputs if file_id(input) == file), None)


def _inputs(path: str, args: Namespace) -> Iterator[str]:
    """The inputs of the skill that holds `path`, and then those of the run's project."""
    from skill_evals.check.inputs import inputs_around

    for name in dict.fromkeys(_names(path)):
        yield from inputs_around([name], None, whole_project=False)
    if not os.path.getsize(path):  # as a job's summary is at first: not worth a search
        return
    given = vars(args)
    words = [*given.get("paths", ()), *given.get("skills", ())]
    words += filter(None, map(given.get, ("skill", "root", "skills_root")))
    places = [word for word in words if os.path.exists(word)]
    yield from places
    # `rules` reads no skill, and may be run from a folder as large as a home.
    if "rule" not in given or checkout_root(os.curdir):
        config = given.get("config")
        is_ours = config and not config.endswith((".yaml", ".yml"))
        yield from inputs_around(places, config if is_ours else None, whole_project=True)
    if "fixtures" in given:
        yield from _fixture_files(args)


def _fixture_files(args: Namespace) -> Iterator[str]:
    """What `truth` uploads. It reads those only once the workspace is at work."""
    from skill_evals.truth.store.cases import load_cases
    from skill_evals.truth.store.fixture_config import load_fixtures
    from skill_evals.truth.store.layout import locate

    with suppress(UsageError):  # the run reports it
        layout = locate(args.skill, args.root)
        configs = [case.fixtures for case in load_cases(layout)]
        configs.append(load_fixtures(args.fixtures, layout) if args.fixtures else None)
        for config in filter(None, configs):
            yield from (os.path.join(layout.root, file.local_path) for file in config.files)
