"""File names that git takes on Linux, and cannot check out on Windows."""

from collections.abc import Collection

from skill_evals.util.regex import lazy
from skill_evals.util.text import visible

_CHARACTER = r'[<>:"|?*\\\x00-\x1f]'
_DEVICE = r"(?i:con|conin\$|conout\$|prn|aux|nul|com[1-9]|lpt[0-9])"
# On names that each have a slash before and after.
_REFUSED = lazy(rf"({_CHARACTER})|/({_DEVICE}) *[./]|([. ])/")


def windows_fault(name: str) -> str | None:
    """Why Windows takes no file of this name, as the rest of a sentence about the name."""
    match = _REFUSED.search(f"/{name}/")
    if match is None:
        return None
    if match[1]:
        return f"holds {visible(match[1])}"
    if match[2]:
        return f"is that of the device `{match[2].upper()}`"
    return "ends in a full stop" if match[3] == "." else "ends in a space"


def unportable_names(names: Collection[str]) -> list[str]:
    """Those of a folder's entries that Windows refuses, or takes for one with an earlier entry."""
    joined = f"/{'/'.join(names)}/"
    found = list(filter(windows_fault, names)) if _REFUSED.search(joined) else []
    if len(set(map(str.lower, names))) < len(names):
        first = {name.lower(): name for name in sorted(names, reverse=True)}
        found += [name for name in names if first[name.lower()] != name]
    return found
