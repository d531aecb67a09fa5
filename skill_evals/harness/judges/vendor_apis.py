"""One request to a vendor's API, and its reply in terms that the vendors share."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from skill_evals.harness.settings import ApiJudge
from skill_evals.harness.transcript import Usage

_MAX_TOKENS = 16_000  # Anthropic demands a limit. Thinking counts against it
_FINISHED = (None, "end_turn", "stop_sequence")
# Servers that follow OpenAI have many words for a natural end, so any other is taken for one.
_UNFINISHED = {"length": "max_tokens", "content_filter": "refusal", "error": "error"}


class Reply(NamedTuple):
    """`stop_reason` is empty for a finished reply, and otherwise in Anthropic's words."""

    text: str
    usage: Usage
    stop_reason: str = ""
    explanation: str = ""


class ErrorReplyError(Exception):
    """An error in the body of an HTTP 200, as gateways send once they have begun to answer."""

    def __init__(self, body: object) -> None:
        super().__init__(body)
        self.body = body
        self.status_code = body.get("code") if isinstance(body, dict) else None


def request_reply(
    sdk: Any,
    settings: ApiJudge,
    key: str,
    model: str,
    prompt: str,
    schema: Mapping[str, object] | None,
) -> Reply:
    """Send the prompt once. The SDK's own retries would resend what timed out, and pay again."""
    connection = {
        "api_key": key,
        "base_url": settings.base_url,
        "timeout": settings.timeout_secs,
        "max_retries": 0,
        "default_headers": _without_other_keys(sdk, settings, key) if settings.base_url else None,
    }
    text = prompt.encode("utf-8", "replace").decode()  # an agent may cut an emoji in half
    request: dict[str, Any] = {"model": model, "messages": [{"role": "user", "content": text}]}
    if settings.vendor == "anthropic":
        request["max_tokens"] = settings.max_tokens or _MAX_TOKENS
        if schema:
            request["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        with sdk.Anthropic(**connection) as client:
            return _read_message(_body(client.messages.with_raw_response.create(**request)))
    if settings.max_tokens:
        request["max_completion_tokens"] = settings.max_tokens
    if schema:
        form = {"name": "reply", "strict": True, "schema": schema}
        request["response_format"] = {"type": "json_schema", "json_schema": form}
    with sdk.OpenAI(**connection) as client:
        return _read_completion(_body(client.chat.completions.with_raw_response.create(**request)))


def _without_other_keys(sdk: Any, settings: ApiJudge, key: str) -> dict[str, object]:
    """Headers that undo those which the SDK takes from the environment, for another address."""
    lines = os.environ.get(f"{settings.vendor.upper()}_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    own = {"authorization": f"Bearer {key}", "x-api-key": key}
    names += ["OpenAI-Organization", "OpenAI-Project"]
    return {name: own.get(name.lower(), sdk.Omit()) for name in names}


def _body(response: Any) -> Any:
    """The JSON itself: the SDKs' models are not checked, and differ in what they keep."""
    body = response.http_response.json()
    if body.get("error"):
        raise ErrorReplyError(body["error"])
    return body


def _read_message(message: Any) -> Reply:
    used = message.get("usage") or {}
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    usage = Usage(sum(used.get(key) or 0 for key in inputs), used.get("output_tokens"))
    stop = message.get("stop_reason")
    return Reply(
        text=_text(message["content"]),
        usage=usage if used else Usage(),
        stop_reason="" if stop in _FINISHED else str(stop),
        explanation=str((message.get("stop_details") or {}).get("explanation") or ""),
    )


def _read_completion(completion: Any) -> Reply:
    used = completion.get("usage") or {}
    inputs = used.get("prompt_tokens")
    outputs = used.get("completion_tokens")
    if inputs and used.get("total_tokens"):  # Gemini's thinking is only in the total
        outputs = max(outputs or 0, used["total_tokens"] - inputs)
    choice = completion["choices"][0]
    said = choice.get("message") or {}
    refusal = str(said.get("refusal") or "")
    return Reply(
        text=_text(said.get("content")),
        usage=Usage(inputs, outputs),
        stop_reason="refusal" if refusal else _UNFINISHED.get(choice.get("finish_reason"), ""),
        explanation=refusal,
    )


def _text(content: Any) -> str:
    """The text of a string, or of a list of blocks with thinking among them."""
    if isinstance(content, str):
        return content
    return "".join(block["text"] for block in content or () if block.get("type") == "text")
