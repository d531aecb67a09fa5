"""The TF-IDF vectors of a catalog, and the cosine of prompts against them.

A vector joins three views of a text. Stems carry the meaning, stem pairs reward a shared phrase,
and letter n-grams bridge what the stemmer cannot: compounds, typos and other languages.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from skill_evals.routing.scorer.analyzer import View, positions, sources, terms, without_fillers
from skill_evals.routing.scorer.model import KEPT_ENTRIES, SkillEntry
from skill_evals.routing.scorer.words import words

WEIGHTS: Mapping[View, float] = {"stems": 0.5, "pairs": 0.2, "letters": 0.3}
TITLE_WEIGHT = 2
# Any two texts share a few letter n-grams. With no stem in common, this much is chance.
CHANCE = 0.02
# A request says what it wants first: its opening word gains this much, and each later one less.
OPENING_BOOST = 0.5
BOOST_DECAY = 0.7
FILLER_WEIGHT = 0.5
# IDF from a few dozen short texts is noisy, and counts on both sides of the product.
PROMPT_IDF_POWER = 0.75

Scores = NDArray[np.float64]
Text = tuple[tuple[str, ...], ...]  # the words of each sentence


def _sentences(entry: SkillEntry) -> Text:
    """The scored text."""
    sentences = (entry.title,) * TITLE_WEIGHT + entry.claims
    return tuple(map(words, sentences)) if entry.visible else ()


@lru_cache(maxsize=6 * KEPT_ENTRIES)  # a check puts an entry in up to six spaces
def _term_counts(view: View, text: Text) -> Counter[str]:
    return Counter(chain.from_iterable(terms(view, sentence) for sentence in text))


def _count_matrix(counts: Sequence[Counter[str]], columns: Mapping[str, int]) -> Any:
    """A row for each text. scikit-learn's vectorizer would count every text anew on each save."""
    values = np.fromiter(chain.from_iterable(text.values() for text in counts), float)
    indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(counts)), int)
    starts = [0, *accumulate(map(len, counts))]
    return sparse.csr_matrix((values, indices, starts), (len(counts), len(columns)))


class Space:
    """One view of a catalog: a unit vector for each text, and each term's column and IDF."""

    def __init__(self, view: View, texts: Sequence[Text], cap_idf: bool = False) -> None:
        self.view = view
        filled = [row for row, text in enumerate(texts) if any(text)]
        counts = [_term_counts(view, texts[row]) for row in filled]
        self.columns = {term: at for at, term in enumerate(sorted(set().union(*counts)))}
        self.idf: list[float] = []
        self.rows: Any = sparse.csr_matrix((len(texts), 1))
        if self.columns:
            tfidf = TfidfTransformer(sublinear_tf=True)
            vectors = tfidf.fit_transform(_count_matrix(counts, self.columns))
            if cap_idf:
                # What two texts share is never rarer than in two texts. Without this cap, the
                # words that they differ in would always outweigh those that they share.
                cap = math.log((1 + len(filled)) / 3) + 1
                vectors = normalize(vectors @ sparse.diags(np.minimum(cap / tfidf.idf_, 1)))
            spread = (np.ones(len(filled)), (filled, range(len(filled))))
            self.rows = sparse.csr_matrix(spread, shape=(len(texts), len(filled))) @ vectors
            self.idf = tfidf.idf_.tolist()
        self.transposed: Any = self.rows.T.tocsr()
        self._unseen_idf = math.log(1 + len(filled)) + 1

    def vector(self, found: Sequence[str]) -> dict[str, float]:
        """A prompt's unit vector. Each term counts once.

        A term that no skill has stays in, at the highest IDF. scikit-learn would drop it, and
        "pdf" among three unknown words would then score like "pdf" alone.
        """
        filler_weight = 1 if self.view == "pairs" else FILLER_WEIGHT
        boosts = dict.fromkeys(terms(self.view, found), filler_weight)
        for position, term in reversed(list(positions(self.view, without_fillers(found)))):
            if term in boosts:
                boosts[term] = 1 + OPENING_BOOST * BOOST_DECAY**position
        weights = {}
        for term, boost in boosts.items():
            idf = self.idf[self.columns[term]] if term in self.columns else self._unseen_idf
            weights[term] = boost * idf**PROMPT_IDF_POWER
        norm = math.hypot(*weights.values())
        return {term: weight / norm for term, weight in weights.items()}

    def cosines(self, vectors: Sequence[Mapping[str, float]]) -> Scores:
        """A row for each prompt, a column for each text."""
        values = []
        columns = []
        starts = [0]
        for vector in vectors:
            known = [term for term in vector if term in self.columns]
            values += [vector[term] for term in known]
            columns += [self.columns[term] for term in known]
            starts.append(len(values))
        shape = (len(vectors), self.rows.shape[1])
        product = sparse.csr_matrix((values, columns, starts), shape, float) @ self.transposed
        return np.asarray(product.toarray())

    def row(self, text: int) -> dict[int, float]:
        """A text's weights, by column."""
        start, end = self.rows.indptr[text : text + 2]
        columns = self.rows.indices[start:end].tolist()
        return dict(zip(columns, self.rows.data[start:end].tolist(), strict=True))


class Index:
    """A catalog's TF-IDF vectors in all three views, built once for any number of prompts."""

    def __init__(self, entries: Sequence[SkillEntry]) -> None:
        texts = [_sentences(entry) for entry in entries]
        self._spaces = [Space(view, texts) for view in WEIGHTS]
        self._row = lru_cache(maxsize=256)(Space.row)  # many prompts go to one entry

    def cosines(self, prompts: Sequence[str]) -> Scores:
        """A row for each prompt, a column for each entry."""
        vectors = [self._vectors(words(prompt)) for prompt in prompts]
        stems, pairs, letters = (
            space.cosines([vector[view] for vector in vectors])
            for view, space in enumerate(self._spaces)
        )
        letters[(stems == 0) & (letters < CHANCE)] = 0
        return stems + pairs + letters

    def shares(self, prompt: str, entry: int) -> dict[str, float]:
        """What each of the prompt's words adds to an entry's cosine, in the prompt's order."""
        found = words(prompt)
        shares = dict.fromkeys((word.casefold() for word in found), 0.0)
        for space, vector in zip(self._spaces, self._vectors(found), strict=True):
            row = self._row(space, entry)
            origins: dict[str, Counter[str]] = defaultdict(Counter)
            for term, word in sources(space.view, found):
                origins[term][word.casefold()] += 1
            for term, weight in vector.items():
                if product := weight * row.get(space.columns.get(term, -1), 0.0):
                    total = origins[term].total()
                    for word, times in origins[term].items():
                        shares[word] += product * times / total
        return shares

    def reliance(self, prompt: str, entry: int) -> float:
        """How much of an entry's match by stems comes from a single stem, from 0 to 1."""
        space = self._spaces[0]
        row = self._row(space, entry)
        vector = space.vector(words(prompt))
        products = [w * row.get(space.columns.get(term, -1), 0.0) for term, w in vector.items()]
        return max(products) / sum(products) if any(products) else 1.0

    def _vectors(self, found: Sequence[str]) -> list[dict[str, float]]:
        """The prompt in each view, scaled so that the three products add up to one cosine."""
        vectors = [space.vector(found) for space in self._spaces]
        present = sum(w for w, vector in zip(WEIGHTS.values(), vectors, strict=True) if vector)
        return [
            {term: value * weight / math.sqrt(present) for term, value in vector.items()}
            for weight, vector in zip(WEIGHTS.values(), vectors, strict=True)
        ]
