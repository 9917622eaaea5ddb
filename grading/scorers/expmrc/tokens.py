"""ExpMRC's tokens for mixed Chinese and English, and its F1 over them."""

import re
import string
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from grading.scorers.lexical import overlap_f1

SEPARATORS = "-:_*^/\\~`+=，。：？！“”；’《》·、「」（）－～『』"
ALONE = re.compile(f"([\u4e00-\u9fa5{re.escape(SEPARATORS)}])")
DROPPED = frozenset((*string.punctuation, *SEPARATORS, "…", "a", "an", "the"))
# One of NLTK's patterns is quadratic in a run of spaces, whose length changes no token.
MANY_SPACES = re.compile(" {9,}")
CACHED_REFERENCES = 50_000
_PIECE_END = re.compile(f"[.?!](?!\\w)|{ALONE.pattern}(?!{ALONE.pattern})")


def pieces(text: str) -> int:
    """About how many calls of NLTK the text would cost: one for each sentence, or run between separators."""
    return _PIECE_END.subn("", text)[1]


class Tokenizer:
    """`model` is the folder of the Punkt model. With None, Punkt splits sentences by its general rules alone."""

    def __init__(self, model: Path | None) -> None:
        from nltk.data import FileSystemPathPointer
        from nltk.tokenize import NLTKWordTokenizer
        from nltk.tokenize.punkt import PunktSentenceTokenizer, load_punkt_params

        self._sentences = PunktSentenceTokenizer(model and load_punkt_params(FileSystemPathPointer(str(model))))
        self._words = NLTKWordTokenizer()
        self._reference = lru_cache(maxsize=CACHED_REFERENCES)(lambda text: Counter(self.tokens(text)))

    def tokens(self, text: str) -> list[str]:
        found: list[str] = []
        # Splitting on a group puts the runs at even places, and what stands alone at odd ones.
        for place, part in enumerate(ALONE.split(MANY_SPACES.sub(" " * 8, text.strip()))):
            if place % 2:
                found.append(part)
            elif part:
                for sentence in self._sentences.tokenize(part):
                    found += self._words.tokenize(sentence)
        return [token.lower() for token in found if token not in DROPPED]

    def f1(self, prediction: str, references: Iterable[str]) -> float:
        predicted = Counter(self.tokens(prediction))
        expected = map(self._reference, references)
        return max((overlap_f1(predicted, each) if predicted or each else 1.0 for each in expected), default=0.0)


@cache
def load_tokenizer(model: Path | None) -> Tokenizer:
    return Tokenizer(model)
