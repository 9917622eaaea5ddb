"""The sample of marking: open-ended questions, on which exact match picks the wrong winner."""

from dataclasses import dataclass

from grading.scorers.open_qa import OpenQAScorer
from leaderboard.catalogue.samples import simulation
from leaderboard.catalogue.samples.sources import as_dataset, json_lines, read_blocks
from leaderboard.catalogue.specs import BenchmarkSpec, SampleEntry, TrackSpec

_SENTENCE = "I think it is {}."
_WHAT_TO_SEE = """\
The names say how many answers are really right. Exact match rejects a right answer in other words, and so picks
the wrong winner. Marking the answers to half of the questions finds the right one.

On a real board people give the marks. **Here they are simulated**, from how each answer was generated.
Log in as `demo-marker` to [mark some yourself](/console/marking/), or go on to
[Sample 3](/benchmarks/sample-expmrc/span/).
"""


@dataclass(frozen=True)
class Question:
    text: str
    references: list[str]
    paraphrase: str
    wrong: str


def sample_open_qa(judge: str | None) -> BenchmarkSpec:
    scorer = OpenQAScorer({"judge": judge} if judge else {})
    questions = _questions()

    def entry(name: str, answers: list[str], organisation: str = simulation.SIMULATIONS) -> SampleEntry:
        rows = ({"question": q.text, "prediction": answer} for q, answer in zip(questions, answers, strict=True))
        return SampleEntry(name, organisation, "sample-open-qa-predictions.jsonl", json_lines(*rows))

    entries = {
        34: entry("Repeat the question", [q.text for q in questions], simulation.BASELINES),
        30: entry("Simulated, 40% right", _simulate(questions, 40, reworded=0.2)),
        24: entry("Simulated, 60% right, word for word", _simulate(questions, 60, reworded=0)),
        17: entry("Simulated, ten guesses each time", _guesses(questions)),
        11: entry("Simulated, 75% right, in sentences", list(map(_SENTENCE.format, _simulate(questions, 75, 0)))),
        3: entry("Simulated, 90% right, in other words", _simulate(questions, 90, reworded=0.7)),
    }
    # Some of these are in no other entry, so that whoever uploads them has new answers to mark.
    hedged = [answer if n % 6 else f"Probably {answer}" for n, answer in enumerate(_simulate(questions, 85, 0))]
    track = TrackSpec(
        slug="test",
        title="Open-ended questions",
        description=_WHAT_TO_SEE,
        scorer=scorer.name,
        settings=scorer.settings,
        test=as_dataset(scorer, json_lines(*({"question": q.text, "answer": q.references} for q in questions))),
        entries=simulation.dated(entries),
        file_to_try=entry("Simulated, 85% right", hedged),
    )
    return BenchmarkSpec(
        slug="sample-open-qa",
        title="Sample 2: marked answers",
        summary="Open-ended questions, on which simulated marks correct an automatic score and change the winner.",
        description=f"Answer each question in a few words. The references are hidden.\n{simulation.NOTICE}",
        rules=simulation.RULES,
        citation="",
        links=(),
        is_sample=True,
        tracks=(track,),
        # The secret draws the questions to mark, so every demo shows the same board.
        fields={"secret": "sample"},
    )


def right_answers() -> set[tuple[str, str]]:
    """Each question with every right answer that a sample entry can give. The demo's marks are simulated from this."""
    return {
        (q.text, answer)
        for q in _questions()
        for answer in (q.references[0], q.paraphrase, _SENTENCE.format(q.references[0]))
    }


def _questions() -> list[Question]:
    (lines,), _ = read_blocks("open_qa.txt")
    return [Question(text, references.split("; "), other, wrong) for text, references, other, wrong in lines]


def _guesses(questions: list[Question]) -> list[str]:
    """Each list has the reference among nine wrong answers, which a lenient judge accepts and a marker does not."""
    wrong = [q.wrong for q in questions] * 2
    lists = ([q.references[0], *wrong[place : place + 9]] for place, q in enumerate(questions))
    return [", ".join(simulation.shuffled(each, each[0])[0]) for each in lists]


def _simulate(questions: list[Question], percent: int, reworded: float) -> list[str]:
    right = simulation.lucky(len(questions), percent / 100, str(percent))
    own_words = simulation.lucky(len(questions), reworded, "reworded")
    return [
        (q.paraphrase if rewords else q.references[0]) if knows else q.wrong
        for q, knows, rewords in zip(questions, right, own_words, strict=True)
    ]
