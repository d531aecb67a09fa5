"""A limit that keeps part of a run from its checks says so."""

import os

from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.sandbox import Sandbox
from skill_evals.harness.transcript import Transcript


def test_outputs_past_the_limit_are_named_and_inputs_do_not_count(caplog):
    sandbox = Sandbox(frozenset())
    sandbox.put_inputs([("z-input", b"a")])
    sandbox.put(sandbox.work, {f"{number:03}": b"" for number in range(500)})
    assert len(sandbox.outputs()) == 500
    assert caplog.text == ""
    sandbox.put(sandbox.work, {os.path.join("late", "code.py"): b""})
    assert len(sandbox.outputs()) == 500
    assert "late/code.py" in caplog.text
    sandbox.close()


def test_a_record_that_is_cut_for_the_judge(caplog):
    transcript = Transcript("command", "")
    JudgeRecord(transcript, {"short.md": b"a" * 200_000})
    assert caplog.text == ""
    JudgeRecord(transcript, {"long.md": b"a" * 300_000})
    assert "the judge does not see" in caplog.text
