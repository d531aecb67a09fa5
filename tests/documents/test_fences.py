import random

from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import DiskTree
from skill_evals.documents.source import Source

STARTS = ["", "", "", "", " ", "   ", "    ", "\t", "- ", "1. ", "> ", "-     ", "text "]
ENDS = [
    "```",
    "```",
    "````",
    "~~~",
    "```py",
    "``` a`b",
    "``` ",
    "<!--",
    "-->",
    "word",
    "word",
    "word",
    "",
    "# word",
]


def test_the_quick_answer_is_always_the_parsers():
    rng = random.Random(12)
    spared = 0
    for _ in range(3000):
        lines = [rng.choice(STARTS) + rng.choice(ENDS) for _ in range(rng.randint(1, 8))]
        source = Source(rng.choice(["\n", "\r\n"]).join(["---", "a: b", "---", *lines]))
        skill = Skill(DiskTree(), "/x", {}).with_source(source)
        offsets = [at for at in range(len(source.text)) if source.text.startswith("word", at)]
        quick = [skill.example_at(at) for at in offsets]
        spared += bool(offsets) and "outline" not in vars(skill)
        parsed = [skill.outline.example_at(source.span(at).line) for at in offsets]
        assert [e and (e.first, e.language) for e in quick] == [
            e and (e.first, e.language) for e in parsed
        ], source.text
    assert spared > 300
