"""Why a case could not run. Such an error is never a pass, a failure or a regression."""

import re
from typing import Literal

from skill_evals.util.errors import ServiceError
from skill_evals.util.regex import lazy
from skill_evals.util.text import shorten

ProviderErrorKind = Literal[
    "auth",
    "rate_limit",
    "model_not_found",
    "quota",
    "overloaded",
    "timeout",
    "spawn",
    "protocol",
    "other",
]
ErrorKind = Literal[ProviderErrorKind, "limit", "unsupported", "unseen"]

# Seconds. Whatever asks for a longer wait will not lift during a run. Gemini CLI draws this line.
LONGEST_WAIT = 300

# A quota's code beats a stated wait: Gemini asks for some seconds when a day's quota is gone, too.
_QUOTA_CODES = lazy(
    r"insufficient_quota|billing_(?:error|hard_limit|not_active)|usage_limit_reached"
    r"|QUOTA_EXHAUSTED|PerDay|spending cap|\blimit: 0(?!\.?\d)"
)
# Agents often pass on the message alone, so some of these are words.
_RATE_CODES = lazy(
    r"rate_limit_(?:exceeded|error)|RESOURCE_EXHAUSTED|PerMinute|per min|docs/rate-limits"
)
_QUOTA_WORDS = lazy(
    r"(?i)credit balance|exceeded your current quota|daily quota|(?<!not your )usage limit"
    r"|plan and billing|billing (?:to be|is not) (?:enabled|active)"
)
_BY_WORDS: tuple[tuple[ErrorKind, str], ...] = (
    ("rate_limit", r"rate.limit|too many requests|resource.exhausted"),
    ("auth", r"api.key|unauthori[sz]ed|authenticat|not logged in|/login|auth method"),
    ("model_not_found", r"model.{0,60}(not.found|not exist|not supported)|unknown model"),
    ("overloaded", r"overloaded|high demand|unavailable"),
)
_BY_STATUS: dict[int, ErrorKind] = {403: "auth", 404: "model_not_found", 429: "rate_limit"}
_WAIT = lazy(r"(?i)(?:(?:retry|try again) (?:in|after)|retryDelay)\W{1,6}(?=\d)")
_DURATION = lazy(
    r" ?(\d{1,9}(?:\.\d{1,12})?) ?(ms|[smhd])(?:ec(?:ond)?s?|in(?:ute)?s?|ours?|ays?)?(?![a-z])"
)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_CAUSES: dict[ErrorKind, tuple[str, str]] = {
    "auth": ("was refused by its provider", ""),
    "quota": ("has no quota left", "Check the account's plan and credit."),
    "rate_limit": ("hit a rate limit", "Wait, or lower `--jobs`."),
    "model_not_found": ("does not know the model", "Name another with `--model`."),
    "overloaded": ("found its provider overloaded", "Try again later."),
    "other": ("failed", "Check that it answers a prompt when run by hand."),
}


class AgentError(ServiceError):
    """An agent or a judge failed, or was stopped, before there was a verdict."""

    def __init__(self, kind: ErrorKind, message: str, remedy: str) -> None:
        super().__init__(message, remedy)
        self.args = (kind, message, remedy)
        self.kind: ErrorKind = kind

    @property
    def is_fatal(self) -> bool:
        """Whether every further case on this agent would end the same way."""
        return self.kind in ("auth", "quota", "spawn", "model_not_found")


def over_budget() -> AgentError:
    """The error of a run that the limit on spending has stopped."""
    remedy = "Raise `--max-cost` or `--max-tokens`."
    return AgentError("limit", "the limit on spending was reached", remedy)


def not_stored(what: str) -> AgentError:
    """The error of a stored run that lacks what a check needs."""
    return AgentError("unseen", f"the stored run lacks {what}", "Run it again, with `--resume`.")


def classify_error(
    who: str,
    text: str,
    status: object,
    log_in: str,
    *,
    body: object = "",
    retry_after: float | None = None,
) -> AgentError:
    """The error for the `text` of a program or an API.

    Where they are known, `status` is its HTTP status, `body` the reply with its codes, and
    `retry_after` the seconds of that header.
    """
    if not isinstance(status, int):
        number = re.search(r"(?i)(?:status|code|error)\W{1,4}([45]\d\d)\b", text)
        status = int(number[1]) if number else 0
    whole = f"{text} {body}"
    kind = _kind(whole, status, stated_delay(whole) if retry_after is None else retry_after)
    cause, remedy = _CAUSES[kind]
    detail = shorten(text, 300).rstrip(".") or "it gave no reason"
    shown = f" (HTTP {status})" if status and str(status) not in detail else ""
    return AgentError(kind, f"{who} {cause}{shown}: {detail}", remedy or log_in)


def stated_delay(text: str) -> float | None:
    """The seconds that an error's text asks to wait, as in "try again in 1m6s"."""
    if not (asked := _WAIT.search(text)):
        return None
    parts = []
    at = asked.end()
    while part := _DURATION.match(text, at):
        parts.append(float(part[1]) * _SECONDS[part[2]])
        at = part.end()
    return sum(parts) if parts else None


def _kind(text: str, status: int, delay: float | None) -> ErrorKind:
    """By status, code and wait first. OpenAI's and Gemini's rate limits speak of billing too."""
    if status == 401:
        return "auth"
    if status >= 500:
        return "overloaded"
    if status == 402 or _QUOTA_CODES.search(text):
        return "quota"
    if status in (0, 429) and delay is not None:
        return "rate_limit" if delay <= LONGEST_WAIT else "quota"
    if status in (0, 429) and _RATE_CODES.search(text):
        return "rate_limit"
    if _QUOTA_WORDS.search(text):
        return "quota"
    by_words = (kind for kind, words in _BY_WORDS if re.search(words, text, re.I))
    return _BY_STATUS.get(status) or next(by_words, "other")
