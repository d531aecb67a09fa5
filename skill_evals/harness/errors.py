"""Why a case could not run. Such an error is never a pass, a failure or a regression."""

import re
from typing import Literal

from skill_evals.util.errors import ServiceError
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

_BY_WORDS: tuple[tuple[ErrorKind, str], ...] = (
    ("quota", r"credit balance|insufficient.quota|exceeded your current quota|usage limit|billing"),
    ("auth", r"api.key|unauthori[sz]ed|authenticat|not logged in|/login|auth method"),
    ("rate_limit", r"rate.limit|too many requests|resource.exhausted"),
    ("model_not_found", r"model.{0,60}(not.found|not exist|not supported)|unknown model"),
    ("overloaded", r"overloaded|high demand|unavailable"),
)
_BY_STATUS: dict[int, ErrorKind] = {
    401: "auth",
    402: "quota",
    403: "auth",
    404: "model_not_found",
    429: "rate_limit",
}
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


def classify_error(who: str, text: str, status: object, log_in: str) -> AgentError:
    """The error for the `text` of a program or an API, with its HTTP status if that is known."""
    if not isinstance(status, int):
        number = re.search(r"(?i)(?:status|code|error)\W{1,4}([45]\d\d)\b", text)
        status = int(number[1]) if number else 0
    by_words = next((kind for kind, words in _BY_WORDS if re.search(words, text, re.I)), None)
    by_status = "overloaded" if status >= 500 else _BY_STATUS.get(status)
    kind: ErrorKind = by_words if by_words == "quota" else by_status or by_words or "other"
    cause, remedy = _CAUSES[kind]
    detail = shorten(text, 300).rstrip(".") or "it gave no reason"
    shown = f" (HTTP {status})" if status and str(status) not in detail else ""
    return AgentError(kind, f"{who} {cause}{shown}: {detail}", remedy or log_in)
