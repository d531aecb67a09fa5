"""`check --watch`, and progress on a terminal."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from skill_evals.api import select
from skill_evals.check.run import CheckOptions
from skill_evals.check.watch import watch
from skill_evals.reports import write
from tests.support import DESCRIPTIONS, interruptible


def test_each_save_gives_a_report_and_a_bad_config_does_not_end_it(project, monkeypatch):
    from skill_evals.catalog import tree

    project.catalog()
    reports = watch(lambda: select([], (), None), CheckOptions())
    assert next(reports).findings == ()
    reads = []
    read_file = tree.read_file
    monkeypatch.setattr(
        tree, "read_file", lambda path, limit: reads.append(path) or read_file(path, limit)
    )
    saved = project.skill("spreadsheets", "Roll back a deployment, roll back a deployment.")
    assert "prompts-taken" in [finding.rule for finding in next(reports).findings]
    assert reads == [str(saved)]
    project.write("skill-evals.toml", "profile = ")
    assert "invalid TOML" in str(next(reports))
    project.write("skill-evals.toml", "")
    project.skill("new")
    assert next(reports).skill_count == 5


def test_the_command_prints_again_and_ends_quietly(project):
    project.catalog()
    with interruptible("check", "--watch") as running:
        assert running.stderr.readline().startswith("Watching")
        project.write("skills/deploy/SKILL.md", "")
        assert running.stderr.readline().startswith("Watching")
        running.send_signal(signal.SIGINT)
        out, err = running.communicate()
    assert running.returncode == 130
    assert "Passed" in out
    assert "the file is empty" in out
    assert "Traceback" not in err


def test_progress_shows_on_a_terminal_and_never_in_a_pipe(project):
    project.catalog()
    code = "from skill_evals.cli import main, progress; progress.DELAY = 0.01; main(['check', '--no-cache'])"
    assert project.process("-c", code).err == ""
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(
        [sys.executable, "-c", code],
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env=env,
        check=True,
    )
    shown = os.read(screen, 100_000)
    os.close(terminal)
    os.close(screen)
    assert b"loading the scorer ..." in shown
    assert shown.endswith(b"\r\x1b[K")


@pytest.mark.parametrize(
    ("path", "content", "rule"),
    [
        (".claude-plugin/plugin.json", "{", "manifest-unreadable"),
        ("commands/ship.md", "---\n- a\nb: [\n---\n", "component-frontmatter"),
        ("shared/deep/notes.md", "un\u202eseen", "hidden-text"),
        ("skills/deploy/references/deep/a.md", "[gone](b.md)", "reference-link-broken"),
        ("skills/deploy/scripts/run.sh", 0o644, "script-not-executable"),
        ("evals/deploy/evals.json", '{"evals": [{"id": 1, "prompt": 3}]}', "eval-file-invalid"),
    ],
)
def test_any_file_that_a_rule_reads_is_watched(project, monkeypatch, path, content, rule):
    links = "[a](references/deep/a.md) [n](../../shared/deep/notes.md)"
    project.skill("deploy", body=f"{links}\n\n```sh\n./scripts/run.sh\n```\n")
    project.write(".claude-plugin/plugin.json", {"name": "kit"})
    project.write("commands/ship.md", "---\ndescription: Ship.\n---\n")
    project.write("shared/deep/notes.md", "")
    project.write("skills/deploy/references/deep/a.md", "")
    project.write("skills/deploy/scripts/run.sh", "#!/bin/sh\n").chmod(0o755)
    project.write("evals/deploy/evals.json", {"evals": [{"id": 1, "prompt": "deploy"}]})
    reports = watch(lambda: select([], (), None), CheckOptions(("lint", "routing")))
    assert rule not in [finding.rule for finding in next(reports).findings]
    if isinstance(content, int):
        os.chmod(path, content)
    else:
        project.write(path, content)
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("the edit was not seen"))
    assert rule in [finding.rule for finding in next(reports).findings]


def test_a_run_of_its_own_is_no_change(project, monkeypatch):
    project.catalog()
    project.branch()
    reports = watch(lambda: select([], (), None), CheckOptions())
    next(reports)
    project.edit("skills/deploy/SKILL.md", "Do it.", "Do it well.")
    next(reports)
    monkeypatch.setattr("time.sleep", lambda _: sys.exit())
    with pytest.raises(SystemExit):
        next(reports)


def test_what_a_watch_remembers_of_descriptions_changes_no_report(project):
    project.catalog()
    project.branch()
    reports = watch(lambda: select([], (), None), CheckOptions())
    next(reports)

    def save(name, description):
        project.skill(name, description)
        watched = json.loads(write(next(reports), "json"))
        fresh = project.process("-m", "skill_evals", "check", "--no-cache", "--format", "json")
        assert watched == json.loads(fresh.out)
        return [finding["rule"] for finding in watched["findings"]]

    copy = f"{DESCRIPTIONS['deploy']} Use ship-it when a release is tagged."
    save("twin", copy)
    save("ship-it", "Tag a release.")  # gives the pointer a target, which splits `copy` otherwise
    assert "prompts-taken" in save(
        "spreadsheets", "Roll back a deployment, roll back a deployment."
    )
    project.commit()
    project.git("branch", "-f", "main")
    assert "prompts-taken" not in save("ship-it", "Tag the release.")
