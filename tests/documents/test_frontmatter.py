import random

import pytest
import yaml

from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.source import Source, decode
from skill_evals.documents.yaml.data import YamlData


def read(block, closing="---\n"):
    return read_frontmatter(Source(f"---\n{block}\n{closing}body\n"))


@pytest.mark.parametrize(
    ("block", "line", "column", "says"),
    [
        ("name: a\ndescription: Use when: x", 3, 22, "colon in the unquoted `description`"),
        ("description: one\n  two: three", 3, 6, "colon in the unquoted `description`"),
        ("metadata:\n\tversion: 1", 3, 1, "a tab indents"),
        ("description: `git` helper", 2, 14, "which is YAML syntax"),
        ("description: @team only", 2, 14, "starts with `@`"),
        ("description: **Bold** words", 2, 14, "starts with `*`"),
        ("description: [draft] words", 2, 14, "starts with `[`"),
        ('description: "open\nname: a', 2, 14, "is never closed"),
        ('description: "Quoted" and more', 2, 23, "text follows the closing quote"),
        ("description: 'It's mine'", 2, 18, "text follows the closing quote"),
        ('description: "C:\\dir"', 2, 17, "backslash"),
        ("name: a\ndescription: one\ntwo\nversion: 1", 4, 1, "no key"),
        ("name:a\ndescription: b", 2, 5, "no space follows"),
        ("name: a\x00", 2, 8, "U+0000"),
        ("name: !!python/object:os.system a", 2, 7, "YAML tag"),
        ("name: &a [*a]", 2, 11, "alias"),
        ("name: {{ title }}", 2, 8, "as a key"),
        ("- a\n- b", 2, 1, "is a list"),
        ("name: a\n--- b", 3, 1, "second YAML document"),
    ],
)
def test_errors_give_the_files_line_and_the_cause(block, line, column, says):
    error = read(block).error
    assert says in error.message
    assert (error.at.line, error.at.column) == (line, column)
    assert error.fix.endswith(".")


def test_a_delimiter_is_a_whole_line():
    assert read("a: x --- y\nb: |\n  ---\n  z").fields.string("b") == "---\nz"
    assert "never closed" in read("a: b", closing="----junk\n").error.message
    assert read_frontmatter(Source("--- \na: b\n---\t")).fields.string("a") == "b"


def test_keys_and_dates_are_text_and_numbers_keep_their_spelling():
    fields = read("on: no\n1: 2026-02-30\nv: 1.10\nq: '1.10'\nt: !!str 12").fields
    assert [fields.string(key) for key in ("on", "1", "q", "t")] == [
        "no",
        "2026-02-30",
        "1.10",
        "12",
    ]
    assert fields.get("v").kind == "number"
    assert fields.get("v").value == "1.10"


def test_a_broken_block_still_yields_its_other_fields():
    broken = read("name: a\ndescription: Use when: x\nmetadata:\n  version: 2.0.0")
    assert broken.error
    assert broken.fields.string("metadata", "version") == "2.0.0"
    assert broken.fields.string("description") == "Use when: x"


def test_merges_and_repeats():
    block = read("base: &b {x: one, y: two}\nm:\n  <<: *b\n  y: three\n  z: 1\n  z: 2")
    assert (block.fields.string("m", "x"), block.fields.string("m", "y")) == ("one", "three")
    assert [(a.span.line, b.span.line) for a, b in block.repeats] == [(6, 7)]


def chain(step):
    return "\n".join(
        ["k0: &k0 {a: b}", *(f"k{n}: &k{n} {step(f'*k{n - 1}')}" for n in range(1, 200))]
    )


@pytest.mark.parametrize(
    "block",
    [
        chain(lambda alias: f"[{', '.join([alias] * 9)}]"),
        chain(lambda alias: f"{{<<: [{alias}, {alias}]}}"),
        chain(lambda alias: f"[{alias}]"),
        "a: " + "[" * 600 + "]" * 600,
        "a: " + "[" * 100_000,
        "a: &a " + "x" * 500_000 + "\nb: [" + "*a, " * 100 + "]",
        "a: [" + "1," * 500_000 + "]",
    ],
    ids=["aliases", "merges", "deep aliases", "deep", "very deep", "long alias", "wide"],
)
def test_limits(block):
    assert read(block).error.cause == "limit"


def test_positions_hold_for_any_script_and_line_end():
    rng = random.Random(2)
    alphabet = "ab é中😀\u2028'#:"
    for _ in range(300):
        values = ["x" + "".join(rng.choices(alphabet, k=rng.randint(0, 9))) for _ in range(4)]
        raws = ['"' + value + '"' for value in values]
        lines = ["---", *(f"k{n}:{' ' * (n + 1)}{raw}" for n, raw in enumerate(raws)), "---"]
        text = rng.choice(["\n", "\r\n", "\r"]).join(lines)
        fields = read_frontmatter(decode(text.encode(rng.choice(["utf-8", "utf-8-sig"])))).fields
        for n, raw in enumerate(raws):
            node = fields.get(f"k{n}")
            assert (node.raw, node.span.line, node.span.column) == (raw, n + 2, n + 5)


def test_reads_what_pyyaml_writes():
    rng = random.Random(3)

    def value(depth):
        kind = rng.randrange(4 if depth < 3 else 2)
        if kind == 0:
            return "s" + "".join(rng.choices("ab :#-'\"\né中[", k=rng.randint(0, 12)))
        if kind == 1:
            return rng.choice([True, None, 7, 1.5])
        items = [value(depth + 1) for _ in range(rng.randint(0, 3))]
        return items if kind == 2 else {f"k{n}": item for n, item in enumerate(items)}

    for _ in range(300):
        data = {"top": value(0)}
        text = yaml.safe_dump(data, default_flow_style=rng.random() < 0.5, allow_unicode=True)
        assert YamlData(Source(text)).data == data


def test_no_text_raises_and_every_error_is_inside_the_file():
    rng = random.Random(4)
    pieces = [
        "---",
        "\n",
        "\n",
        "\r",
        " ",
        "\t",
        "name",
        ": ",
        *":#'\"[]{}&*!|>-?%@\\,a",
        "<<",
        "\ufeff",
    ]
    errors = 0
    for _ in range(4000):
        source = Source("---\n" + "".join(rng.choices(pieces, k=rng.randint(0, 14))) + "\n---\n")
        if error := read_frontmatter(source).error:
            errors += 1
            assert error.at.column <= len(source.line(error.at.line)) + 1
    assert errors > 1000
