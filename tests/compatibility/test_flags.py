"""Each command, script and pytest option with its flags, as `--help` lists them, and each rule.

`--flag=` takes a value, and `--flag={a,b}` one of those. Add to these lists, and remove nothing.
"""

import re

import pytest

from tests.support import ROOT

FORMAT = "--format={text,json,markdown,html,sarif,github,junit}"
PROFILE = "--profile={basic,contract,strict}"
REPORT = f"""--config= --no-cache --skills= {FORMAT} -o= --output= --verify-report= --summary=
    --no-baseline --all --hook"""
AGENT = """--agent= --model= --command= --allow= --env= --judge= --judge-model= --set=
    --max-turns= --max-cost= --max-tokens="""
BUMP = "--set= -m= --message= --date= --dry-run --no-regen"

COMMANDS = {
    "check": f"""{REPORT} {PROFILE} --agent= --fix --diff --write-baseline --base= --no-base
        --no-untracked --cases= --threshold --watch""",
    "lint": f"{REPORT} {PROFILE} --agent= --fix --diff --write-baseline --base= --installed",
    "versions": f"{REPORT} {PROFILE} --base= --no-untracked",
    "bump": f"{BUMP} --changed --base= {PROFILE} --config= --no-cache --format={{text,json}}",
    "route": f"""{REPORT} {PROFILE} --agent= --base= --no-base --cases= --threshold
        --from-triggers --accept --installed""",
    "ask": f"""--config= --no-cache --skills= --installed --base= --no-base --cases= --threshold
        --from-triggers --all --dry-run --prune --accept --jobs= {FORMAT} -o= --output= --summary=
        {PROFILE} --no-baseline {AGENT} --timeout=""",
    "why": """--config= --no-cache --expect= --agent= --set= --top= --format={text,json,markdown}
        -o= --output= --prompts= --installed --skills= --cases=""",
    "overlap": f"{REPORT} --agent= --top= --installed",
    "listing": """--config= --no-cache --skills= --agent= --installed --set= --base= --no-base
        --cases= --format={text,json,markdown,html} -o= --output= --all""",
    "rules": f"{PROFILE} --no-cache --format={{text,json,markdown}} -o= --output=",
    "init": "--no-cache",
    "test": f"""{FORMAT} -o= --output= --summary= --headless --config= --no-cache --list --generate
        --tag= --case= --shard= --type={{task,discipline,orchestrator}} --runs= --min-rate= --jobs=
        --catalog --base= --without-skill --agreement --close-calls --note= --workspace= --resume
        --regrade --from= --changed --max-reruns= --fail-on={{failure,regression}}
        {AGENT} --timeout= --trigger-window=""",
    "truth": f"""--root= --mode={{databricks,local,dry_run}} {FORMAT} -o= --output= --summary=
        --no-cache --databricks-profile= --warehouse= --timeout= --cluster= --catalog= --schema=
        --environment-version= --jobs= --case= --tag= --prompt= --response= --response-file=
        --fixtures= --trust --hold --fact= --pattern= --guideline= --reviewer= --approve= --reject=
        --note= --list --add-scorer= --remove-scorer= --add-guideline= --remove-guideline= --table=
        {AGENT} --agent-timeout= --transcripts=""",
}

SCRIPTS = {
    "behavioral_evals": """--skills-root= --no-cache --skills= --json --run --command= --jobs=
        --timeout=""",
    "bump_skill_version": BUMP,
    "check_skill_versions": "--skills-root= --no-cache --base= --no-untracked",
    "run_trigger_evals": """--skills-root= --no-cache --cases= --from-triggers --skills=
        --threshold --pretty""",
    "validate_skill_contract": """--skills-root= --no-cache --skills= --strict --json --markdown=
        --verify-report=""",
}

WORKSPACE = "--databricks-profile --warehouse --timeout"
RUNNING = f"""{WORKSPACE} --cluster --catalog --schema --environment-version --jobs --agent --model
    --command --allow --env --judge --judge-model --set --agent-timeout --max-turns --max-cost
    --max-tokens --transcripts"""
EXPECTATIONS = "--fact --pattern --guideline --reviewer"

# The flags of each, besides --root, --mode, --no-cache and those for output, which all take.
TRUTH_SUBCOMMANDS = {
    "run": f"{RUNNING} --case --tag",
    "regression": RUNNING,
    "baseline": RUNNING,
    "mlflow": f"{RUNNING} --case --tag",
    "init": "",
    "add": f"{RUNNING} {EXPECTATIONS} --prompt --response --response-file --fixtures --trust --hold",
    "review": f"{EXPECTATIONS} --approve --reject --note --list",
    "promote": "",
    "scorers": "",
    "scorers update": "--add-scorer --remove-scorer --add-guideline --remove-guideline",
    "sync": f"{WORKSPACE} --table",
}

PYTEST_FLAGS = "--skilltest --skilltest-agent= --skilltest-model= --skilltest-config="
PYTEST_FLAGS += " --skilltest-transcripts="
PYTEST_INI = """skilltest_platforms skilltest_models skilltest_config skilltest_provider
    skilltest_bin"""

# Users' configs, baselines and comments name these.
RULES = """
manifest-refused manifest-versions-differ plugin-source-broken plugin-path-broken plugin-unlisted
skill-not-shipped component-frontmatter loose-skill-file windows-file-name
odd-space merge-conflict manifest-unreadable setting-unused path-unused cases-unread
hidden-text skill-unknown setting-skill-unknown copy-drifted old-name-left new-skill-unlisted
version-unchecked changelog-unread
file-unreadable file-encoding over-limit frontmatter-missing frontmatter-syntax file-name
byte-order-mark delimiter-blanks duplicate-key folder-unreadable dead-folder-link linked-file
folder-depth name-missing name-not-text name-format name-reserved name-folder-mismatch
name-duplicate description-missing description-cut description-escape description-too-long
listing-too-long description-angle-brackets key-misspelt key-refused value-type triggers-unread
never-invocable invocation-mismatch openai-yaml-invalid accidental-argument accidental-command
variable-unset hidden-side-effect claude-only-syntax body-cut link-broken path-missing path-case
reference-link-broken script-missing script-not-executable script-crlf install-path link-outside
variable-unknown hook-variable-empty grant-too-wide grant-invalid command-not-granted
mcp-prefix-missing hooks-invalid hook-never-runs
skill-shadowed listing-displaced
listing-budget version-missing version-format skill-type-invalid compatibility-invalid
triggers-invalid unknown-key description-no-trigger no-workflow-section no-scope-section
no-boundaries-section no-output-section no-verification-section resources-not-mentioned file-long
file-too-long suppression-invalid case-invalid eval-file-invalid version-unreadable
version-not-bumped plugin-not-bumped version-mismatch changelog-entry-missing version-taken
renamed-not-bumped release-overdue case-failed case-broken known-hard-passes trigger-misses prompt-missed
prompts-taken prompts-contested words-in-common phrases-copied skills-overlap baseline-stale report-outdated
"""


def flags_in(page):
    """Python 3.13 prints `-o, --output FILE` where earlier ones print `-o FILE, --output FILE`."""
    flags = set()
    for usage in re.findall(r"(?m)^  (-\S+(?: \S+)*)", page):
        names = re.findall(r"(?:^|, )(-[\w-]+)", usage)
        value = re.match(r"(?:[ =](\{\S+\}|[A-Z]|a,b))?", usage.partition(names[-1])[2])[1]
        if value is None:
            flags.update(names)
        elif value.startswith("{"):
            flags.update(f"{name}={value}" for name in names)
        else:
            flags.update(f"{name}=" for name in names)
    return flags - {"-h", "--help"}


def test_the_commands(project):
    page = project.run("--help").out
    assert re.findall(r"(?m)^  ([a-z]+) ", page) == list(COMMANDS)
    assert flags_in(page) == {"--version"}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_flags_of_a_command(project, command):
    assert flags_in(project.run(command, "--help").out) == set(COMMANDS[command].split())


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_flags_of_a_script(project, script):
    page = project.process(ROOT / f"scripts/{script}.py", "--help").out
    assert flags_in(page) == set(SCRIPTS[script].split())


def test_the_subcommands_of_truth(project):
    page = " ".join(project.run("truth", "--help").out.split())
    listing = re.search(r" SUBCOMMAND (.*?) options:", page)[1]
    assert re.findall(r"(?:^|; )([a-z ]+):", listing) == list(TRUTH_SUBCOMMANDS)


@pytest.mark.parametrize("subcommand", TRUTH_SUBCOMMANDS)
def test_the_flags_of_a_subcommand_of_truth(bare_lab, subcommand):
    """A call with all of them gets as far as looking for its skill."""
    words = ["--root", ".", "--mode", "dry_run", "--no-cache", "--format", "text"]
    words += ["--output", "result.txt", "--summary", "summary.md"]
    for flag in TRUTH_SUBCOMMANDS[subcommand].split():
        words.append(flag)
        if f"{flag}=" in COMMANDS["truth"].split():
            words.append("1")
    plain = bare_lab.run("truth", "no/such-skill", *subcommand.split())
    assert "no/such-skill" in plain.err
    flagged = bare_lab.run("truth", "no/such-skill", *subcommand.split(), *words)
    assert flagged.status == plain.status
    assert flagged.err.endswith(plain.err)  # after any warning of a flag that another outdoes


def test_the_options_of_pytest(project):
    page = project.process("-m", "pytest", "--help").out
    ours = {flag for flag in flags_in(page) if flag.startswith("--skilltest")}
    assert ours == set(PYTEST_FLAGS.split())
    assert re.findall(r"(?m)^  (skilltest\w*) ", page) == PYTEST_INI.split()


def test_no_rule_is_removed(project):
    known = {rule["id"] for rule in project.data("rules").json["rules"]}
    assert set(RULES.split()) - known == set()
