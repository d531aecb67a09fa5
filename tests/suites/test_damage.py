"""Damage a runner's file in any way: the run names the file, or gives the result that it gave."""

import random

import pytest

from tests.check.test_damage import as_text, damaged_texts
from tests.suites.samples import RANKED, SUITES, write

SEED = 15
SAMPLES = {f"{name} {file}": (files, file) for name, files in SUITES.items() for file in files}
SAMPLES["ranked"] = ({"cases/deploy.json": RANKED}, "cases/deploy.json")


def routed(project):
    result = project.data("route")
    cases = [(c["prompt"], c["assertions"]) for c in result.json["routing"]["cases"]]
    return cases, " ".join(f"{f['path']} {f['message']}" for f in result.findings)


def listed(project):
    result = project.data("test", ".", "--list")
    cases = result.json["cases"] if result.out else []
    refused = [c["path"] for c in cases if any(p["blocks"] for p in c.get("unhonoured", ()))]
    assert "internal error" not in result.err
    return [(c["prompt"], c["expectations"]) for c in cases], result.err + " ".join(refused)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_suite_is_named_or_the_result_stands(catalog, sample):
    files, name = SAMPLES[sample]
    folder = "evals" if sample == "ranked" else "evals/deploy"
    write(catalog, folder, files)
    # A grader's page is named through the folder of its case.
    shown = f"{folder}/{name}".partition("graders/")[0]
    before = {read: read(catalog)[0] for read in (routed, listed)}
    text = as_text(name, files[name])
    silent = []
    for damage, data in damaged_texts(name, text, random.Random(f"{SEED} {sample}")):
        is_other_text = damage == "type of ground_truth" or data.endswith(b">>>>>>> main\n")
        if damage == "oversize" or (is_other_text and not name.endswith(".yaml")):
            continue  # the first is slow, and the same for every file
        catalog.write(f"{folder}/{name}", data)
        for read, sound in before.items():
            cases, said = read(catalog)
            if cases != sound and shown not in said:
                silent.append(f"{read.__name__}: {damage}")
    assert silent == [], "\n".join(silent)
