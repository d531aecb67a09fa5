"""Damage any input file in any way: the run names the file, or gives the result that it gave."""

import json
import os
import random
import re

import pytest
import yaml

from tests.support import case, skill_text

SEED = 13
PLUGIN = "plugins/docs"
SKILL = f"{PLUGIN}/skills/pdf-forms"
TRUTH = ".test/skills/pdf-forms"
FORM = "fill this tax form"
# A changed verdict on what a file says is no word that it was misread.
VERDICT = re.compile(
    r"\[(case-failed|prompt-missed|known-hard-passes|version-not-bumped)]|Would bump"
)

CONFIG = 'profile = "basic"\n[rules]\nlink-broken = "warning"\n'
MANIFEST = {"name": "docs", "version": "1.0.0"}
SINGLE = {"skill": "..", "input": FORM, "evals": [{"type": "boolean", "criterion": "Is short"}]}
ANSWER = {
    "id": "one",
    "inputs": {"prompt": FORM},
    "outputs": {"response": "```python\nold_api()\n```"},
    "expectations": {
        "expected_facts": ["absent"],
        "expected_patterns": [{"pattern": "old_api", "max_count": 0}],
    },
}
ROUTED = {"id": "r", "inputs": {"prompt": FORM}, "expectations": {"expected_skills": ["deploy"]}}

CHECK = ("check",)
VERSIONS = ("versions",)
ROUTE = ("route", "--no-base")
TEST = ("test", ".", "--list")
RUN = ("truth", "pdf-forms", "--mode", "local")

# Each file decides something in the result of each of its commands.
FILES = {
    "skill": (
        f"{SKILL}/SKILL.md",
        skill_text("pdf-forms", "Fill a tax form. Use when given one.", None, body="Fill it.\n"),
        [CHECK, VERSIONS, ROUTE, TEST, ("overlap",), ("why", FORM)],
    ),
    "manifest": (
        f"{PLUGIN}/.claude-plugin/plugin.json",
        MANIFEST,
        [
            CHECK,
            VERSIONS,
            ("bump", "--changed", "--dry-run"),
            ("bump", SKILL, "patch", "--dry-run"),
        ],
    ),
    "gemini": ("plugins/ops/gemini-extension.json", MANIFEST, [CHECK, VERSIONS]),
    "agent-plugins": (
        "plugins/open/plugin.json",
        {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", **MANIFEST},
        [VERSIONS],
    ),
    "marketplace": (
        ".claude-plugin/marketplace.json",
        {"plugins": [{"name": "bare", "source": "./plugins/bare", "version": "1.0.0"}]},
        [CHECK, VERSIONS],
    ),
    "openai": (
        f"{SKILL}/agents/openai.yaml",
        {"policy": {"allow_implicit_invocation": False}},
        [("lint",)],
    ),
    "config": ("skill-evals.toml", CONFIG, [("lint",)]),
    "pyproject": (
        "pyproject.toml",
        "[tool.skill-evals]\n" + CONFIG.replace("[rules]", "[tool.skill-evals.rules]"),
        [("lint",)],
    ),
    "changelog": ("skills/own/CHANGELOG.md", "# Changelog\n\n## 1.0.0\n\n- First.\n", [VERSIONS]),
    "trigger-cases": (
        "trigger-cases.json",
        {"cases": [case("a", FORM, ["deploy"], ["pdf-forms"], known_hard=True)]},
        [ROUTE, TEST],
    ),
    "trigger-set": (
        f"{SKILL}/evals/eval_queries.json",
        [{"query": FORM, "should_trigger": False}],
        [ROUTE, TEST],
    ),
    "evals": (
        f"{SKILL}/tests/evals.json",
        {"evals": [{"prompt": FORM, "should_trigger": False, "expectations": ["Is short"]}]},
        [ROUTE, TEST],
    ),
    "trigger-evals": (
        f"{SKILL}/evals.json",
        {"evals": [{"trigger": {"input": FORM, "should_trigger": False}}]},
        [ROUTE, TEST],
    ),
    "skilltest": (f"{SKILL}/tests/short.skilltest.yaml", SINGLE, [TEST]),
    "settings": ("skilltest.yaml", {"platforms": ["nobody"]}, [TEST]),
    "routing": (".test/skills/_routing/ground_truth.yaml", {"test_cases": [ROUTED]}, [ROUTE, RUN]),
    "truth": (f"{TRUTH}/ground_truth.yaml", {"test_cases": [ANSWER]}, [RUN]),
    "truth-manifest": (
        f"{TRUTH}/manifest.yaml",
        {"forbidden_apis": [{"pattern": "old_api"}], "quality_gates": {"syntax_valid": 0.5}},
        [RUN],
    ),
}


def as_text(path, content):
    if isinstance(content, str):
        return content
    if path.endswith(".json"):
        return json.dumps(content, indent=2) + "\n"
    return yaml.safe_dump(content, sort_keys=False)


@pytest.fixture
def repo(project):
    """Every skill has an unbumped change, and every file of cases has one that fails."""
    for name, (path, content, _) in FILES.items():
        if name not in ("pyproject", "settings"):
            project.write(path, as_text(path, content))
    others = {"deploy": "plugins/ops", "lease": "plugins/open", "tea": "plugins/bare", "own": "."}
    for name, folder in others.items():
        version = "1.0.0" if name == "own" else None
        project.skill(name, f"Handles {name}.", version, under=f"{folder}/skills")
    project.branch()
    project.write(f"{SKILL}/notes.md", "")
    for name, folder in others.items():
        project.write(f"{folder}/skills/{name}/notes.md", "")
    project.skill("own", "Handles own.", "1.1.0", body="See [this](references/gone.md).")
    return project


def with_typo(word, chance):
    at = chance.randrange(1, len(word) - 1)
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return chance.choice([swapped, word.capitalize(), word + "s", word[:at] + word[at] + word[at:]])


def damaged_texts(path, text, chance):
    """The file's bytes after each kind of accident."""
    data = text.encode()
    lines = text.splitlines(keepends=True)
    for encoding in ("utf-16", "utf-16-be", "utf-32", "utf-8-sig"):
        yield encoding, text.encode(encoding)
    yield "crlf", data.replace(b"\n", b"\r\n")
    yield "zeroed", bytes(len(data))
    yield "noise", chance.randbytes(40)
    yield "oversize", data + b"\n" * (2 * 2**20 if path.endswith((".md", ".toml")) else 32 * 2**20)
    for _ in range(2):
        at = chance.randrange(1, len(data))
        yield f"latin-1 at {at}", data[:at] + b"\xe9" + data[at:]
        line = chance.randrange(len(lines))
        conflict = ["<<<<<<< HEAD\n", lines[line], "=======\n", lines[line], ">>>>>>> main\n"]
        yield (
            f"conflict at {line}",
            "".join([*lines[:line], *conflict, *lines[line + 1 :]]).encode(),
        )
    if path.endswith("CHANGELOG.md"):
        return
    blanks = [m.start() for m in re.finditer(r"(?m)^ |(?<=[:=]) ", text)]
    for at in chance.sample(blanks, min(3, len(blanks))):
        yield f"no-break space at {at}", f"{text[:at]}\xa0{text[at + 1 :]}".encode()
    if path.endswith(".json"):  # a part of YAML, TOML or Markdown may be a sound file
        yield "empty", b""
        yield "cut", data[: chance.randrange(1, len(data) - 2)]
        yield "comma", re.sub(rb"\n[\]}]\n", lambda m: b"," + m[0], data)
        yield "comment", b"// Notes\n" + data
        yield "quotes", data.replace(b'"', b"'")
    if path.endswith((".json", ".yaml")):
        yield from damaged_data(path, yaml.safe_load(text), chance)


def damaged_data(path, data, chance):
    yield "a number", b"42"
    yield "wrapped", as_text(path, [data] if isinstance(data, dict) else {"items": data}).encode()
    for holder, key in list(members(data)):
        original = dict(holder)
        if key not in ("id", "name", "$schema"):  # a case or a plugin can do without
            typo = with_typo(key, chance)
            holder[typo] = holder.pop(key)
            yield f"{key} as {typo}", as_text(path, data).encode()
            holder.clear()
            holder.update(original)
        holder[key] = True if isinstance(holder[key], (list, dict)) else [[holder[key]]]
        yield f"type of {key}", as_text(path, data).encode()
        holder.update(original)


def members(data):
    for key, value in data.items() if isinstance(data, dict) else ():
        yield data, key
        yield from members(value)
    for item in data if isinstance(data, list) else ():
        yield from members(item)


def damages(file, text, chance):
    """Do each damage in turn. Yields its name, and the name that the file then has."""
    for name, data in damaged_texts(str(file), text, chance):
        file.write_bytes(data)
        yield name, file.name
    file.unlink()
    file.mkdir()
    yield "a folder", file.name
    file.rmdir()
    for target in ("gone", file.name):
        file.symlink_to(target)
        yield f"a link to {target}", file.name
        file.unlink()
    os.mkfifo(file)
    if file.name not in ("skill-evals.toml", "skilltest.yaml") and "skilltest." not in file.name:
        yield "a pipe", file.name  # those three may be given as a pipe, and so would wait
    file.unlink()
    names = [f"{file.name}.txt", f"{file.name} ", file.name.swapcase()]
    names += [file.name.replace(".yaml", ".yml")] if file.suffix == ".yaml" else []
    for name in names if file.name != "pyproject.toml" else ():
        file.with_name(name).write_text(text)
        yield f"renamed to {name!r}", name.strip()
        file.with_name(name).unlink()


def outcome(result, name):
    """The words of a run, less their order and the places: another name may change those."""
    text = re.sub(rf"{re.escape(name.lower())}[:\d]*", "", (result.out + result.err).lower())
    return result.status, sorted(text.split())


def complaints(result, name):
    """The lines that name the file as being at fault."""
    lines = (result.out + result.err).splitlines()
    places = (re.sub(r":\d+", "", line) for line in lines if name in line)
    return {line for line in places if len(line.split()) > 3 and not VERDICT.search(line)}


@pytest.mark.parametrize("kind", FILES)
def test_the_file_is_named_or_the_result_stands(repo, kind):
    path, content, commands = FILES[kind]
    text = as_text(path, content)
    if kind == "pyproject":
        (repo.root / "skill-evals.toml").unlink()
    file = repo.write(path, text)
    before = {words: repo.run(*words) for words in commands}
    file.unlink()
    without = {words: repo.run(*words) for words in commands}
    assert [words for words in commands if without[words] == before[words]] == []
    silent = []
    for damage, name in damages(file, text, random.Random(f"{SEED} {kind}")):
        for words in commands:
            result = repo.run(*words)
            is_same = outcome(result, name) == outcome(before[words], file.name)
            is_named = any(
                complaints(result, n) - complaints(before[words], n) for n in (name, file.name)
            )
            if not (is_same or is_named):
                silent.append(f"{' '.join(words)}: {damage}")
    assert silent == [], "\n".join(silent)


@pytest.mark.parametrize(
    ("kind", "skill"),
    [
        ("manifest", "pdf-forms"),
        ("gemini", "deploy"),
        ("agent-plugins", "lease"),
        ("marketplace", "tea"),
    ],
)
def test_no_damage_at_the_base_or_now_passes_an_unbumped_change(repo, kind, skill):
    def passes():
        rows = repo.data("versions", "--base", "HEAD").json["versions"]["changed"]
        return next(row["passed"] for row in rows if row["skill"] == skill)

    path, content, _ = FILES[kind]
    text = as_text(path, content)
    passed = []
    for damage, data in damaged_texts(path, text, random.Random(f"{SEED} {kind}")):
        if " as " in damage or "$schema" in damage:  # the file is sound, and gives no version
            continue
        for base, now in ((data, text), (text, data)):
            repo.write(path, base)
            repo.git("commit", "-q", "--allow-empty", "-m", "Base", "--", path)
            repo.write(path, now)
            if passes():
                passed.append(f"{damage}, {'now' if now is data else 'at the base'}")
    assert passed == []
