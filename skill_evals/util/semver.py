"""Semantic Versioning 2.0: parsing, precedence and the next version."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from skill_evals.util.regex import lazy

Step = Literal["major", "minor", "patch"]
STEPS: tuple[Step, ...] = ("major", "minor", "patch")

_MAX_LENGTH = 256
LABELS = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
_SHAPE = lazy(rf"([vV]?)([0-9]+(?:\.[0-9]+){{0,2}})(?:-({LABELS}))?(?:\+{LABELS})?")

_Precedence = tuple[tuple[int, ...], bool, tuple[tuple[bool, int, str], ...]]


@dataclass(frozen=True)
class Version:
    """A version as written. Besides SemVer, it reads the common `1.2`, `3` and `v1.2.3`."""

    text: str
    prefix: str
    numbers: tuple[str, ...]
    prerelease: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Version | None:
        """The version that `text` spells, if any."""
        match = _SHAPE.fullmatch(text) if len(text) <= _MAX_LENGTH else None
        if match is None:
            return None
        prefix, numbers, labels = match.groups()
        prerelease = labels.split(".") if labels else ()
        return cls(text, prefix, tuple(numbers.split(".")), tuple(prerelease))

    def __str__(self) -> str:
        return self.text

    @property
    def is_semver(self) -> bool:
        """Whether it follows the specification to the letter."""
        digits = [part for part in self.numbers + self.prerelease if part.isdigit()]
        padded = any(part != str(int(part)) for part in digits)
        return not self.prefix and len(self.numbers) == 3 and not padded

    @property
    def release(self) -> tuple[int, ...]:
        """Major, minor and patch, with 0 for a part that is left out."""
        return (*map(int, self.numbers), 0, 0)[:3]

    @property
    def precedence(self) -> _Precedence:
        """A sort key. Build metadata does not count, and a pre-release precedes its release."""
        labels = tuple(
            (False, int(label), "") if label.isdigit() else (True, 0, label)
            for label in self.prerelease
        )
        return self.release, not labels, labels

    def bumped(self, step: Step) -> Version:
        """The next version, in the style of this one. A pre-release becomes its release."""
        position = STEPS.index(step)
        numbers = list(self.release)
        if not self.prerelease or any(numbers[position + 1 :]):
            numbers[position:] = [numbers[position] + 1, 0, 0]
        kept = tuple(map(str, numbers[: max(len(self.numbers), position + 1)]))
        return Version(self.prefix + ".".join(kept), self.prefix, kept, ())
