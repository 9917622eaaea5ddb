"""The verdict rule, asking the model as little as it can."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from grading.judge.bem.encoding import Encoded, Encoder, Pair, batches
from grading.judge.cases import Case, VerdictStore

THRESHOLD = 0.5
# With more, the allocator hands a layer's arrays back to the system each time, and page faults slow the pass.
TOKENS_PER_BATCH = 768
_WORD = re.compile(r"\w+")


class Classifier(Protocol):
    def accepts(self, batch: Sequence[Encoded]) -> list[bool]:
        """Whether P(equivalent) is above the threshold, for pairs in order of length."""


class Judge:
    """`signature` names all that can change a verdict, and is the same on every machine."""

    def __init__(self, signature: str, encoder: Encoder, classifier: Classifier) -> None:
        self.signature = signature
        self.encoder = encoder
        self.classifier = classifier

    def verdicts(
        self,
        cases: Sequence[Case],
        store: VerdictStore | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> list[bool]:
        """Whether each candidate is accepted for any of its references.

        Each batch's verdicts are put in `store` before `progress` hears how many cases are settled, of how many. So an
        exception from `progress` stops the judging, and the next call goes on from there.
        """
        pairs = [_likeliest_first(case) for case in cases]
        keys = {pair: self._key(pair) for row in pairs for pair in row}
        stored = store.get(list(keys.values())) if store is not None and keys else {}
        known = {pair: stored[key] for pair, key in keys.items() if key in stored}

        def next_pair(case: int) -> Pair | None:
            if any(known.get(pair) for pair in pairs[case]):
                return None
            return next((pair for pair in pairs[case] if pair not in known), None)

        unsettled = {case for case in range(len(cases)) if next_pair(case)}
        report = progress or (lambda done, total: None)
        report(len(cases) - len(unsettled), len(cases))
        while unsettled:
            waiting = defaultdict(list)
            for case in sorted(unsettled):
                if pair := next_pair(case):
                    waiting[pair].append(case)
            unsettled = {case for some in waiting.values() for case in some}
            for found in self._judge(list(waiting)):
                known |= found
                if store is not None:
                    store.put({keys[pair]: verdict for pair, verdict in found.items()})
                unsettled -= {case for pair in found for case in waiting[pair] if not next_pair(case)}
                report(len(cases) - len(unsettled), len(cases))
        return [any(known.get(pair) for pair in row) for row in pairs]

    def _judge(self, pairs: Sequence[Pair]) -> Iterator[dict[Pair, bool]]:
        encoded = dict(zip(pairs, self.encoder.encode(pairs), strict=True))
        if empty := [pair for pair, tokens in encoded.items() if tokens is None]:
            yield dict.fromkeys(empty, False)
        work = [(pair, tokens) for pair, tokens in encoded.items() if tokens is not None]
        for batch in batches([len(tokens) for _, tokens in work], TOKENS_PER_BATCH):
            verdicts = self.classifier.accepts([work[index][1] for index in batch])
            yield {work[index][0]: verdict for index, verdict in zip(batch, verdicts, strict=True)}

    def _key(self, pair: Pair) -> str:
        return hashlib.blake2b(json.dumps([self.signature, *pair]).encode(), digest_size=16).hexdigest()


def _likeliest_first(case: Case) -> list[Pair]:
    """The order saves work and cannot change a verdict."""
    if not case.candidate.strip():
        return []
    references = list(dict.fromkeys(case.references))
    if len(references) > 1:
        said = set(_WORD.findall(case.candidate.lower()))

        def overlap(reference: str) -> float:
            words = set(_WORD.findall(reference.lower()))
            return len(words & said) / (len(words | said) or 1)

        references.sort(key=overlap, reverse=True)
    return [Pair(case.question, reference, case.candidate) for reference in references]
