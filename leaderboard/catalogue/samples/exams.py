"""The sample of a close race: school questions in four languages, in two phases."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from random import Random
from string import ascii_uppercase

from grading.datasets import Dataset
from grading.scorers.exams import ExamsScorer
from leaderboard.catalogue.samples import simulation
from leaderboard.catalogue.samples.simulation import BASELINES
from leaderboard.catalogue.samples.sources import Block, as_dataset, json_document, json_lines, read_blocks
from leaderboard.catalogue.specs import BenchmarkSpec, SampleEntry, TrackSpec

LANGUAGES = {"de": "German", "it": "Italian", "bg": "Bulgarian", "ar": "Arabic"}

_EVALUATION_DAYS = 42
# By team and attempt: how many days ago it was entered, and the percent that it gets right in each of LANGUAGES.
_PRACTICE = {"X0": (58, (50, 50, 40, 30)), "Y0": (53, (40, 40, 50, 60)), "Z0": (47, (60, 50, 60, 50))}
_RACE = {
    "X1": (37, (56, 52, 38, 31)),
    "Y1": (32, (44, 46, 58, 62)),
    "Z1": (29, (50, 48, 48, 46)),
    "X2": (25, (75, 73, 52, 42)),
    "Y2": (19, (56, 58, 75, 79)),
    "Z2": (13, (81, 81, 81, 79)),
    "X3": (7, (98, 94, 77, 65)),
    "Y3": (2, (73, 79, 92, 98)),
}
_WHAT_TO_SEE = """\
Three sample teams took the lead in turn. See who is best
[in each language](/benchmarks/sample-exams/multilingual/slices/?by=language), and
[where the top two differ](/benchmarks/sample-exams/multilingual/compare/).
Then go on to [Sample 2](/benchmarks/sample-open-qa/test/).
"""


@dataclass(frozen=True)
class Question:
    cluster: str
    language: str
    subject: str
    stem: str
    choices: list[str]
    key: int

    @property
    def id(self) -> str:
        return f"{self.cluster}-{self.language}"


def sample_exams() -> BenchmarkSpec:
    test_blocks, dev_blocks = read_blocks("exams.txt")
    test, dev = _questions(test_blocks, "test"), _questions(dev_blocks, "dev")
    opening = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(_EVALUATION_DAYS)
    first = _entry("First choice", BASELINES, test, [0] * len(test))
    longest = _entry("Longest choice", BASELINES, test, [q.choices.index(max(q.choices, key=len)) for q in test])
    baselines = simulation.dated({41: longest, 40: first})
    race = {name: _simulated(test, name, *plan) for name, plan in _RACE.items()}
    to_try = _simulated(test, "W1", 0, (90, 88, 88, 86))

    evaluation = TrackSpec(
        slug="multilingual",
        title="Multilingual",
        description="",
        scorer=ExamsScorer.name,
        settings={},
        test=_dataset(test),
        dev=_dataset(dev),
        entries=(*baselines, *race.values()),
        file_to_try=to_try,
        phase="evaluation",
        # With no closing time, it still takes uploads when the demo is started again months later.
        rules={
            "phase": "evaluation",
            "phase_description": _WHAT_TO_SEE,
            "position": 1,
            "opens_at": opening,
            "show_slices": True,
        },
    )
    practice = replace(
        evaluation,
        test=_dataset(dev),
        dev=None,
        labels_public=True,
        entries=tuple(_simulated(dev, name, *plan) for name, plan in _PRACTICE.items()),
        file_to_try=None,
        phase="practice",
        rules={
            "phase": "practice",
            "phase_description": "Teams practised here on the dev set. The race is in the next phase, Evaluation.",
            "opens_at": opening - timedelta(21),
            "closes_at": opening,
        },
    )
    cohorts = {"none": (*baselines, race["Z1"], race["Z2"]), "it": (race["X2"], race["X3"]), "bg": (race["Y2"],)}
    cross_lingual = replace(
        evaluation,
        slug="cross-lingual",
        title="Cross-lingual",
        description="Declare the language that you trained on, or `none`. Its questions are left out of your score.",
        settings={"cross_lingual": True},
        entries=tuple(replace(each, cohort=cohort) for cohort, entries in cohorts.items() for each in entries),
        file_to_try=replace(to_try, cohort="none"),
        phase="",
        rules={"show_slices": True},
    )
    return BenchmarkSpec(
        slug="sample-exams",
        title="Sample 1: a close race",
        summary="Start here. Three simulated teams take school exams in four languages. Is the leader really ahead?",
        description=(
            "Pick the right choice for each school question. Every question comes in Arabic, Bulgarian, German and "
            f"Italian, and is scored by accuracy, as EXAMS is.\n{simulation.NOTICE}"
        ),
        rules=simulation.RULES,
        citation="",
        links=(),
        is_sample=True,
        tracks=(practice, evaluation, cross_lingual),
    )


def _questions(blocks: list[Block], split: str) -> list[Question]:
    questions = []
    for number, ((subject, *shared), *versions) in enumerate(blocks, 1):
        cluster = f"{split}-{number:02}"
        for language, (stem, *own) in zip(LANGUAGES, versions, strict=True):
            questions.append(Question(cluster, language, subject, stem, *simulation.shuffled(own or shared, cluster)))
    return questions


def _dataset(questions: list[Question]) -> Dataset:
    rows = (
        {
            "id": q.id,
            "question": {
                "stem": q.stem,
                "choices": [{"text": text, "label": ascii_uppercase[index]} for index, text in enumerate(q.choices)],
            },
            "answerKey": ascii_uppercase[q.key],
            "info": {"grade": 9, "subject": q.subject, "language": LANGUAGES[q.language]},
        }
        for q in questions
    )
    dataset = as_dataset(ExamsScorer(), json_lines(*rows))
    clustered = (replace(item, cluster=q.cluster) for item, q in zip(dataset.items, questions, strict=True))
    return Dataset(tuple(clustered), dataset.about)


def _entry(name: str, organisation: str, questions: list[Question], picks: list[int]) -> SampleEntry:
    answers = {q.id: [int(index == pick) for index in range(5)] for q, pick in zip(questions, picks, strict=True)}
    return SampleEntry(name, organisation, "sample-exams-predictions.json", json_document(answers))


def _simulated(questions: list[Question], name: str, days_ago: int, percents: tuple[int, ...]) -> SampleEntry:
    """In each language it knows the easiest questions. As with real systems, all find much the same ones hard."""

    def difficulty(question: Question) -> float:
        return Random(question.cluster).random() + Random(name + question.id).random()

    known = []
    for language, percent in zip(LANGUAGES, percents, strict=True):
        asked = sorted((q for q in questions if q.language == language), key=difficulty)
        known += asked[: round(len(asked) * percent / 100)]
    picks = [q.key if q in known else simulation.wrong_choice(len(q.choices), q.key, name + q.id) for q in questions]
    entry = _entry(f"Simulation {name}", f"Sample team {name[0]}", questions, picks)
    return replace(entry, days_ago=days_ago, ensemble=name == "Z2", trained_on_dev=name == "Z1")
