"""What a case needs of a run. One that lacks any of it is not run, and so does not pass."""

from collections.abc import Collection

from skill_evals.harness.commands import argv_of
from skill_evals.harness.errors import AgentError
from skill_evals.suites.agent_case import AgentCase, Unhonoured
from skill_evals.util.text import code, listed


def needed_grants(case: AgentCase) -> list[str]:
    """The values of `--allow` without which the case is not run."""
    return sorted({*case.needs, *(["shell"] if case.commands else [])})


def named(part: Unhonoured) -> str:
    """A part of a case, and why it is not carried out."""
    return f"{part.part}: {part.reason}"


def refusal(case: AgentCase, allow: Collection[str]) -> AgentError | None:
    """Why the case cannot be run as it is written, if that is so."""
    parts = [named(found) for found in case.unhonoured if found.blocks]
    foreign = (name for name, _ in case.env if not name.startswith("EVAL_"))
    parts += [f"the variable {code(name)}: its name must start with `EVAL_`" for name in foreign]
    if parts:
        remedy = "Change or remove that part: a case does not pass on the rest."
        return AgentError("unsupported", f"cannot honour {'; '.join(parts)}", remedy)
    if missing := [grant for grant in needed_grants(case) if grant not in allow]:
        flag = f"`--allow {','.join(missing)}`"
        message = f"the case needs {flag}"
        if case.commands and "shell" in missing:
            message += f", to run {listed([code(c.shown) for c in case.commands], most=3)}"
        return AgentError(
            "unsupported", message, f"Add {flag} (the setting `allow`) if you trust it."
        )
    try:
        for command in case.commands:
            if command.script:
                argv_of(command)
    except AgentError as error:
        return error
    return None
