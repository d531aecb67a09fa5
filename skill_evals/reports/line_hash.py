"""`primaryLocationLineHash`, by which GitHub knows an alert again when its line has moved.

The value must be that of GitHub's `upload-sarif` action, which warns of any other. It is a
polynomial hash of the 100 UTF-16 code units from a line's start, blanks left out, and then the
number of lines so far that have this hash.
"""

import re
from collections import Counter
from collections.abc import Collection
from operator import mul
from struct import Struct

_UNITS = 100
_WINDOW = Struct(f"<{_UNITS}H")
_MODULUS = 2**64
_WEIGHTS = [pow(37, power, _MODULUS) for power in reversed(range(_UNITS))]
_END_OF_FILE = "\uffff" + "\0" * _UNITS


def line_hashes(content: bytes, lines: Collection[int]) -> dict[int, str]:
    """The hashes of those `lines` that a file has. It is taken for UTF-8, whatever it is."""
    text = content.decode("utf-8", "replace").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace(" ", "").replace("\t", "") + _END_OF_FILE
    starts = (match.start() for match in re.finditer("^", text, re.MULTILINE))
    seen: Counter[int] = Counter()
    hashes = {}
    for line, start in zip(range(1, max(lines, default=0) + 1), starts, strict=False):
        units = _WINDOW.unpack_from(text[start : start + _UNITS].encode("utf-16-le"))
        value = sum(map(mul, units, _WEIGHTS)) % _MODULUS
        seen[value] += 1
        if line in lines:
            hashes[line] = f"{value:x}:{seen[value]}"
    return hashes
