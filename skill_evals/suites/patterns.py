"""A user's pattern, in the syntax of the runner that it was written for."""

import re
from dataclasses import dataclass
from typing import Literal

from skill_evals.util.text import code
from skill_evals.util.user_regex import PatternError, compiled, match_offsets

Syntax = Literal["python", "javascript", "go", "literal"]


@dataclass(frozen=True)
class Pattern:
    """A regular expression, or with the syntax `literal` a text to be found as it is.

    `flags` has any of `i`, `m` and `s`. JavaScript's `g`, `u` and `d` may be left in.
    """

    text: str
    flags: str = ""
    syntax: Syntax = "python"

    @property
    def shown(self) -> str:
        """The pattern in a label."""
        flags = "".join(flag for flag in "ims" if flag in self.flags)
        return code(self.text, 10_000) + (f" (flags {flags})" if flags else "")

    @property
    def fault(self) -> str | None:
        """Why it cannot be used, continuing "the pattern ...". None if it can."""
        try:
            compiled(self._translated(), ignore_case=False)
        except PatternError as error:
            return str(error)
        return None

    def offsets(self, text: str) -> list[int]:
        """Where each match starts. Raises PatternError, as when it takes too long."""
        return match_offsets(self._translated(), text, ignore_case=False)

    def _translated(self) -> str:
        if unknown := set(self.flags) - set("imsgud"):
            raise PatternError(f"has the flag {code(min(unknown))}, which is not supported")
        flags = "".join(flag for flag in "ims" if flag in self.flags)
        text = re.escape(self.text) if self.syntax == "literal" else self.text
        return f"(?{flags}){text}" if flags else text
