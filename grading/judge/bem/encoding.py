"""BEM's input: `[CLS] candidate [SEP]`, `reference [SEP]` and `question [SEP]`, as segments 0, 1 and 1 or 2."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

ENCODING_VERSION = 1
"""The question shares the reference's segment. Signatures name the version, so a change needs a new one."""
THREE_SEGMENTS = 2
"""The version in which the question has a segment of its own, as in the original BEM."""

# Shows how a tokenizer treats case, accents, scripts, digits and punctuation, in a way that outlasts its file format.
_PROBE = "Röntgen's X-rays, 8 NOV. 1895: 北京 Москва ﬁne\u00a0(½)!"
_TEXTS_AT_ONCE = 256


class Pair(NamedTuple):
    question: str
    reference: str
    candidate: str


_ORDINARY_PAIRS = (
    Pair("who wrote the origin of species", "Charles Darwin", "It was Darwin, in 1859."),
    Pair("When did the Berlin Wall fall?", "9 November 1989", "1961"),
    Pair("what is the capital of australia", "Canberra", "canberra"),
    Pair("how many players are on a volleyball team", "six", "A team has 6 players (and up to six substitutes)."),
    Pair("which gas do plants take in", "carbon dioxide", "oxygen or nitrogen"),
)


@dataclass(frozen=True, slots=True)
class Encoded:
    """Segment 1 starts at `ids[split]`, and segment 2 is the last `third` tokens."""

    ids: tuple[int, ...]
    split: int
    third: int = 0

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def segments(self) -> tuple[int, ...]:
        return (0,) * self.split + (1,) * (len(self.ids) - self.split - self.third) + (2,) * self.third


class Encoder:
    def __init__(self, tokenizer: Any, max_length: int, version: int = ENCODING_VERSION) -> None:
        """`tokenizer` is a transformers tokenizer, and is left as it is."""
        backend = tokenizer.backend_tokenizer
        self._tokenizer = type(backend).from_str(backend.to_str())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # Despite its name, this is what makes a literal "[SEP]" ordinary text.
        self._tokenizer.encode_special_tokens = True
        self._cls, self._sep = tokenizer.cls_token_id, tokenizer.sep_token_id
        self.max_length = max_length
        self.version = version

    def fingerprint(self) -> str:
        vocabulary = sorted(self._tokenizer.get_vocab().items())
        normaliser = self._tokenizer.normalizer
        probed = [normaliser and normaliser.normalize_str(_PROBE), self._tokens([_PROBE])[_PROBE]]
        described = [vocabulary, self._cls, self._sep, self.max_length, probed]
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()

    def encode(self, pairs: Sequence[Pair]) -> list[Encoded | None]:
        """Only the candidate is ever cut. None stands for a pair that is left without a token of it."""
        tokens = self._tokens(text for pair in pairs for text in pair)
        encoded: list[Encoded | None] = []
        for pair in pairs:
            second = (*tokens[pair.reference], self._sep, *tokens[pair.question], self._sep)
            candidate = tokens[pair.candidate][: max(0, self.max_length - len(second) - 2)]
            first = (self._cls, *candidate, self._sep)
            third = len(tokens[pair.question]) + 1 if self.version == THREE_SEGMENTS else 0
            encoded.append(Encoded(first + second, len(first), third) if candidate else None)
        return encoded

    def sample(self) -> list[Encoded]:
        """A few ordinary pairs, in order of length."""
        return sorted(filter(None, self.encode(_ORDINARY_PAIRS)), key=len)

    def _tokens(self, texts: Iterable[str]) -> dict[str, list[int]]:
        distinct = list(dict.fromkeys(texts))
        tokens: dict[str, list[int]] = {}
        for start in range(0, len(distinct), _TEXTS_AT_ONCE):
            some = distinct[start : start + _TEXTS_AT_ONCE]
            # JSON can hold half of a surrogate pair, which the tokenizer refuses.
            whole = [text.encode(errors="ignore").decode() for text in some]
            encodings = self._tokenizer.encode_batch_fast(whole, add_special_tokens=False)
            tokens |= {text: found.ids[: self.max_length] for text, found in zip(some, encodings, strict=True)}
        return tokens


def batches(lengths: Sequence[int], token_budget: int) -> Iterator[list[int]]:
    """Indices, shortest first, in groups that stay within the budget when padded to their longest."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > token_budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
