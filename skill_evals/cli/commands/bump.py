"""`skill-evals bump`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import options
from skill_evals.cli.output import emit
from skill_evals.util.errors import UsageError
from skill_evals.util.semver import STEPS
from skill_evals.util.text import listed, printable, suggest


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s SKILL... (major | minor | patch | --set VERSION) [options]\n"
        "       %(prog)s --changed [PATH...] [major | minor | patch] [options]"
    )
    step = "the last word may be major, minor or patch"
    text = f"a skill's folder or name, or a plugin's folder; {step}"
    parser.add_argument("words", nargs="*", metavar="SKILL", help=text)
    add_bump_options(parser)
    text = "bump all that changed since the base and need it (by default a patch)"
    parser.add_argument("--changed", action="store_true", help=text)
    options.add_base(parser, optional=False)
    options.add_profile(parser)
    options.add_config(parser)
    options.add_no_cache(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")


def add_bump_options(parser: ArgumentParser) -> None:
    """Add the flags that `bump_skill_version.py` has too."""
    add = parser.add_argument
    add("--set", metavar="VERSION", help="go to this version")
    add("-m", "--message", help="the text of the changelog entry")
    add("--date", metavar="YYYY-MM-DD", help="the entry's date (default: today)")
    add("--dry-run", action="store_true", help="say what would change, and write nothing")
    add("--no-regen", action="store_true", help="accepted, and ignored")


def run(args: Namespace) -> int:
    from skill_evals.api import bump_version
    from skill_evals.reports.json import FORMAT_VERSION, attributes, dumps

    skills, to = _parse_words(args.words, args.set, args.changed)
    flags = ("message", "date", "dry_run", "changed", "base", "profile", "config")
    keywords = {flag: getattr(args, flag) for flag in flags}
    bumps = bump_version(*skills, to=to, **keywords)
    if args.format == "json":
        keys = "skill path changelog before after entry is_plugin files"
        rows = [attributes(bump, keys) for bump in bumps]
        emit(dumps({"format_version": FORMAT_VERSION, "dry_run": args.dry_run, "bumps": rows}))
        return 0
    lines = [] if bumps else ["Nothing needs a bump."]
    verb = "Would bump" if args.dry_run else "Bumped"
    for bump in bumps:
        name = f"the plugin {bump.skill}" if bump.is_plugin else bump.skill
        files = listed([path for path in bump.files if path != bump.changelog])
        lines.append(f"{verb} {name} from {bump.before or 'no version'} to {bump.after} in {files}")
        if bump.changelog:
            lines.append(f"  {bump.changelog}: {' '.join(filter(None, bump.entry.splitlines()))}")
        elif args.message:
            lines.append("  No changelog is kept for this version, so the message was not written.")
    emit("".join(f"{printable(line)}\n" for line in lines), for_people=True)
    return 0


def _parse_words(words: list[str], version: str | None, changed: bool) -> tuple[list[str], str]:
    *skills, last = words or [""]
    if last in STEPS and (skills or changed):
        if version is not None:
            raise UsageError(f"both `{last}` and `--set` are given", "Give one of them.")
        return skills, last
    if changed or (words and version is not None):
        return words, version or "patch"
    if last in STEPS or not words:
        remedy = "Name it first, as in `bump my-skill patch`, or give `--changed`."
        raise UsageError("no skill is named", remedy)
    remedy = "End with major, minor or patch, or give `--set VERSION`."
    remedy = suggest(last, STEPS, remedy) if skills else remedy
    raise UsageError("nothing says how far to bump", remedy)
