import json
import random

import pytest

from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.source import DocumentError, Source


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("", 1, "empty"),
        ('{"a": [1,\n2,\n]}', 2, "no comma after the last"),
        ('{\n// note\n"a": 1}', 2, "no comments"),
        ("{'a': 1}", 1, "double quotes"),
        ('{"a": [1,\n', 2, "ends too soon"),
        ('{"b": {"a": 1,\n"a": 2}}', 2, "repeats line 1"),
        ("[" * 101 + "]" * 101, 1, "nested"),
        ("[" * 200_000, 1, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors(text, line, says):
    with pytest.raises(DocumentError) as caught:
        JsonDocument(Source(text))
    assert says in caught.value.message
    assert caught.value.at.line == line


def test_each_path_leads_to_its_own_text():
    rng = random.Random(5)

    def value(depth):
        if depth == 3 or rng.random() < 0.3:
            return rng.choice(['a"],', "é:{", 1, None, True])
        items = [value(depth + 1) for _ in range(rng.randint(1, 3))]
        return items if rng.random() < 0.5 else {f'k"{n}': item for n, item in enumerate(items)}

    for _ in range(300):
        data = value(0)
        text = " " + json.dumps(data, indent=rng.choice([None, 2, "\t"]), ensure_ascii=False)
        document = JsonDocument(Source(text))
        path = []
        while isinstance(data, (list, dict)):
            path.append(rng.choice(list(data) if isinstance(data, dict) else range(len(data))))
            data = data[path[-1]]
            span = document.span(path)
            assert json.loads(text[span.start : span.end]) == data
