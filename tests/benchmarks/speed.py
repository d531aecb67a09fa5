"""Speed and memory beside two other linters, as ratios within one run.

    python tests/benchmarks/speed.py CATALOG

CATALOG is a folder of skills, which is copied and not changed. The rivals are installed from the
package index into a scratch environment. The commands of a row run in turn, and each one's best
wall time counts. Memory is that of the largest process. It needs Linux or macOS.
"""

import argparse
import compileall
import json
import os
import platform
import queue
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RIVALS = ("agnix==0.59.3", "skillcheck==1.5.0")
OURS = (sys.executable, "-m", "skill_evals")
LARGE = 10_000

sys.path.insert(0, str(ROOT))

from skill_evals.api import select  # noqa: E402


class Bench:
    def __init__(self, scratch, runs):
        self.scratch = scratch
        self.runs = runs
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch),
            "PYTHONPATH": str(ROOT),
            "DO_NOT_TRACK": "1",
            "LANG": "C.UTF-8",
        }

    def once(self, command, folder, **variables):
        """Seconds and MB. A command that could not do its work ends the benchmark."""
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        process = subprocess.Popen(
            command, cwd=folder, env=self.env | variables, stdout=quiet, stderr=quiet
        )
        megabytes = self.megabytes_at_end(process)
        if process.returncode not in (0, 1):
            sys.exit(f"exit status {process.returncode} from {command} in {folder}")
        return time.perf_counter() - start, megabytes

    def megabytes_at_end(self, process):
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

    def row(self, work, beside, ours, theirs, runs=None, edit=lambda: None):
        """`ours` and `theirs` are each a command and its folder. `edit` comes before each round."""
        rounds = []
        for _ in range(runs or self.runs):
            edit()
            rounds.append((self.once(*ours), self.once(*theirs)))
        ours, theirs = (min(side) for side in zip(*rounds, strict=True))
        print_row(work, beside, ours, theirs)
        return ours

    def watch(self, command, folder, edit):
        """The least seconds from an edit to the end of its report, and MB."""
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        process = subprocess.Popen((*command, "--watch"), cwd=folder, env=self.env, **pipes)
        reports = queue.SimpleQueue()

        def note_reports():
            for line in process.stderr:
                if line.startswith(b"Watching"):
                    reports.put(time.perf_counter())

        def last_report():
            """When the last report ended. A save in steps can bring more than one run."""
            ended = reports.get(timeout=600)
            with suppress(queue.Empty):
                while True:  # the wait varies, so that a save comes at any point between two polls
                    ended = reports.get(timeout=2 + random.random() / 10)
            return ended

        threading.Thread(target=note_reports, daemon=True).start()
        last_report()
        times = []
        for _ in range(self.runs):
            start = time.perf_counter()
            edit()
            times.append(last_report() - start)
        process.terminate()
        return min(times), self.megabytes_at_end(process)

    def commit(self, folder):
        identity = (
            "-c",
            "user.name=bench",
            "-c",
            "user.email=bench@example.invalid",
            "-c",
            "gc.auto=0",
        )
        time.sleep(1)  # git reads again every file that is as new as its index
        for words in (("init", "-b", "main"), ("add", "-A"), ("commit", "-m", "Base")):
            subprocess.run(
                ["git", *identity, *words],
                cwd=folder,
                env=self.env,
                check=True,
                capture_output=True,
            )


def print_row(work, beside, ours, theirs):
    (a, a_mb), (b, b_mb) = ours, theirs
    figures = f"**{a / b:.2f}** | {a:.2f} / {b:.2f} | {a_mb:.0f} / {b_mb:.0f}"
    print(f"| {work} | {beside} | {figures} |", flush=True)


def save(file, pattern, replacement):
    """As an editor does it: a new file takes the old one's place."""
    draft = Path(f"{file}.new")
    draft.write_bytes(re.sub(pattern, replacement, Path(file).read_bytes(), count=1))
    draft.replace(file)


def link_or_copy(source, target):
    """Bundled files are shared between the copies. SKILL.md is altered, so each has its own."""
    (shutil.copyfile if source.endswith("SKILL.md") else os.link)(source, target)


def copies(skills_dir, target, times):
    """Renamed copies of every skill, each with a few more words."""
    for n in range(times):
        for folder in sorted(p for p in skills_dir.iterdir() if p.is_dir() and not p.is_symlink()):
            copy = shutil.copytree(
                folder, target / f"{folder.name}-v{n}", copy_function=link_or_copy
            )
            for file in copy.rglob("SKILL.md"):
                text = re.sub(
                    rb"(?m)^(name: *[\"']?.*?)([\"']?\r?)$",
                    rb"\1-v%d\2" % n,
                    file.read_bytes(),
                    count=1,
                )
                text = re.sub(
                    rb"(?m)^(description: *[\"']?)(?=\w)", rb"\1Edition e%d. " % n, text, count=1
                )
                file.write_bytes(text + b"\nEdition %d.\n" % n)


def synthetic(descriptions, folder, size):
    """Skills with real descriptions, each cut and marked so that no two are the same."""
    rng = random.Random(0)
    for n in range(size):
        words = [w for w in descriptions[n % len(descriptions)].split() if rng.random() < 0.9]
        file = folder / f"skills/s{n}/SKILL.md"
        file.parent.mkdir(parents=True)
        description = json.dumps(" ".join([*words, f"For project p{n}."]), ensure_ascii=False)
        file.write_text(
            f"---\nname: s{n}\ndescription: {description}\nversion: 1.0.0\n---\n", "utf-8"
        )
    return folder


def lint_rows(bench, catalog, agnix, skillcheck):
    one, ten = bench.scratch / "one", bench.scratch / "ten"
    shutil.copytree(catalog, one / "skills", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    copies(one / "skills", ten / "skills", 10)
    skills = select([one], (), None).skills
    size, median = (
        len(skills),
        sorted(skills, key=lambda s: len(s.source.text))[len(skills) // 2].path,
    )
    for folder in (one, ten):
        bench.commit(folder)
    lint, script = (
        (*OURS, "lint", "--no-cache"),
        (sys.executable, ROOT / "scripts/validate_skill_contract.py"),
    )
    bench.row(
        "`lint`, one skill",
        "skillcheck",
        ((*lint, median), one),
        ((skillcheck, median), one),
        3 * bench.runs,
    )
    bench.row(f"`lint`, {size:,} skills", "agnix", (lint, one), ((agnix, "."), one))
    bench.row(f"`lint`, {size * 10:,} skills", "agnix", (lint, ten), ((agnix, "."), ten), 3)
    bench.row(
        f"Contract script, {size:,} skills",
        "skillcheck",
        ((*script, "--no-cache"), one),
        ((skillcheck, "skills"), one),
        3,
    )
    check_rows(bench, one, median, size, agnix)
    return [skill.description for skill in skills]


def check_rows(bench, folder, file, size, agnix):
    def edit_body():
        save(file, rb"\Z", b"\nOne more line.\n")

    def edit_description():
        save(file, rb"(?m)^(description: *[\"']?)", rb"\1Now%d " % random.randrange(10**6))

    check, rival = (*OURS, "check", "--base", "main"), ((agnix, "."), folder)
    work = f"`check`, {size:,} skills"
    cold = ((*check, "--no-cache"), folder)
    first = bench.row(f"{work}, first run", "agnix", cold, rival, 3, edit_body)
    bench.once(check, folder)
    warm = (check, folder)
    bench.row(f"{work}, warm, a body edited", "agnix", warm, rival, edit=edit_body)
    watched = bench.watch(check, folder, edit_description)
    print_row("`--watch`, from a saved description to its report", "that first run", watched, first)


def scale_rows(bench, descriptions):
    small, large = (
        synthetic(descriptions, bench.scratch / f"n{n}", n) for n in (LARGE // 10, LARGE)
    )
    rng, cases = random.Random(1), []
    for n in range(LARGE):
        words = descriptions[n % (LARGE // 10) % len(descriptions)].split() or ["help"]
        prompt = " ".join(rng.choices(words, k=12))
        cases.append(
            {"id": n, "prompt": prompt, "expected": {"trigger": [f"s{n % (LARGE // 10)}"]}}
        )
    fixture = bench.scratch / "cases.json"
    fixture.write_text(json.dumps({"cases": cases}))
    route, overlap = (
        (*OURS, "route", "--no-cache", "--cases", fixture),
        (*OURS, "overlap", "--no-cache"),
    )
    tenth = "a tenth of the skills"
    bench.row(
        f"`route`, {LARGE:,} prompts, {LARGE:,} skills", tenth, (route, large), (route, small), 1
    )
    bench.row(f"`overlap`, {LARGE:,} skills", tenth, (overlap, large), (overlap, small), 1)

    bench.commit(large)
    save(large / "skills/s1/SKILL.md", rb'description: "', b'description: "Now and then. ')
    bench.commit(small)
    check = (*OURS, "check", "--base", "main")
    save(small / "skills/s1/SKILL.md", rb'description: "', b'description: "Now and then. ')
    work = f"`check`, {LARGE:,} skills, a description edited"
    bench.row(work, tenth, (check, large), (check, small), 1)

    half, processes = synthetic(descriptions, bench.scratch / "half", LARGE // 2), []
    bench.commit(half)
    for folder in (half, small):
        for file in folder.glob("skills/*/SKILL.md"):
            file.write_bytes(file.read_bytes() + b"More.\n")
        trace = bench.scratch / f"trace-{folder.name}"
        bench.once((*OURS, "versions"), folder, GIT_TRACE=str(trace))
        processes.append(trace.read_text().count("built-in: git"))
    versions = (*OURS, "versions")
    bench.row(
        f"`versions`, {LARGE // 2:,} skills, all changed",
        "a fifth of the skills",
        (versions, half),
        (versions, small),
        1,
    )
    print(f"\n`versions` started {processes[0]} git processes, and {processes[1]} for a fifth.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("catalog", type=Path)
    parser.add_argument("--runs", type=int, default=9, help="of each quick command (default: 9)")
    parser.add_argument("--no-scale", action="store_true", help="leave out the rows of 10,000")
    args = parser.parse_args()
    skills_dir = args.catalog / "skills" if (args.catalog / "skills").is_dir() else args.catalog
    compileall.compile_dir(ROOT / "skill_evals", quiet=1)  # as pip does for the rivals
    with tempfile.TemporaryDirectory() as scratch:
        bench, programs = Bench(Path(scratch), args.runs), Path(scratch, "rivals/bin")
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", *RIVALS], check=True)
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
        print("| Work | Beside | Time ratio | Seconds | Peak MB |\n|---|---|--:|--:|--:|")
        descriptions = lint_rows(bench, skills_dir, programs / "agnix", programs / "skillcheck")
        if not args.no_scale:
            scale_rows(bench, descriptions)


if __name__ == "__main__":
    main()
