"""The options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence

from skill_evals.model.agents import AGENTS
from skill_evals.model.findings import PROFILES
from skill_evals.reports import FORMATS


def names(text: str) -> list[str]:
    """`a,b` as a list."""
    found = [name.strip() for name in text.split(",") if name.strip()]
    if not found:
        raise ArgumentTypeError("give at least one name")
    return found


def positive(text: str) -> int:
    """A whole number from 1."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a whole number from 1")
    return int(text)


def add_paths(parser: ArgumentParser) -> None:
    """PATH and the config."""
    text = (
        "a repository, a folder of skills, a skill, or a file of one "
        "(default: the config's paths, else the working directory)"
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help=text)
    add_config(parser)
    add_no_cache(parser)


def add_installed(parser: ArgumentParser) -> None:
    """`--installed`."""
    text = "in place of PATHs, the skills that the agents find from the working directory"
    parser.add_argument("--installed", action="store_true", help=text)


def add_no_cache(parser: ArgumentParser) -> None:
    """`--no-cache`. Every command takes it, so that a wrapper can pass it to any."""
    parser.add_argument("--no-cache", action="store_true", help="read and write no cache")


def add_config(parser: ArgumentParser) -> None:
    """`--config`."""
    text = "the config file (default: the nearest skill-evals.toml or pyproject.toml)"
    parser.add_argument("--config", metavar="FILE", help=text)


def add_skills(parser: ArgumentParser, text: str = "report on these skills only") -> None:
    """`--skills a,b`."""
    add = parser.add_argument
    add("--skills", type=names, action="extend", default=[], metavar="a,b", help=text)


def add_profile(parser: ArgumentParser) -> None:
    """`--profile`."""
    text = (
        "basic (default): what stops a skill from working; "
        "contract: adds a house style of ten checks; strict: fails on more of them"
    )
    parser.add_argument("--profile", choices=PROFILES, help=text)


def add_agents(parser: ArgumentParser) -> None:
    """`--agent`."""
    text = f"judge for this agent; repeatable: {', '.join(AGENTS)}"
    add = parser.add_argument
    add("--agent", dest="agents", type=names, action="extend", metavar="NAME", help=text)


def add_base(parser: ArgumentParser, optional: bool = True) -> None:
    """`--base`, and `--no-base` where a command can do without."""
    group = parser.add_mutually_exclusive_group()
    text = (
        "the branch, tag or commit to compare with "
        "(default: the pull request's target, else the default branch)"
    )
    group.add_argument("--base", metavar="REF", help=text)
    if optional:
        group.add_argument("--no-base", action="store_true", help="compare with nothing")


def add_untracked(parser: ArgumentParser) -> None:
    """`--no-untracked`."""
    text = "files that git does not track are no change"
    parser.add_argument("--no-untracked", action="store_true", help=text)


def add_cases(parser: ArgumentParser) -> None:
    """`--cases` and `--threshold`."""
    text = "a file of trigger cases; repeatable (default: those found with the skills)"
    parser.add_argument("--cases", action="append", metavar="FILE", help=text)
    add_threshold(parser)


def add_threshold(parser: ArgumentParser) -> None:
    """`--threshold`."""
    text = "judge cases by fixed scores instead of by ranking"
    parser.add_argument("--threshold", action="store_true", default=None, help=text)


def add_output(parser: ArgumentParser, formats: Sequence[str]) -> None:
    """`--format` and `--output`."""
    text = "default: text, or as the name of --output says"
    parser.add_argument("--format", choices=formats, help=text)
    parser.add_argument("-o", "--output", metavar="FILE", help="write the result here")


def add_summary(parser: ArgumentParser) -> None:
    """`--summary`."""
    text = "also add the Markdown report to this file, such as $GITHUB_STEP_SUMMARY"
    parser.add_argument("--summary", metavar="FILE", help=text)


def add_verify(parser: ArgumentParser) -> None:
    """`--verify-report`."""
    text = "fail if this stored report no longer matches a live run"
    parser.add_argument("--verify-report", metavar="FILE", help=text)


def add_report(parser: ArgumentParser) -> None:
    """The options of every command that reads a catalog and gives a Report."""
    add_paths(parser)
    add_skills(parser)
    add_output(parser, FORMATS)
    add_verify(parser)
    add_summary(parser)
    text = "also report the findings that are in the baseline"
    parser.add_argument("--no-baseline", action="store_true", help=text)
    parser.add_argument("--all", action="store_true", help="do not shorten long lists in text")
    text = (
        "for commit hooks: PATHs are the files of a commit, what is staged is judged, "
        "and having nothing to check is no error"
    )
    parser.add_argument("--hook", action="store_true", help=text)


def add_adoption(parser: ArgumentParser) -> None:
    """`--fix`, `--diff` and `--write-baseline`."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--fix", action="store_true", help="make the repairs that are safe")
    text = "print those repairs as a patch and write nothing; exit 1 if there are any"
    group.add_argument("--diff", action="store_true", help=text)
    text = "record today's findings, so that later runs report only new ones"
    parser.add_argument("--write-baseline", action="store_true", help=text)
