"""How many staged thefts draw a warning about the right pair, and how many harmless edits do.

    python tests/benchmarks/staged_thefts.py CATALOG...

A CATALOG is a folder of skills. Its descriptions are written out again, so that it is not touched.
A theft adds one skill's "use when" list to another's description, under one of several lead-ins.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from skill_evals.api import select
from skill_evals.check.run import CheckOptions, run

TRIGGERS = re.compile(
    r"(?:[Uu]se (?:this skill )?when(?:ever)?|be used when|当)\s*(.+?)(?:\.\s|。|$)"
)
LEAD_INS = ("Also use when", "Good for", "Handles:", "Covers", "Keywords -", "Reach for it on")
HARMLESS = (
    "Works offline, and keeps its output short.",
    "Supports macOS, Linux and Windows; reports errors clearly.",
    "Not for {triggers}.",
    "Often follows {victim}.",
)
PER_CATALOG = 32


def write(folder, name, description):
    path = folder / name / "SKILL.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(description, ensure_ascii=False)
    path.write_text(f"---\nname: {name}\ndescription: {text}\n---\n", encoding="utf-8")


def measure(catalog, rng):
    """The counts for one catalog."""
    skills = {s.name: " ".join(s.description.split()) for s in select([catalog], (), None).skills}
    lists = {name: found[1] for name, text in skills.items() if (found := TRIGGERS.search(text))}
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, description in skills.items():
            write(folder, name, description)
        earlier = select([folder], (), None).catalog
        options = CheckOptions(["routing"], use_base=False, earlier=earlier)
        run(select([folder], (), None), options)  # reads the earlier skills, before any edit

        def warnings(name, addition):
            write(folder, name, f"{skills[name].rstrip('.')}. {addition}")
            findings = run(select([folder], (), None, cache=False), options).findings
            write(folder, name, skills[name])
            return [finding.message for finding in findings if finding.severity == "warning"]

        for victim in rng.sample(sorted(lists), min(len(lists), PER_CATALOG)):
            thief = rng.choice(sorted(skills.keys() - {victim}))
            triggers = lists[victim].rstrip(".")
            found = warnings(thief, f"{rng.choice(LEAD_INS)} {triggers}.")
            right = [m for m in found if f"`{thief}`" in m and f"`{victim}`" in m]
            harmless = rng.choice(HARMLESS).format(triggers=triggers, victim=victim)
            counts["thefts"] += 1
            counts["warned about the pair"] += bool(right)
            counts["warned about another pair"] += len(found) > len(right)
            counts["harmless edits that warned"] += bool(warnings(thief, harmless))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("catalogs", nargs="+", type=Path, metavar="CATALOG")
    rng = random.Random(0)
    total = Counter()
    for catalog in parser.parse_args().catalogs:
        total.update(measure(catalog, rng))
    for label, number in total.items():
        print(f"{label}: {number}")


if __name__ == "__main__":
    main()
