"""How a dataset writes its keys: as labels, as the choices' texts, or as positions. The whole file must agree."""

from collections.abc import Sequence

from grading.reading.records import as_number
from grading.scorers.choices import find_label

AS_LABELS = "labels"


def meanings(given: str, labels: Sequence[str], texts: Sequence[str]) -> dict[str, str]:
    """The label that a key stands for, by each way of writing keys that it fits."""
    same = [label for label, text in zip(labels, texts, strict=True) if text.strip() == given]
    found = {AS_LABELS: find_label(given, labels), "the choices' texts": same[0] if same else None}
    number = as_number(given)
    for first in (0, 1):
        if number is not None and number - first in range(len(labels)):
            found[f"positions from {first}"] = labels[int(number) - first]
    return {way: label for way, label in found.items() if label}


class Keys:
    """Reads keys in one `way`, and notes which ways fit all that it has seen."""

    def __init__(self, way: str = AS_LABELS) -> None:
        self.way = way
        self._seen: list[tuple[str, Sequence[str], Sequence[str]]] = []
        self._misfits = 0

    def label(self, given: str, labels: Sequence[str], texts: Sequence[str]) -> str | None:
        self._seen.append((given, labels, texts))
        label = find_label(given, labels) if self.way == AS_LABELS else meanings(given, labels, texts).get(self.way)
        self._misfits += label is None
        return label

    def better_way(self) -> str | None:
        """If some keys did not fit: another way that fits all the readable keys. None if two such ways disagree."""
        if not self._misfits:
            return None
        fits = [found for seen in self._seen if (found := meanings(*seen))]
        if 2 * len(fits) <= len(self._seen):
            return None
        ways = sorted(set(fits[0]).intersection(*fits))
        alike = len({tuple(found[way] for found in fits) for way in ways}) == 1
        return ways[0] if alike and self.way not in ways else None
