"""Keeping keys and tokens out of all that is stored or shown."""

import base64
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from skill_evals.util.regex import lazy

HIDDEN = "[hidden]"
_MIN_LENGTH = 8  # a shorter value, such as `true`, would hide ordinary words
_SECRET_NAME = lazy(
    r"(?i)(?:^|[^a-z])(?:api_?key|key|token|secret|passw(?:or)?d|credentials?|headers)$"
    r"|(?:^|_)(?:secret|token)_|(?-i:[a-z](?:Key|Token|Secret))$"
)
_VENDOR_KEYS = r"\b(?:sk-(?:ant|proj|or)-[\w-]{24,}|AIza[\w-]{35}|dapi[0-9a-f]{32}(?:-\d)?)"

_Data = TypeVar("_Data")


def is_secret_name(name: str) -> bool:
    """Whether a variable or a setting of this name usually holds a secret."""
    return name != "env_key" and bool(_SECRET_NAME.search(name))  # that one holds a name


def secrets_in(data: object, name: str = "") -> list[str]:
    """The strings under secret-looking names, in an environment or in parsed JSON."""
    if isinstance(data, Mapping):
        return [found for key, value in data.items() for found in secrets_in(value, str(key))]
    if isinstance(data, list):
        return [found for value in data for found in secrets_in(value, name)]
    if not isinstance(data, str) or not is_secret_name(name):
        return []
    if name.lower().endswith("headers"):  # `Name: value`, a line each
        return [line.split()[-1] for line in data.splitlines() if line.strip()]
    return [data]


class Redactor:
    """A filter that hides these values, their base64 and whatever looks like a vendor's key."""

    def __init__(self, secrets: Iterable[str]) -> None:
        values = {value.strip() for value in secrets if len(value.strip()) >= _MIN_LENGTH}
        for raw in [value.encode("utf-8", "replace") for value in values]:
            values.add(base64.b64encode(raw[: len(raw) // 3 * 3]).decode())
        longest_first = sorted(values, key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, longest_first), _VENDOR_KEYS]))

    def text(self, text: str) -> str:
        """Text with no secret in it."""
        return self._pattern.sub(HIDDEN, text)

    def content(self, data: bytes) -> bytes:
        """A file of any kind with no secret in it."""
        return self.text(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")

    def data(self, data: _Data) -> _Data:
        """Parsed JSON with no secret in it."""
        clean: Any = data
        if isinstance(data, str):
            clean = self.text(data)
        elif isinstance(data, list):
            clean = [self.data(item) for item in data]
        elif isinstance(data, dict):
            clean = {self.data(key): self.data(value) for key, value in data.items()}
        return clean  # type: ignore[no-any-return]
