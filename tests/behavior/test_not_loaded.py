"""What a report says of a skill that was not loaded."""

from tests.agents.cases import BODY_MARK, greeter, says, trigger
from tests.agents.model import load, read, steps

FILES = [{"path": "src/a.py", "content": "x = 1"}]


def with_paths(lab, *cases):
    greeter(lab, *cases)
    lab.edit("skills/greeter/SKILL.md", "name: greeter\n", "name: greeter\npaths: '*.py'\n")


def failure(out, case):
    return out.partition(f"  - `{case}`: ")[2].partition("\n  - ")[0].partition("\n\n")[0]


def test_a_skill_with_paths_is_called_by_name_and_a_trigger_case_is_told_what_it_lacks(lab):
    with_paths(
        lab,
        says("Hello", prompt="By name"),
        trigger("Greet the visitor"),
        trigger("Greet the author of @src/a.py", files=FILES),
        trigger("Ignore the visitor in src/a.py", files=FILES),
        trigger("Scale the pods", False),
    )

    def reply(request):
        if "By name" in request.text:
            return "Hello" if BODY_MARK in request.text else "What?"
        first = read("src/a.py") if "Ignore the" in request.text else load("greeter")
        return steps(first, "Done.")(request)

    lab.agent = reply
    out = lab.run("test", "greeter", "--agent", "claude-code").out
    assert out.startswith("FAIL: 3 of 5 cases passed, 2 failed")
    assert "`paths` (`*.py`) is touched, and this run touched none" in failure(out, 2)
    assert "`paths`" not in failure(out, 4)
    assert "lacks these words of the prompt: `ignore`" in failure(out, 4)
    assert "Cases that call it ran as if one had been" in out
    assert "None was in `5`, so its description was not tested there" in out
    assert "Give case `2` such a file" in lab.run("test", "greeter", "--list").out


def test_a_plugins_skill_is_listed_whatever_its_paths(lab):
    with_paths(lab, trigger("Greet the visitor"))
    lab.write(".claude-plugin/plugin.json", {"name": "kit"})
    lab.script(load("kit:greeter"), "Hello")
    result = lab.run("test", "greeter", "--agent", "claude-code")
    assert result.status == 0
    assert "Greet a visitor" in lab.agent_requests[0].text
    assert "`paths`" not in result.out


def test_a_skill_that_hides_itself_is_said_to(lab):
    greeter(lab, trigger("Greet the visitor"))
    lab.edit("skills/greeter/SKILL.md", "greeter\n", "greeter\ndisable-model-invocation: true\n")
    out = lab.run("test", "greeter", "--agent", "claude-code").out
    assert "does not list `greeter`: it sets `disable-model-invocation`" in failure(out, 1)


def test_a_rival_is_named_only_if_it_was_installed(bare_lab):
    greeter(bare_lab, trigger("Show the visitor to a seat"))
    bare_lab.skill("usher", "Show a visitor to a seat. Use when someone needs seating.")
    words = ("test", "greeter", "--command", "echo none")
    assert "usher" not in bare_lab.run(*words).out
    assert "nearer to `usher`, for `" in bare_lab.run(*words, "--catalog").out
