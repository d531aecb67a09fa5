"""`--changed`, and the same notion of change in `--base` and `--resume`."""

import re
import shlex
import sys

import pytest
import yaml

from tests.agents.cases import BODY_MARK, conforming, greeter, says, trigger
from tests.support import ROOT, actionlint, case

# It answers with all the Markdown that was installed for it.
READER = "import pathlib; print(*(p.read_text() for p in pathlib.Path().rglob('*.md')))"
AGENT = ("--command", f"{sys.executable} -S -c {shlex.quote(READER)}")


@pytest.fixture
def repo(bare_lab):
    lab = bare_lab
    lab.write(".gitignore", "*-test-workspace/\n*.log\n")
    lab.write("skills/_shared/tone.md", "Be kind.")
    links = "Keep to [the tone](../_shared/tone.md). Then invoke the `usher` skill.\n"
    greeter(lab, says("This way"), trigger("Greet the visitor"), body=links)
    lab.skill("usher", "Show a guest to a seat. Use when a guest needs seating.", body="This way.")
    lab.skill("deploy", "Deploy a service to Kubernetes. Use for a rollout of pods.")
    lab.skill("notes", "Take minutes of a meeting. Use when the user wants notes.")
    inputs = {"prompt": "Read plan.txt", "files": ["fixtures/plan.txt"]}
    lab.write("evals/deploy/evals.json", {"skill_name": "deploy", "evals": [says("a", **inputs)]})
    lab.write("evals/deploy/fixtures/plan.txt", "First this.")
    lab.cases(
        case("rollback", "roll back the helm release of the service", ["deploy"]),
        case("pods", "a rollout of pods on Kubernetes", ["deploy"]),
    )
    lab.branch()
    return lab


def affected(lab, *words):
    result = lab.data("test", "--changed", "--list", *words)
    assert result.status == 0, result.err
    listed = conforming(result.json, "test-list")
    chosen = {f"{c['skill']}/{c['id']}": c["reason"] for c in listed["changed"]["run"]}
    assert [f"{c['skill']}/{c['id']}" for c in listed["cases"]] == list(chosen)
    return chosen


def test_with_nothing_to_run_it_says_so_and_needs_no_agent(repo):
    repo.write("README.md", "News.")
    repo.write("skills/greeter/debug.log", "ignored")
    repo.edit("skills/notes/SKILL.md", "Do it.", "Do it well.")
    result = repo.run("test", "--changed")
    assert result.status == 0
    assert result.out.startswith(
        "PASS: nothing to run, since the change from `main` affects none of 5"
    )
    assert "Changed, and with no cases: `notes`." in result.out
    assert re.search(
        r"Skipped\n  - `deploy` \(.*`greeter` \(`1`, `2`\)\n +No file of the skill", result.out
    )
    assert (
        len(conforming(repo.data("test", "--changed").json, "test-report")["changed"]["skipped"])
        == 5
    )


@pytest.mark.parametrize(
    "path",
    [
        "skills/greeter/SKILL.md",
        "skills/greeter/tests/evals.json",
        "skills/_shared/tone.md",
        "skills/usher/SKILL.md",
    ],
)
def test_a_skill_runs_when_anything_that_it_needs_has_changed(repo, path):
    repo.write(path, repo.read(path) + "\n")
    chosen = affected(repo)
    assert list(chosen) == ["greeter/1", "greeter/2"]
    assert chosen["greeter/1"].startswith(f"`{path}` changed")


@pytest.mark.parametrize("folder", ["skills/usher", "skills/_shared"])
def test_and_when_it_was_deleted(repo, folder):
    repo.remove(folder)
    assert list(affected(repo)) == ["greeter/1", "greeter/2"]


def test_a_fixture_outside_the_skill_counts_for_its_case(repo):
    repo.write("evals/deploy/fixtures/plan.txt", "Then that.")
    assert list(affected(repo)) == ["deploy/1"]


def test_of_a_shared_file_only_the_edited_trigger_case_runs(repo):
    repo.edit("trigger-cases.json", "a rollout of", "scale")
    assert list(affected(repo)) == ["deploy/pods"]


def test_a_prompt_that_another_skill_may_have_taken_runs(repo):
    repo.edit("skills/notes/SKILL.md", "wants notes.", "wants to roll back a helm release.")
    assert affected(repo) == {
        "deploy/rollback": "an edit may move the prompt from `deploy` to `notes`"
    }


def test_what_the_base_did_since_does_not_count_and_shards_share_the_rest(repo):
    repo.git("checkout", "-q", "main")
    repo.edit("skills/deploy/SKILL.md", "Do it.", "Do it now.")
    repo.commit()
    repo.git("checkout", "-q", "feature")
    repo.write("skills/_shared/tone.md", "Be brief.")
    listed = repo.data("test", "--changed", "--list", "--shard", "2/2").json
    assert [(c["skill"], c["id"]) for c in listed["cases"]] == [("greeter", "2")]


def test_outside_git_it_is_refused(bare_lab):
    greeter(bare_lab, says("one"))
    result = bare_lab.run("test", "--changed", "--command", "echo one")
    assert result.status == 2
    assert "git" in result.err


def test_a_broken_sub_skill_is_not_resumed_and_the_base_has_the_old_one(repo):
    repo.edit("skills/greeter/SKILL.md", BODY_MARK, "A thin orchestrator.")
    repo.commit()
    words = ("test", "greeter", "--case", 1, *AGENT)
    assert repo.run(*words).status == 0
    assert "1 already stored" in repo.run(*words, "--resume").err
    repo.edit("skills/usher/SKILL.md", "This way.", "Go away.")
    resumed = repo.run(*words, "--resume")
    assert "starts anew" in resumed.err
    assert "1 expectation regressed" in resumed.out
    assert "Passed in `HEAD`: 3 of 3" in repo.run(*words, "--base", "HEAD").out


def test_a_trigger_case_is_not_resumed_after_a_neighbours_edit(repo):
    words = ("test", "deploy", "--case", "pods", "--command", "echo deploy", "--resume")
    repo.run(*words)
    assert "1 already stored" in repo.run(*words).err
    repo.edit("skills/notes/SKILL.md", "wants notes.", "wants pods.")
    assert "starts anew" in repo.run(*words).err


def workflow():
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text())
    (text,) = [block for block in blocks if "--changed" in block]
    return text


def test_the_manuals_workflow_passes_actionlint(project):
    project.write(".github/workflows/skill-tests.yml", workflow())
    project.commit()
    actionlint(project)


def test_its_command_fails_a_pull_request_that_breaks_a_skill(lab, monkeypatch):
    greeter(lab, says("Hello"), body="OLD-WORDING")
    greeter(lab, says("never"), name="other")
    lab.branch()
    lab.edit("skills/greeter/SKILL.md", "OLD-WORDING", "NEW-WORDING")
    lab.agent = lambda request: "Hello" if "OLD-WORDING" in request.text else "Bye"
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    steps = yaml.safe_load(workflow())["jobs"]["skill-tests"]["steps"]
    (line,) = [step["run"] for step in steps if "--changed" in step.get("run", "")]
    words = shlex.split(line.replace("$GITHUB_STEP_SUMMARY", "summary.md"))[1:]
    result = lab.run(*words)
    assert result.status == 1
    assert "### Regressed" in lab.read("summary.md")
    assert "rerun 2: failed 1 of 1 check" in lab.read("skill-tests.html")
    assert "Likely cost" not in result.err
    cost = re.search(
        r"Total: 6 runs, with 4 reruns\. Used 6,300 tokens and \$(.*)\.\n\Z", result.err
    )[1]

    lab.model.requests.clear()
    again = lab.run(*words, "--max-cost", float(cost) * 0.45)
    assert (
        f"Likely cost, by the history: about ${float(cost) / 3:.3f} and 2,100 tokens." in again.err
    )
    assert again.status == 3
    assert "too few runs to tell" in again.err
    assert len(lab.agent_requests) == 3
