"""Why a case could not run."""

import pytest

from skill_evals.harness.errors import classify_error, stated_delay

QUOTA = "You exceeded your current quota, please check your plan and billing details."
GEMINI = f"{QUOTA} See https://ai.google.dev/gemini-api/docs/rate-limits."
OPENAI = "Rate limit reached on requests per min (RPM). Add a payment method at /account/billing."


@pytest.mark.parametrize(
    ("said", "status", "kind"),
    [
        ("Credit balance is too low", 400, "quota"),
        ("You exceeded your current quota", 429, "quota"),
        (f"{QUOTA} 'code': 'insufficient_quota'", 429, "quota"),
        ("Quota exceeded. Check your plan and billing details.", None, "quota"),
        ("You've hit your usage limit. Try again in 3 hours 2 minutes.", 429, "quota"),
        ("You have exhausted your daily quota on this model.", 429, "quota"),
        (f"{GEMINI} limit: 0, model: pro. Please retry in 9.1s.", 429, "quota"),
        ("Your project has exceeded its spending cap. RESOURCE_EXHAUSTED", 429, "quota"),
        (f"{OPENAI} Please try again in 7m12s.", 429, "quota"),
        ("This API method requires billing to be enabled", 403, "quota"),
        (OPENAI, 429, "rate_limit"),
        (OPENAI, None, "rate_limit"),
        (GEMINI, 429, "rate_limit"),
        (f"{QUOTA} Please retry in 36.42s.", None, "rate_limit"),
        (f"{QUOTA} 'status': 'RESOURCE_EXHAUSTED'", None, "rate_limit"),
        ("Server is limiting requests (not your usage limit) · Rate limited", 429, "rate_limit"),
        ("Too many requests for this API key", None, "rate_limit"),
        ("The billing service is unavailable", 503, "overloaded"),
        ("Down for maintenance. Try again in 2 hours.", 503, "overloaded"),
        ("Invalid key. See your billing page.", 401, "auth"),
        ("unexpected status 401 Unauthorized", None, "auth"),
        ("API key not valid", 400, "auth"),
        ("", 529, "overloaded"),
        ("line 404 of the file", None, "other"),
        ("`sh` exited with 1. billing.py: No such file", None, "other"),
    ],
)
def test_faults_are_told_apart(said, status, kind):
    assert classify_error("x", said, status, "Log in.").kind == kind


def test_a_header_that_asks_for_a_short_wait_beats_the_wording():
    assert classify_error("x", QUOTA, 429, "Log in.", retry_after=20).kind == "rate_limit"


@pytest.mark.parametrize(
    ("said", "seconds"),
    [
        ("Please try again in 20s.", 20),
        ("Please try again in 250ms.", 0.25),
        ("Please try again in 1h2m3.5s.", 3723.5),
        ("Please retry after 6 seconds.", 6),
        ("try again in 2 days 1 hour", 176_400),
        ("'retryDelay': '36s'", 36),
        ("Try again in a moment.", None),
        ("Retry in 3 steps.", None),
    ],
)
def test_the_wait_that_a_text_asks_for(said, seconds):
    assert stated_delay(said) == seconds
