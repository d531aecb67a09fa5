"""The Anthropic API, or one that is compatible with OpenAI's, through the vendor's own SDK."""

import os
from collections.abc import Mapping
from concurrent.futures import wait
from importlib import import_module
from threading import Event

from skill_evals.harness.errors import LONGEST_WAIT, AgentError, classify_error, stated_delay
from skill_evals.harness.judges.base import ModelJudge, Schema
from skill_evals.harness.judges.vendor_apis import ErrorReplyError, Reply, request_reply
from skill_evals.harness.settings import ApiJudge
from skill_evals.harness.transcript import Usage
from skill_evals.util.errors import CancelledError, UsageError, root_cause
from skill_evals.util.secrets import Redactor
from skill_evals.util.text import code, shorten
from skill_evals.util.threads import in_background

ANOTHER_MODEL = "Name another model with `--judge-model`."

_PAUSES = (0.5, 1.0, 2.0)  # seconds before each further try, where the server names none
_CHARACTERS_PER_TOKEN = 4
_NO_SCHEMA = "Set `judge.strict_json` to false."
_CHECK_ADDRESS = "Check the network, and the setting `judge.base_url`."
_UNFINISHED = {
    "max_tokens": ("was cut off at its limit of tokens", "Raise the setting `judge.max_tokens`."),
    "model_context_window_exceeded": ("ran out of its context window", ANOTHER_MODEL),
    "refusal": ("refused to answer", ANOTHER_MODEL),
    "schema_enforcement_failed": ("could not keep to the reply's schema", _NO_SCHEMA),
}


class VendorJudge(ModelJudge):
    """A vendor's API as the judge. Making one fails at once if its SDK or its key is missing."""

    def __init__(self, settings: ApiJudge, model: str, cancel: Event) -> None:
        self._settings = settings
        self._model = model
        self._cancel = cancel
        self._who = f"the judge ({settings.vendor} API)"
        variable = settings.api_key_env or f"{settings.vendor.upper()}_API_KEY"
        self._log_in = f"Set {variable} to a valid key."
        self._key = os.environ.get(variable, "").strip()
        self._hide = Redactor([self._key]).text
        try:
            self._sdk = import_module(settings.vendor)
        except ModuleNotFoundError:
            remedy = 'Run `pip install ".[judges]"` in the clone of skill-evals.'
            raise UsageError(f"{self._who} needs the package `{settings.vendor}`", remedy) from None
        if not self._key:
            raise AgentError("auth", f"{self._who} has no key", self._log_in)
        if not (self._key.isascii() and self._key.isprintable()):
            raise AgentError("auth", f"{variable} has a character that no key has", self._log_in)

    def ask(self, prompt: str, schema: Schema | None = None) -> str:
        reply = self._with_retries(prompt, schema if self._settings.strict_json else None)
        self.usage += reply.usage
        if reply.stop_reason:
            unknown = (f"stopped early, with {code(reply.stop_reason)}", "Run it again.")
            cause, remedy = _UNFINISHED.get(reply.stop_reason, unknown)
            said = shorten(self._hide(reply.explanation), 300).rstrip(".")
            raise AgentError("protocol", f"{self._who} {cause}: {said}".rstrip(": "), remedy)
        return self._hide(reply.text)

    def _with_retries(self, prompt: str, schema: Schema | None) -> Reply:
        pauses = iter(_PAUSES)
        while True:
            try:
                return self._request(prompt, schema)
            except CancelledError:
                raise
            except Exception as error:  # the SDKs let their HTTP library's errors through
                if self._was_left_unanswered(error):  # it may be billed, so budgets must see it
                    self.usage += Usage(len(prompt) // _CHARACTERS_PER_TOKEN)
                failure = self._classify(error)
                pause = next(pauses, None)
                if pause is None or not self._is_passing(error, failure):
                    raise failure from None
                pause = _retry_after(error) or stated_delay(str(_body(error))) or pause
            if pause > LONGEST_WAIT:
                raise failure
            if self._cancel.wait(pause):
                raise CancelledError

    def _request(self, prompt: str, schema: Schema | None) -> Reply:
        reply = in_background(
            lambda: request_reply(self._sdk, self._settings, self._key, self._model, prompt, schema)
        )
        while not wait([reply], 0.05).done:
            if self._cancel.is_set():
                raise CancelledError
        return reply.result()

    def _was_left_unanswered(self, error: Exception) -> bool:
        """Whether the request went out and no reply came. The cause is the HTTP library's error."""
        is_reading = type(error.__cause__).__name__.startswith(("Read", "RemoteProtocol"))
        return is_reading and isinstance(error, self._sdk.APIConnectionError)

    def _is_passing(self, error: Exception, failure: AgentError) -> bool:
        """Whether another try may succeed. One that timed out would only be paid for again."""
        if isinstance(error, self._sdk.APIConnectionError):
            return failure.kind != "timeout"
        is_busy = failure.kind in ("rate_limit", "overloaded")
        is_busy |= getattr(error, "status_code", None) in (408, 409)
        return is_busy and _headers(error).get("x-should-retry") != "false"

    def _classify(self, error: Exception) -> AgentError:
        if isinstance(error, self._sdk.APITimeoutError) and self._was_left_unanswered(error):
            message = f"{self._who} gave no answer within {self._settings.timeout_secs:g} s"
            return AgentError("timeout", message, "Raise the setting `judge.timeout_secs`.")
        if isinstance(error, (self._sdk.APIStatusError, ErrorReplyError)):
            return self._classify_reply(error)
        cause = self._hide(root_cause(error))
        if isinstance(error, self._sdk.APIConnectionError):
            return AgentError("other", f"{self._who} cannot be reached: {cause}", _CHECK_ADDRESS)
        if isinstance(error, (AttributeError, LookupError, TypeError, ValueError)):
            message = f"{self._who} gave a reply of an unknown form"
            return AgentError("protocol", message, _CHECK_ADDRESS)
        return AgentError("other", f"{self._who} cannot be asked: {cause}", _CHECK_ADDRESS)

    def _classify_reply(self, error: Exception) -> AgentError:
        text = self._hide(_message(_body(error)))
        found = classify_error(
            self._who,
            text,
            getattr(error, "status_code", None),
            self._log_in,
            body=_body(error),
            retry_after=_retry_after(error),
        )
        if found.kind not in ("model_not_found", "other"):
            return found
        if any(word in text for word in ("response_format", "json_schema", "output_config")):
            return AgentError("other", found.message, _NO_SCHEMA)
        remedy = "Check `--judge-model`, and the setting `judge.base_url`."
        return AgentError(found.kind, found.message, remedy)


def _body(error: Exception) -> object:
    """The error's reply. Its own text may lack the codes, or all that the server said."""
    return getattr(error, "body", None) or ""


def _message(body: object) -> str:
    if isinstance(body, list) and body:  # as Gemini sends it
        return _message(body[0])
    if isinstance(body, dict) and (inner := body.get("message") or body.get("error")):
        return _message(inner)
    return str(body)


def _headers(error: Exception) -> Mapping[str, str]:
    return getattr(getattr(error, "response", None), "headers", {})


def _retry_after(error: Exception) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if (value := _headers(error).get(name, "")).replace(".", "", 1).isdecimal():
            return float(value) / per_second
    return None
