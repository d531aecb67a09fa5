"""What the terms of a run may have to do with its failure: tools withheld, and files left out."""

from collections.abc import Collection, Iterator

from skill_evals.harness.adapters import ADAPTERS
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.mocks.policy import OUT_OF_BOUNDS
from skill_evals.harness.transcript import ToolCall, Transcript
from skill_evals.model.tools import GRANTS
from skill_evals.suites.agent_case import AgentCase
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, listed

# A model does not call a tool that it is not offered, so the skill's words must tell.
_ASKED_FOR = {
    "shell": lazy(r"```(?:ba|z)?sh\b|```shell|\bBash\b|\bscripts/|\b[Rr]un:? `"),
    "web": lazy(r"(?i)\bweb[ _]?(?:fetch|search)\b|\bsearch the web\b"),
    "agents": lazy(r"(?i)\bsub-?agent|\b(?:Task|Agent)`? tool\b|\bspawn_agent\b"),
}
_TOOLS = {"shell": "a shell", "web": "the web", "agents": "sub-agents"}
# What a command prints when Codex's sandbox stops it.
_BLOCKED = {
    "shell": lazy(r"\.git/[^\n]{0,100}(?:Read-only file system|Operation not permitted)"),
    "web": lazy(r"Could not resolve host|Network is unreachable|in name resolution|EAI_AGAIN"),
}


def hints(
    transcript: Transcript, case: AgentCase, skill: Bundle | None, allow: Collection[str]
) -> list[str]:
    """Sentences to show beside a failure."""
    calls = transcript.calls
    found = [*_withheld(transcript, case, skill, allow), *_never_given(calls, allow)]
    for call in calls:
        if call.tool == "skill" and call.failed and call.action == "allow" and skill:
            name = code(str(call.input.get("skill") or call.input.get("name")))
            found.append(f"It could not load the skill {name}. `--catalog` installs all others.")
    return list(dict.fromkeys([*found, *dropped_commands(calls), *transcript.left_out]))


def dropped_commands(calls: Collection[ToolCall]) -> Iterator[str]:
    """A sentence for each line of which a mock took more than its own command."""
    for call in (call for call in calls if call.dropped):
        mock = f"The mock {code(call.mock or '')}"
        if call.dropped == [call.input.get("command")]:
            yield f"{mock} took all of {code(call.dropped[0])}, a line that cannot be split safely."
        else:
            commands = listed([code(command) for command in call.dropped], most=3)
            yield f"{mock} took a line that also had {commands}, which did not run."


def _withheld(
    transcript: Transcript, case: AgentCase, skill: Bundle | None, allow: Collection[str]
) -> Iterator[str]:
    """A sentence for each value of `--allow` that might have helped."""
    adapter = ADAPTERS.get(transcript.agent)
    if adapter is None or not transcript.sees_tools:
        return
    text = skill.text if skill and not case.is_trigger_only else ""
    for grant in (grant for grant in _TOOLS if grant not in allow):
        tried = [c for c in transcript.calls if c.refused and GRANTS.get(c.tool) == grant]
        if adapter.always_has_shell and grant in _BLOCKED:
            tried += [c for c in transcript.calls if _BLOCKED[grant].search(c.output or "")]
        is_default_elsewhere = grant == "shell" and case.format == "skilltest"
        is_unoffered = grant != "shell" or not adapter.always_offers_shell
        remedy = f"`--allow {grant}` (the setting `allow`) grants it"
        remedy += ", as pytest does by default." if is_default_elsewhere else "."
        if tried:
            yield f"The agent was refused {_named(tried)}, for want of {_TOOLS[grant]}: {remedy}"
        elif is_unoffered and (is_default_elsewhere or _ASKED_FOR[grant].search(text)):
            yield f"The agent was not offered {_TOOLS[grant]}, which it may need: {remedy}"


def _never_given(calls: Collection[ToolCall], allow: Collection[str]) -> Iterator[str]:
    refused = [c for c in calls if c.refused and GRANTS.get(c.tool) in (None, *allow)]
    if outside := [call for call in refused if call.output == OUT_OF_BOUNDS]:
        yield f"The agent was refused {_named(outside)}, which is outside the run's folder."
    if others := [call for call in refused if call.output != OUT_OF_BOUNDS]:
        yield f"The agent was refused {_named(others)}, which no `--allow` grants."


def _named(calls: Collection[ToolCall]) -> str:
    def name(call: ToolCall) -> str:
        detail = call.input.get("command") or call.input.get("file_path")
        return code(f"{call.tool}({detail})" if detail else call.tool, 60)

    return listed(list(dict.fromkeys(map(name, calls))), most=2)
