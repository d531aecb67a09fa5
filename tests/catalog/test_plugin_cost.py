"""Looking up every skill's plugin costs in step with the number of plugins."""

import sys

import pytest

from skill_evals.catalog.lookup import selection_at


def lines_run(function):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        function()
    finally:
        sys.settrace(earlier)
    return count


def entries_alone(project, top, size):
    for n in range(size):
        project.skill(f"s{n}", under=f"{top}/plugins/p{n}/skills")
    return [{"name": f"p{n}", "source": f"./plugins/p{n}"} for n in range(size)]


def with_manifests(project, top, size):
    for n in range(size):
        project.write(f"{top}/plugins/p{n}/.claude-plugin/plugin.json", {"name": f"p{n}"})
    return entries_alone(project, top, size)


def one_source(project, top, size):
    for n in range(size):
        project.skill(f"s{n}", under=f"{top}/skills")
    return [{"name": f"p{n}", "source": "./", "skills": [f"./skills/s{n}"]} for n in range(size)]


def one_long_list(project, top, size):
    paths = [entry["skills"][0] for entry in one_source(project, top, size)]
    return [{"name": "all", "source": "./", "skills": paths}]


@pytest.mark.parametrize("layout", [entries_alone, with_manifests, one_source, one_long_list])
def test_ten_times_the_plugins_cost_ten_times_as_much(project, layout):
    def cost(size):
        top = f"of{size}"
        entries = layout(project, top, size)
        project.write(f"{top}/.claude-plugin/marketplace.json", {"plugins": entries})
        catalog = selection_at([top]).found

        def look_up():
            for skill in catalog.skills:
                plugin = catalog.plugin(skill)
                assert plugin.records
                plugin.lists(skill.folder)

        return lines_run(look_up)

    assert cost(80) < 11 * cost(8)
