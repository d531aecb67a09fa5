"""Regular expressions that compile on first use. Most are never needed in a small run."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Stands in for `re.compile` at the top of a module."""
    return cast("re.Pattern[str]", _Lazy(pattern, flags))
