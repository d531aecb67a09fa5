"""`scripts/behavioral_evals.py`: ask an agent which skill each declared trigger would load."""

import os
from collections.abc import Sequence

from skill_evals.check.unread import warn_of_unread
from skill_evals.cli import agent_options, options
from skill_evals.cli.output import emit, print_error
from skill_evals.cli.scripts.shared import parser_for, selection_of
from skill_evals.cli.warnings import printed_warnings
from skill_evals.reports.json import FORMAT_VERSION, dumps
from skill_evals.util.errors import UsageError
from skill_evals.util.text import count, printable

_SWITCHES = ("SKILL_EVALS_BEHAVIORAL", "DOJO_BEHAVIORAL_EVALS")
_COMMANDS = ("SKILL_EVALS_BEHAVIORAL_AGENT", "DOJO_BEHAVIORAL_AGENT")


@printed_warnings("warning")
def run(argv: Sequence[str]) -> int:
    """Parse the arguments, and run the script if it was asked to spend money."""
    parser = parser_for("behavioral_evals", "Ask a real agent which skill each trigger loads.")
    options.add_skills(parser, "ask about these skills' triggers only; all are still shown")
    add = parser.add_argument
    add("--json", action="store_true", help="print JSON")
    add("--run", action="store_true", help=f"spend the money; or set {_SWITCHES[0]}=1")
    add("--command", metavar="LINE", help="takes the prompt on standard input (default: claude -p)")
    add("--jobs", type=options.positive, default=4, metavar="N", help="questions at a time")
    add("--timeout", type=agent_options.amount, default=120, metavar="SECONDS", help="for each")
    args = parser.parse_args(argv)
    if not args.run and all(os.environ.get(name) != "1" for name in _SWITCHES):
        switches = " or ".join(_SWITCHES)
        print_error(f"Skipped: this runs a paid agent. Add --run, or set {switches} to 1.")
        return 0
    from skill_evals.behavior.ask.model import Model
    from skill_evals.behavior.trigger_probe import ask_each, declared_triggers
    from skill_evals.config.agent_settings import split_command
    from skill_evals.harness.config import AgentSpec
    from skill_evals.harness.settings import RunSettings

    selection = selection_of(args)
    warn_of_unread(selection, selection.catalog.skills)
    if not (triggers := declared_triggers(selection)):
        raise UsageError("no skill declares `triggers:`", "List some phrases under that key.")
    line = args.command or next(filter(None, map(os.environ.get, _COMMANDS)), "")
    words = tuple(split_command(line, "the agent command"))
    # The default is run as `test` runs it: with no tools, and none of the user's own skills.
    agent = AgentSpec("command", command=words) if words else AgentSpec("claude-code")
    print_error(f"Asking {words[0] if words else 'claude -p'} {count(len(triggers), 'question')}.")
    model = Model(RunSettings((agent,), jobs=args.jobs, timeout_secs=args.timeout))
    with agent_options.ending_on_signals():
        results = ask_each(selection, triggers, model)
    failed = [result for result in results if not result.passed]
    summary = {"cases": len(results), "passed": len(results) - len(failed), "failed": len(failed)}
    if args.json:
        rows = [
            {"skill": r.skill, "trigger": r.trigger, "chosen": r.chosen, "passed": r.passed}
            for r in results
        ]
        emit(dumps({"format_version": FORMAT_VERSION, "summary": summary, "results": rows}))
    else:
        lines = ["Summary: " + " ".join(f"{key}={number}" for key, number in summary.items())]
        lines += [f'- {r.skill}: "{r.trigger}" went to {r.chosen or "no skill"}' for r in failed]
        emit("".join(f"{printable(line)}\n" for line in lines), for_people=True)
    return 1 if failed else 0
