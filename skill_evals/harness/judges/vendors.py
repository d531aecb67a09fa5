"""The Anthropic API, or one that is compatible with OpenAI's, through the vendor's own SDK."""

import os
from concurrent.futures import wait
from importlib import import_module
from threading import Event
from typing import Any

from skill_evals.harness.errors import AgentError, classify_error
from skill_evals.harness.judges.base import ModelJudge, Schema
from skill_evals.harness.settings import ApiJudge
from skill_evals.harness.transcript import Usage
from skill_evals.util.errors import CancelledError, UsageError
from skill_evals.util.secrets import Redactor
from skill_evals.util.threads import in_background

_MAX_TOKENS = 8192


class VendorJudge(ModelJudge):
    """A vendor's API as the judge. Making one fails at once if its SDK or its key is missing."""

    def __init__(self, settings: ApiJudge, model: str, cancel: Event) -> None:
        self._settings = settings
        self._model = model
        self._cancel = cancel
        self._who = f"the judge ({settings.vendor} API)"
        variable = settings.api_key_env or f"{settings.vendor.upper()}_API_KEY"
        self._log_in = f"Set {variable} to a valid key."
        self._key = os.environ.get(variable, "")
        try:
            self._sdk = import_module(settings.vendor)
        except ModuleNotFoundError:
            remedy = 'Run `pip install ".[judges]"` in the clone of skill-evals.'
            raise UsageError(f"{self._who} needs the package `{settings.vendor}`", remedy) from None
        if not self._key:
            raise AgentError("auth", f"{self._who} has no key", self._log_in)

    def ask(self, prompt: str, schema: Schema | None = None) -> str:
        form = schema if self._settings.strict_json else None
        reply = in_background(lambda: self._request(prompt, form))
        while not wait([reply], 0.05).done:
            if self._cancel.is_set():
                raise CancelledError
        try:
            text, usage = reply.result()
        except (self._sdk.APIError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise self._classify(error) from None
        self.usage += usage
        return Redactor([self._key]).text(text)

    def _request(self, prompt: str, schema: Schema | None) -> tuple[str, Usage]:
        settings = self._settings
        connection = {"base_url": settings.base_url, "timeout": settings.timeout_secs}
        request: dict[str, Any] = {"model": self._model}
        request["messages"] = [{"role": "user", "content": prompt}]
        if settings.vendor == "anthropic":
            if schema:
                request["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
            with self._sdk.Anthropic(api_key=self._key, **connection) as client:
                message = client.messages.create(max_tokens=_MAX_TOKENS, **request)
            text = "".join(block.text for block in message.content if block.type == "text")
            return text, Usage(message.usage.input_tokens, message.usage.output_tokens)
        if schema:
            form = {"name": "reply", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": form}
        with self._sdk.OpenAI(api_key=self._key, **connection) as client:
            completion = client.chat.completions.create(**request)
        used = completion.usage
        usage = Usage(used.prompt_tokens, used.completion_tokens) if used else Usage()
        return completion.choices[0].message.content or "", usage

    def _classify(self, error: Exception) -> AgentError:
        text = Redactor([self._key]).text(str(error))
        if isinstance(error, self._sdk.APITimeoutError):
            message = f"{self._who} gave no answer within {self._settings.timeout_secs:g} s"
            return AgentError("timeout", message, "Raise the setting `judge.timeout_secs`.")
        if isinstance(error, self._sdk.APIStatusError):
            return classify_error(self._who, text, error.status_code, self._log_in)
        remedy = "Check the network, and the setting `judge.base_url`."
        if isinstance(error, self._sdk.APIConnectionError):
            return AgentError("other", f"{self._who} cannot be reached", remedy)
        return AgentError("protocol", f"{self._who} gave a reply of an unknown form", remedy)
