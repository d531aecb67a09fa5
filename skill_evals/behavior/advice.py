"""What a suite lacks. Advice never fails a run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from skill_evals.behavior.not_loaded import waits_for_paths
from skill_evals.behavior.targets import Target
from skill_evals.catalog.listing import awaiting, is_user_only
from skill_evals.harness.requirements import named
from skill_evals.harness.scorers.tools import common_tool_name
from skill_evals.model.tools import NAMES
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Criterion, Loads, ToolFlow, ToolUse
from skill_evals.util.text import code, count, listed, suggest


def advice(target: Target) -> Iterator[str]:
    """A sentence for each gap."""
    cases = target.cases
    if not cases:
        yield "It has no cases. `--generate` drafts some."
        return
    yield from _on_triggers(target)
    if not any("edge" in f"{case.id} {case.name} {case.tags}".lower() for case in cases):
        yield "No case is tagged `edge-case`. Try empty, very long, vague and foreign input."
    drafts = [c for c in cases if c.checks == (Criterion(c.purpose.strip()),)]
    if drafts:
        yield f"Add expectations to {_ids(drafts)}: only `expected_output` is judged."
    if target.type.type == "discipline" and not any(case.run_baseline for case in cases):
        yield "No case has `run_baseline`, so none shows that the skill makes a difference."
    comparable = [case for case in cases if not case.is_verbatim]
    tests = [repr((c.prompt, c.checks, c.mocks, c.user, hash(c.files))) for c in comparable]
    uses = Counter(tests)
    duplicates = [case for case, test in zip(comparable, tests, strict=True) if uses[test] > 1]
    if duplicates:
        yield f"The same test is paid for twice in {_ids(duplicates)}."
    flows = [check for case in cases for check in case.checks if isinstance(check, ToolFlow)]
    tools = {common_tool_name(tool) for flow in flows for tool in flow.tools}
    uses_of_tools = (c for case in comparable for c in case.checks if isinstance(c, ToolUse))
    tools |= {common_tool_name(check.call.tool) for check in uses_of_tools if check.call.tool}
    for tool in sorted(tools - set(NAMES)):
        known = f"They have {listed([code(name) for name in NAMES], most=99)}."
        yield f"No agent under test has a tool {code(tool)}. {suggest(tool, NAMES, known)}"


def unhonoured_lines(cases: Sequence[AgentCase], blocks: bool) -> list[str]:
    """A line for each part that is not carried out, with the cases that have it."""
    having = defaultdict(list)
    for case in cases:
        for part in dict.fromkeys(case.unhonoured):
            if part.blocks == blocks:
                having[part].append(case)
    return [f"In {_ids(found)}, {named(part)}." for part, found in having.items()]


def _on_triggers(target: Target) -> Iterator[str]:
    loads = [check for case in target.cases for check in case.checks if isinstance(check, Loads)]
    by_expected = Counter(check.expected for check in loads if target.skill.name in check.skills)
    if is_user_only(target.skill):
        if by_expected[True]:
            yield "It has `disable-model-invocation`, so Claude Code fails its positive cases."
        return
    wanting = [
        c for c in target.cases if c.should_trigger and not (c.files or c.setup or c.invoked)
    ]
    if wanting and waits_for_paths(target.skill, target.selection, "claude-code"):
        hides = f"Claude Code does not list it {awaiting(target.skill)}"
        yield f"{hides}. Give {_ids(wanting)} such a file, and name it in the prompt as `@path`."
    if by_expected[True] < 2:
        has = count(by_expected[True], "positive trigger case")
        yield f"It has {has}. Write at least 2 with `should_trigger` true."
    if not by_expected[False]:
        yield "It has no negative trigger case. Write a near miss with `should_trigger` false."


def _ids(cases: Sequence[AgentCase]) -> str:
    return ("cases " if len(cases) > 1 else "case ") + listed([code(str(c.id)) for c in cases])
