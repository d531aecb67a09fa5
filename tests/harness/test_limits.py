"""A limit that keeps part of a run from its checks says so."""

from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.transcript import Transcript


def test_a_record_that_is_cut_for_the_judge(caplog):
    transcript = Transcript("command", "")
    JudgeRecord(transcript, {"short.md": b"a" * 200_000})
    assert caplog.text == ""
    JudgeRecord(transcript, {"long.md": b"a" * 300_000})
    assert "the judge does not see" in caplog.text
