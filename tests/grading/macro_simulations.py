"""How often a macro average's interval holds the truth, and its paired test errs, on test sets drawn from real ones.

The real set is the population. The systems are rules, so that their scores on translations are alike for real reasons.
"""

import re
from itertools import pairwise

import numpy as np

from grading.scorers import get_scorer
from grading.scorers.exams.translations import link_translations
from grading.statistics import ALPHA, codes, rows_by_name
from grading.statistics.macro import MacroAverage
from tests.needs import REFERENCE_DATA

RUNS = 4000


def exams():
    """The systems choose the longest choice, and the shortest."""
    scorer, folder = get_scorer("exams"), REFERENCE_DATA / "exams"
    dataset = scorer.read_dataset(folder / "multilingual/test.jsonl.tar.gz").dataset
    dataset = link_translations(dataset, folder / "parallel_questions.jsonl")

    def scores(choose):
        asked = {item.id: item.question for item in dataset.items}
        given = {
            key: each["labels"][each["choices"].index(choose(each["choices"], key=len))] for key, each in asked.items()
        }
        return scorer.score(dataset, given)["accuracy"]

    clusters, languages = zip(*((item.cluster, item.slices["language"]) for item in dataset.items), strict=True)
    return scorer.metrics(dataset)[0], scores(max), scores(min), codes(clusters), codes(languages)


def xquad():
    """The systems quote the clause that shares the most, and the fewest, letter pairs with the question."""
    parts = []
    for language in ("ar", "de", "en", "zh"):
        scorer = get_scorer("squad", {"language": language})
        dataset = scorer.read_dataset(REFERENCE_DATA / f"squad/xquad.{language}.json.gz").dataset
        systems = [{item.id: _clause(item, choose) for item in dataset.items} for choose in (max, min)]
        paragraphs = codes([item.cluster for item in dataset.items])
        parts.append([*(scorer.score(dataset, each)["f1"] for each in systems), paragraphs, [language] * len(dataset)])
    first, second, clusters, languages = map(np.concatenate, zip(*parts, strict=True))
    return scorer.metrics(dataset)[0], first, second, clusters, codes(languages)


def _clause(item, choose):
    asked = set(pairwise(item.question["question"]))
    return choose(re.split("[.,،。，]", item.context["passage"]), key=lambda clause: len(asked & set(pairwise(clause))))


def simulate(metric, first, second, clusters, slices, share):
    """Percentages: intervals that hold the truth, the same of a difference, those that would if slices were taken to
    be independent, and tests that tell two systems apart once each cluster's scores are dealt to them by a coin."""
    rng, groups, found = np.random.default_rng(1), list(rows_by_name(clusters.tolist()).values()), []
    truth, other = map(MacroAverage.of(metric, slices).value, (first, second))
    while len(found) < RUNS:
        drawn = [groups[each] for each in rng.integers(len(groups), size=round(share * len(groups)))]
        rows, within = np.concatenate(drawn), np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
        if len(np.unique(slices[rows])) < slices.max() + 1:
            continue
        macro, a, b = MacroAverage.of(metric, slices[rows]), first[rows], second[rows]
        total, gap = macro.total(a, within), macro.compare(a, b, within)
        apart = metric.mean_of([vars(metric.total(a[each], within[each])) for each in macro.strata])
        swapped = (rng.random(len(drawn)) < 0.5)[within]
        equal = macro.compare(np.where(swapped, b, a), np.where(swapped, a, b), within)
        held = (total.low <= truth <= total.high, gap.low <= truth - other <= gap.high)
        found.append((*held, apart["low"] <= truth <= apart["high"], equal.p < ALPHA))
    return 100 * np.mean(found, axis=0)


def main():
    print(f"| {RUNS:,} runs | Coverage | Of a difference | With languages taken as independent | False positives |")
    for name, population in {"EXAMS": exams(), "XQuAD": xquad()}.items():
        for share in (1, 0.1):
            figures = " | ".join(f"{each:.1f}" for each in simulate(*population, share))
            print(f"| {name}, about {share * len(population[1]):,.0f} questions | {figures} |", flush=True)


if __name__ == "__main__":
    main()
