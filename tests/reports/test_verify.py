"""`--verify-report` in every format."""

import pytest

from skill_evals.reports import FORMATS


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ["stored", "stored.md"])
def test_a_fresh_report_verifies_and_a_stale_one_is_named_with_its_format(project, format, name):
    for number in range(25):  # enough for text to be cut short on a terminal
        project.skill(f"skill-{number}", body="See [it](references/gone.md).")
    project.run("lint", "--format", format, "--output", name)
    assert "report-outdated" not in project.data("lint", "--verify-report", name).rules
    project.skill("skill-9")
    [stale] = [
        finding
        for finding in project.data("lint", "--verify-report", name).findings
        if finding["rule"] == "report-outdated"
    ]
    assert f"`--format {format} --output`" in stale["fix"]
