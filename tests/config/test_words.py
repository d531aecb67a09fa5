import random
import re

from skill_evals.config.words import WordFinder
from skill_evals.documents.source import Source


def test_a_word_is_found_where_a_search_line_by_line_finds_it():
    chance = random.Random(0)
    found = 0
    for _ in range(500):
        text = "".join(chance.choices('aab-/* "#\n', k=30))
        finder = WordFinder(Source(text))
        for start in chance.sample(range(30), 6):
            word = text[start : start + chance.randint(1, 5)].partition("\n")[0]
            match = re.search(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(word)})(?![\w-])", text)
            assert finder.find(word).start == (match.start(1) if match else 0), (text, word)
            found += bool(match)

    assert found > 500
