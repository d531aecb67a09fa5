"""What a case needs of a run. One that lacks any of it is not run, and so does not pass."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from skill_evals.harness.adapters import ADAPTERS
from skill_evals.harness.commands import argv_of
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.errors import AgentError
from skill_evals.harness.scorers.tools import calls_not_shown, common_tool_name
from skill_evals.model.tools import GRANTS
from skill_evals.suites.agent_case import AgentCase, Unhonoured
from skill_evals.suites.checks import Called, ToolFlow, ToolOrder, ToolUse
from skill_evals.suites.mocks import Mock
from skill_evals.util.text import code, listed


def needed_grants(case: AgentCase) -> list[str]:
    """The values of `--allow` without which the case is not run."""
    return sorted({*case.needs, *(["shell"] if case.commands else [])})


def named(part: Unhonoured) -> str:
    """A part of a case, and why it is not carried out."""
    return f"{part.part}: {part.reason}"


def refusal(
    case: AgentCase,
    allow: Collection[str],
    agent: AgentSpec | None = None,
    shared_mocks: Sequence[Mock] = (),
) -> AgentError | None:
    """Why the case cannot be run as it is written, or not on this agent, if that is so."""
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
        return AgentError("unsupported", message, _if_trusted(flag))
    try:
        for command in case.commands:
            if command.script:
                argv_of(command)
    except AgentError as error:
        return error
    if agent is None:
        return None
    has_flow = any(isinstance(check, (ToolFlow, ToolUse, ToolOrder)) for check in case.checks)
    if has_flow and not ADAPTERS[agent.name].shows_calls:
        return calls_not_shown()
    mocks = [*shared_mocks, *case.mocks]
    return tool_refusal(_expected_tools(case, mocks), agent, allow, bool(mocks) or case.spy)


def tool_refusal(
    tools: Iterable[str], agent: AgentSpec, allow: Collection[str], is_watched: bool = False
) -> AgentError | None:
    """The error for a case that expects a call of a tool which the agent would not be offered."""
    adapter = ADAPTERS[agent.name]
    if not adapter.shows_calls:
        return None
    offered = {None, *allow, *(["shell"] if is_watched or adapter.always_offers_shell else [])}
    names = list(dict.fromkeys(map(common_tool_name, tools)))
    if lacking := [code(name) for name in names if not adapter.has_tool(name)]:
        message = f"the case expects {listed(lacking)}, which {adapter.title} is never offered here"
        return AgentError("unsupported", message, "Expect another tool, or use another agent.")
    if withheld := [name for name in names if GRANTS.get(name) not in offered]:
        flag = f"`--allow {','.join(sorted({GRANTS[name] for name in withheld}))}`"
        message = f"the case expects {listed([code(name) for name in withheld])}, and needs {flag}"
        return AgentError("unsupported", message, _if_trusted(flag))
    return None


def _if_trusted(flag: str) -> str:
    return f"Add {flag} (the setting `allow`) if you trust it."


def _expected_tools(case: AgentCase, mocks: Sequence[Mock]) -> Iterator[str]:
    """The tools without a call of which the case fails."""
    for check in case.checks:
        if isinstance(check, ToolFlow):
            yield from check.tools
        elif isinstance(check, ToolOrder):
            yield from (call.tool for call in check.calls if call.tool)
        elif isinstance(check, ToolUse) and check.least and check.call.tool:
            yield check.call.tool
        elif isinstance(check, Called) and not check.negated and check.times != 0:
            yield from (mock.tool for mock in mocks if mock.name == check.mock and mock.tool)
