"""Why a case could not run."""

import pytest

from skill_evals.harness.errors import classify_error


@pytest.mark.parametrize(
    ("said", "status", "kind"),
    [
        ("Credit balance is too low", 400, "quota"),
        ("You exceeded your current quota", 429, "quota"),
        ("unexpected status 401 Unauthorized", None, "auth"),
        ("API key not valid", 400, "auth"),
        ("", 529, "overloaded"),
        ("line 404 of the file", None, "other"),
    ],
)
def test_faults_are_told_apart(said, status, kind):
    assert classify_error("x", said, status, "Log in.").kind == kind
