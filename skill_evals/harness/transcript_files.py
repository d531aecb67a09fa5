"""A run's transcript and its judge's replies as files."""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from datetime import datetime, timezone

from skill_evals.harness.transcript import FORMAT_VERSION, Transcript
from skill_evals.util.files import cannot_write, write_output


def save_transcript(folder: str, transcript: Transcript) -> str:
    """Write `transcript.json` and `transcript.md`, and give the path of the second."""
    path = os.path.join(folder, "transcript.md")
    _write(path, transcript.to_markdown())
    _write_json(os.path.join(folder, "transcript.json"), transcript.to_data())
    return path


def save_judge_replies(folder: str, replies: Sequence[str]) -> None:
    """Write `judge.json`, if a judge was asked."""
    if replies:
        data = {"format_version": FORMAT_VERSION, "replies": list(replies)}
        _write_json(os.path.join(folder, "judge.json"), data)


class TranscriptFolder:
    """Where the SDK and `truth` keep runs. Making one finds out whether it can be written."""

    def __init__(self, path: str) -> None:
        self.path = os.path.abspath(path)
        try:
            os.makedirs(self.path, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise cannot_write(self.path, error) from None

    def keep(self, name: str, transcript: Transcript, replies: Sequence[str] = ()) -> str:
        """Store a run in a new folder, so that none replaces another, and give its Markdown."""
        stem = re.sub(r"[^\w-]+", "-", name)[:50]
        prefix = f"{datetime.now(timezone.utc):%Y-%m-%dT%H-%M-%S}-{stem}-"
        try:
            folder = tempfile.mkdtemp(prefix=prefix, dir=self.path)
        except OSError as error:
            raise cannot_write(self.path, error) from None
        save_judge_replies(folder, replies)
        return save_transcript(folder, transcript)


def _write_json(path: str, data: object) -> None:
    _write(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def _write(path: str, text: str) -> None:
    write_output(path, text.encode("utf-8", "backslashreplace"))
