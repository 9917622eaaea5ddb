"""The sample benchmark of reading comprehension with evidence."""

import re
from dataclasses import dataclass, replace
from random import Random
from string import ascii_uppercase
from typing import Any

from grading.datasets import Dataset
from grading.scorers.expmrc import ExpMRCScorer
from leaderboard.catalogue.samples import simulation
from leaderboard.catalogue.samples.simulation import BASELINES, SIMULATIONS
from leaderboard.catalogue.samples.sources import Block, as_dataset, json_document, read_blocks
from leaderboard.catalogue.specs import BenchmarkSpec, SampleEntry, TrackSpec

_WORD = re.compile(r"[\u4e00-\u9fa5]|[A-Za-z0-9]+")


@dataclass(frozen=True)
class Question:
    """`answer` is a span, or a letter if there are `options`. `sentences` are those of its passage."""

    id: str
    text: str
    options: list[str]
    answer: str
    evidence: str
    sentences: list[str]


Passages = dict[str, list[Question]]
Answer = dict[str, str]


def sample_expmrc() -> BenchmarkSpec:
    span = (
        "Answer with a span of the passage. This track's labels are public: log in as `demo-participant`, submit the "
        "file that the demo printed for it, and look through its errors."
    )
    choice = "Answer with the letter of an option. The labels are hidden."
    return BenchmarkSpec(
        slug="sample-expmrc",
        title="Sample 3: reading with evidence",
        summary="Questions on short English and Chinese passages, with the evidence for each, scored as ExpMRC is.",
        description=f"Answer each question, and quote the part of the passage that shows why.\n{simulation.NOTICE}",
        rules=simulation.RULES,
        citation="",
        links=(),
        is_sample=True,
        tracks=(
            replace(_track("span", "Spans (English)", span), labels_public=True),
            _track("choice", "Multiple choice (Chinese)", choice),
        ),
    )


def _track(slug: str, title: str, description: str) -> TrackSpec:
    test_blocks, dev_blocks = read_blocks(f"{slug}.txt")
    test, dev = _passages(test_blocks, f"{slug}-test"), _passages(dev_blocks, f"{slug}-dev")
    questions = [question for passage in test.values() for question in passage]

    def entry(name: str, answers: list[Answer], organisation: str = SIMULATIONS) -> SampleEntry:
        content = json_document({q.id: answer for q, answer in zip(questions, answers, strict=True)})
        return SampleEntry(name, organisation, f"sample-{slug}-predictions.json", content)

    def simulated(percent: int) -> SampleEntry:
        return entry(f"Simulated, {percent}% right", _simulate(questions, percent))

    entries = {
        30: entry("First sentence", [_answer_from(q, q.sentences[0]) for q in questions], BASELINES),
        23: entry("Word overlap", [_answer_from(q, _closest_sentence(q)) for q in questions], BASELINES),
        14: replace(simulated(55), trained_on_dev=True),
        4: simulated(80),
    }
    return TrackSpec(
        slug=slug,
        title=title,
        description=description,
        scorer=ExpMRCScorer.name,
        settings={},
        test=_dataset(slug, test),
        dev=_dataset(slug, dev),
        entries=simulation.dated(entries),
        file_to_try=simulated(90),
    )


def _passages(blocks: list[Block], prefix: str) -> Passages:
    passages: Passages = {}
    for number, block in enumerate(blocks, 1):
        name, sentences = f"{prefix}{number}", [line[0] for line in block]
        passages[name] = []
        for index, (evidence, text, answer, *wrong) in enumerate(line for line in block if len(line) > 1):
            options: list[str] = []
            if wrong:
                options, key = simulation.shuffled([answer, *wrong], text)
                answer = ascii_uppercase[key]
            passages[name].append(Question(f"{name}-{index}", text, options, answer, evidence, sentences))
    return passages


def _dataset(slug: str, passages: Passages) -> Dataset:
    # The format names a subset to say which of its two shapes a file has.
    version, article = ("expmrc-squad-sample", _span_article) if slug == "span" else ("expmrc-c3-sample", _choices)
    data = [article(name, questions) for name, questions in passages.items()]
    return as_dataset(ExpMRCScorer(), json_document({"version": version, "data": data}))


def _span_article(name: str, questions: list[Question]) -> dict[str, Any]:
    context = " ".join(questions[0].sentences)
    asked = [
        {
            "id": q.id,
            "question": q.text,
            "answers": [{"text": q.answer, "answer_start": context.index(q.answer, context.index(q.evidence))}],
            "evidences": [q.evidence],
        }
        for q in questions
    ]
    return {"title": name, "paragraphs": [{"context": context, "qas": asked}]}


def _choices(name: str, questions: list[Question]) -> dict[str, Any]:
    return {
        "id": name,
        "article": "".join(questions[0].sentences),
        "questions": [q.text for q in questions],
        "options": [q.options for q in questions],
        "answers": [q.answer for q in questions],
        "evidences": [[q.evidence] for q in questions],
    }


def _overlap(one: str, other: str) -> int:
    return len(set(_WORD.findall(one.lower())) & set(_WORD.findall(other.lower())))


def _closest_sentence(question: Question) -> str:
    return max(question.sentences, key=lambda sentence: _overlap(sentence, question.text))


def _answer_from(question: Question, sentence: str) -> Answer:
    """The option that is most like the sentence, or else the sentence's last two words."""
    if question.options:
        best = max(question.options, key=lambda option: _overlap(option, sentence))
        return {"answer": ascii_uppercase[question.options.index(best)], "evidence": sentence}
    return {"answer": " ".join(sentence.rstrip(".").split()[-2:]), "evidence": sentence}


def _simulate(questions: list[Question], percent: int) -> list[Answer]:
    """Right answers for a share of the questions. Some evidence runs on into the next sentence."""
    chance = Random(percent)
    answers = []
    for q, knows in zip(questions, simulation.lucky(len(questions), percent / 100, str(percent)), strict=True):
        if knows:
            start = q.sentences.index(q.evidence)
            cited = q.sentences[start : start + chance.choice((1, 1, 1, 2))]
            answers.append({"answer": q.answer, "evidence": ("" if q.options else " ").join(cited)})
            continue
        answer = _answer_from(q, chance.choice([sentence for sentence in q.sentences if sentence != q.evidence]))
        if q.options:
            key = ascii_uppercase.index(q.answer)
            answer["answer"] = ascii_uppercase[simulation.wrong_choice(len(q.options), key, q.id)]
        answers.append(answer)
    return answers
