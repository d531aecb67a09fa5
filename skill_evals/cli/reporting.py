"""From a command's arguments to a Report, and from the Report to the user."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Collection, Sequence
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Any

from skill_evals.cli import progress
from skill_evals.cli.output import emit, print_error, wants_colour, write_stderr
from skill_evals.model.findings import Part
from skill_evals.model.report import Report
from skill_evals.reports import FORMATS, format_by_suffix, write
from skill_evals.util.errors import UsageError

if TYPE_CHECKING:
    from skill_evals.catalog.selection import Selection
    from skill_evals.catalog.tree import Tree
    from skill_evals.check.run import CheckOptions
    from skill_evals.model.document import Document
    from skill_evals.reports.terminal import Style

_SETTINGS = ("profile", "base", "cases", "threshold", "agents")


def report_on(args: Namespace, parts: Collection[Part], **options: Any) -> int:
    """Run these parts as the arguments say, deliver the report, and give the exit status."""
    from skill_evals.check.run import CheckOptions, run

    given = vars(args)
    if given.get("installed"):
        _refuse_with_installed(args)
        options["use_base"] = False
    if given.get("diff"):
        return _show_repairs(args)
    options |= {key: given.get(key, False) for key in ("fix", "write_baseline")}
    options["reports"] = [path for path in (args.output, args.verify_report, args.summary) if path]
    options["use_baseline"] = not args.no_baseline
    options.setdefault("use_base", not given.get("no_base"))
    untracked = not (args.hook or given.get("no_untracked"))
    stored = stored_report(args.verify_report, args.output)
    # A stored report is of the branch as it stands, and not of its last push.
    options["after_push"] = stored is None
    check = CheckOptions(parts, untracked=untracked, hook=args.hook, **options)
    if given.get("watch"):
        return _watch(args, check)
    with progress.shown():
        report = _run_hook(args, check) if args.hook else run(selection_of(args), check)
    report = with_verification(report, args.verify_report, stored)
    deliver(report, args)
    return 0 if report.passed else 1


def _refuse_with_installed(args: Namespace) -> None:
    """Installed skills are only read, and are in no one commit."""
    for name in ("fix", "accept", "write_baseline", "hook"):
        if getattr(args, name, None):
            message = (
                f"`--{name.replace('_', '-')}` does not go with `--installed`, which only reads"
            )
            raise UsageError(message, "Give the skills' folder as a PATH instead.")


def _run_hook(args: Namespace, options: CheckOptions) -> Report:
    """Judge what is being committed or pushed. An option that edits files works on the disk."""
    from skill_evals.catalog.selection import Selection
    from skill_evals.check.hook import touched_paths, warn_of_unstaged
    from skill_evals.check.run import run
    from skill_evals.vcs.hook import hook_snapshot

    edits_files = options.fix or options.accept or options.write_baseline
    snapshot = None if edits_files else hook_snapshot(args.paths)
    if snapshot is None:
        return run(selection_of(args), options)
    with closing(snapshot.repository):
        selection = selection_of(args, snapshot)
        names_files = bool(args.paths) and not selection.folders
        names_nothing = not (args.paths or args.skills) and set(options.parts) == {"lint"}
        if "lint" in options.parts and (names_files or names_nothing):
            paths = touched_paths(selection, snapshot, args.paths)
            if paths != args.paths:
                selection = Selection(
                    paths, selection.settings, args.skills, touched=True, tree=snapshot
                )
        report = run(selection, options)
        warn_of_unstaged(selection, snapshot, report.findings)
    return report


def _watch(args: Namespace, options: CheckOptions) -> int:
    from skill_evals.catalog.observed_tree import ObservedTree
    from skill_evals.check.watch import watch

    if args.output or args.summary or args.verify_report:
        raise UsageError("`--watch` only prints", "Leave out the options that name a report file.")
    results = watch(lambda: selection_of(args, ObservedTree()), options)
    with progress.shown():
        first = next(results)
    for result in chain([first], results):
        if sys.stdout.isatty():
            emit("\x1b[2J\x1b[H")
        if isinstance(result, Report):
            deliver(result, args)
        else:
            print_error(*f"skill-evals: error: {result}".split("\n"))
        write_stderr("Watching for changes. Ctrl-C ends it.\n")
    return 0


def _show_repairs(args: Namespace) -> int:
    from skill_evals.check.run import repairs
    from skill_evals.lint.fixes import unified_diff
    from skill_evals.util.text import count

    found = repairs(selection_of(args))
    emit("".join(line for repair in found for line in unified_diff(repair)), args.output)
    total = count(sum(repair.changes for repair in found), "repair")
    write_stderr(f"`--fix` would make {total} in {count(len(found), 'skill')}.\n")
    return 1 if found else 0


def selection_of(args: Namespace, tree: Tree | None = None) -> Selection:
    """The skills and settings that the arguments name."""
    from skill_evals.api import select, select_installed

    flags = {name: getattr(args, name, None) for name in _SETTINGS}
    flags["cache"] = False if args.no_cache else None
    if getattr(args, "installed", False):
        return select_installed(args.paths, args.skills, args.config, **flags)
    return select(args.paths, args.skills, args.config, getattr(args, "hook", False), tree, **flags)


def deliver(result: Report | Document, args: Namespace) -> None:
    """Write a result. When it goes to a file, a person still gets to see the outcome."""
    format = format_of(args, FORMATS)
    text = write(result, format, style_of(args), warn=print_error)
    emit(text, args.output, for_people=format == "text")
    if args.summary:
        from skill_evals.reports.job_summary import append_summary

        append_summary(args.summary, result, warn=print_error)
    if args.output not in (None, "-"):
        from skill_evals.reports.check.summary import verdict

        parts = verdict(result) if isinstance(result, Report) else (result.verdict, result.headline)
        print_error(f"{': '.join(parts)}. Wrote {args.output}")


def format_of(args: Namespace, formats: Sequence[str]) -> str:
    """`--format`, else what the output file's name suggests."""
    suggested = format_by_suffix(args.output or "")
    return args.format or (suggested if suggested and suggested in formats else "text")


def style_of(args: Namespace) -> Style:
    """How to write text: in colour on a terminal, and unshortened in a file."""
    from skill_evals.reports.terminal import Style

    to_file = args.output not in (None, "-")
    whole = to_file or getattr(args, "all", False)
    brief = getattr(args, "hook", False) and not whole
    return Style(not to_file and wants_colour(sys.stdout), whole, brief)


def stored_report(path: str | None, output: str | None) -> str | None:
    """The text of the report to verify, read before any work is done."""
    if path is None:
        return None
    from skill_evals.documents import limits
    from skill_evals.documents.files import read_named_file
    from skill_evals.documents.source import DocumentError, decode
    from skill_evals.util.files import file_id

    if output and file_id(output) == file_id(path):
        raise UsageError("the report to verify is also the one to write", "Do one or the other.")
    try:
        return decode(read_named_file(path, limits.DATA_BYTES)).text
    except DocumentError as error:
        raise error.fatal(path) from None


def with_verification(report: Report, path: str | None, stored: str | None) -> Report:
    """The report, with an error if the stored one is out of date."""
    if path is None or stored is None:
        return report
    from skill_evals.reports.check.verify import verified

    return verified(report, path, stored)
