"""Routing accuracy on labelled prompts, beside plain scikit-learn TF-IDF.

    python tests/benchmarks/routing_accuracy.py CATALOG...

A CATALOG is a JSON file with `skills`, a list of `name` and `description`, and `cases` as in a
trigger fixture. The skills are written out and read back, so the whole product is measured.
Or it is a repository, whose eval files give the prompts, less those that name their skill.
A tie for first place counts as a miss.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from nltk.stem.snowball import EnglishStemmer
from sklearn.feature_extraction.text import TfidfVectorizer

import skill_evals
from skill_evals.api import select
from skill_evals.routing.run import cases_of


def route(catalog):
    """Our verdict on each case."""
    with tempfile.TemporaryDirectory() as scratch:
        for skill in catalog["skills"]:
            folder = Path(scratch, "skills", skill["name"])
            folder.mkdir(parents=True)
            name, text = (json.dumps(skill[k], ensure_ascii=False) for k in ("name", "description"))
            frontmatter = f"---\nname: {name}\ndescription: {text}\n---\n"
            (folder / "SKILL.md").write_text(frontmatter, encoding="utf-8")
        fixture = Path(scratch, "cases.json")
        fixture.write_text(json.dumps({"cases": catalog["cases"]}), encoding="utf-8")
        return skill_evals.check_routing(scratch, cases=[fixture], base=False).routing.cases


def from_repository(path):
    """A repository's skills, and the prompts that its eval files label as for one of them."""
    selection = select([path], (), None)
    skills = {skill.name: skill.description for skill in selection.skills}
    labels = {}
    for bound in cases_of(selection):
        names = [skill.name for target in bound.trigger for skill in target.skills]
        prompt = bound.case.prompt
        if names and not any(name in prompt.casefold() for name in names):
            labels.setdefault(prompt, set()).update(names)
    return {
        "skills": [{"name": name, "description": text} for name, text in skills.items()],
        "cases": [
            {"id": str(number), "prompt": prompt, "expected": {"trigger": sorted(names)}}
            for number, (prompt, names) in enumerate(labels.items())
        ],
    }


def plain_accuracy(catalog):
    """TfidfVectorizer with its English stop list, over Snowball stems."""
    tokens, stem = TfidfVectorizer(stop_words="english").build_analyzer(), EnglishStemmer().stem
    vectorizer = TfidfVectorizer(analyzer=lambda text: [stem(token) for token in tokens(text)])
    skills = catalog["skills"]
    vectors = vectorizer.fit_transform(f"{s['name']} {s['description']}" for s in skills)
    cases = [case for case in catalog["cases"] if case["expected"].get("trigger")]
    scores = (vectorizer.transform(case["prompt"] for case in cases) @ vectors.T).toarray()
    return fmean(
        skills[row.argmax()]["name"] in case["expected"]["trigger"] and sum(row == row.max()) == 1
        for case, row in zip(cases, scores, strict=True)
    )


def measure(path):
    """The counts for one catalog."""
    catalog = from_repository(path) if path.is_dir() else json.loads(path.read_bytes())
    verdicts = list(zip(catalog["cases"], route(catalog), strict=True))
    positives = [
        (result.winner in case["expected"]["trigger"] and result.margin > 0, result)
        for case, result in verdicts
        if case["expected"].get("trigger")
    ]
    negatives = [(case, r) for case, r in verdicts if not case["expected"].get("trigger")]
    return {
        "catalog": path.stem,
        "skills": len(catalog["skills"]),
        "positives": len(positives),
        "plain": plain_accuracy(catalog),
        "right": sum(right for right, _ in positives),
        "passed": sum(right and result.assertions[0].passed for right, result in positives),
        "confident": sum(result.confident for _, result in positives),
        "confident_right": sum(right and result.confident for right, result in positives),
        "negatives": len(negatives),
        "negatives_clear": sum(
            not (result.confident and result.winner in case["expected"]["avoid"])
            for case, result in negatives
        ),
    }


def summarize(rows):
    """The headline figures: accuracy is a mean over catalogs, and the rest is pooled."""

    def pooled(part, whole):
        return sum(row[part] for row in rows) / max(sum(row[whole] for row in rows), 1)

    plain_right = sum(row["plain"] * row["positives"] for row in rows)
    return {
        "plain": fmean(row["plain"] for row in rows),
        "plain_pooled": plain_right / sum(row["positives"] for row in rows),
        "top1": fmean(row["right"] / row["positives"] for row in rows),
        "top1_above_floor": fmean(row["passed"] / row["positives"] for row in rows),
        "top1_pooled": pooled("right", "positives"),
        "coverage": pooled("confident", "positives"),
        "precision": pooled("confident_right", "confident"),
        "negatives_clear": pooled("negatives_clear", "negatives"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("catalogs", nargs="+", type=Path, metavar="CATALOG")
    rows = [measure(path) for path in parser.parse_args().catalogs]
    print(
        "| Catalog | Skills | Prompts | Plain TF-IDF | skill-evals | Confident | Of those, right |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for row in [*rows, None]:
        total = summarize([row] if row else rows)
        name = f"{row['catalog']} | {row['skills']} | {row['positives']}" if row else "**All** | |"
        shares = (f"{total[key]:.1%}" for key in ("plain", "top1", "coverage", "precision"))
        print(f"| {name} | {' | '.join(shares)} |")
    print(f"\nRight and at least 0.05, mean over catalogs: {total['top1_above_floor']:.1%}")
    print(f"Right, over all prompts: {total['top1_pooled']:.1%}")
    print(f"The same for plain TF-IDF: {total['plain_pooled']:.1%}")
    print(f"Negatives that the avoided skill does not clearly win: {total['negatives_clear']:.1%}")


if __name__ == "__main__":
    main()
