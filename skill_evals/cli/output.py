"""Writing to the standard streams, whatever their encoding and whoever has stopped reading."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from skill_evals.util.text import printable


def emit(text: str, path: str | None = None, for_people: bool = False) -> None:
    """Write a result to a file or standard output: UTF-8, unless people read it on a terminal."""
    if path is None or path == "-":
        _write(sys.stdout, text, None if for_people else "utf-8")
    else:
        from skill_evals.util.files import write_output

        write_output(path, text.encode("utf-8", "backslashreplace"))


def print_error(*lines: str) -> None:
    """Write lines that are not the result to standard error."""
    write_stderr("".join(f"{printable(line)}\n" for line in lines))


def write_stderr(text: str) -> None:
    """Write text that is already harmless to standard error."""
    with suppress(OSError):
        _write(sys.stderr, text, None)


def flush() -> None:
    """Flush what argparse wrote, so that a closed pipe cannot raise at exit."""
    with suppress(OSError):
        _write(sys.stdout, "", None)


def wants_colour(stream: TextIO | None) -> bool:
    """Whether to colour this stream, following no-color.org and force-color.org."""
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "0") not in ("", "0"):
        return True
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO | None, text: str, encoding: str | None) -> None:
    if stream is None:  # closed before the program started
        return
    if not hasattr(stream, "buffer"):
        stream.write(text)
        return
    try:
        stream.flush()
        stream.buffer.write(text.encode(encoding or stream.encoding, "backslashreplace"))
        stream.flush()
    except OSError as error:
        # Python flushes again at exit. After `| head`, the run's own exit status stands.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise
