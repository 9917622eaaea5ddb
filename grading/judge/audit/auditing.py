"""Measuring a judge against labelled answers."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from grading.judge.audit.audits import Audit, Baseline, Row, Trick
from grading.judge.audit.forms import FORMS
from grading.judge.audit.labels import question_key
from grading.judge.audit.tricks import trick_cases
from grading.judge.cases import Case, Labelled
from grading.judge.protocol import Judge, NoVerdict
from grading.scorers.lexical import exact_match, f1, recall
from grading.statistics import Codes, codes, compare, estimate

LENGTHS = (("Up to 5 words", 5), ("6 to 15 words", 15), ("16 words or more", np.inf))

Verdicts = NDArray[np.bool_]


BASELINES: dict[str, Callable[[Case], bool]] = {
    "Exact match": lambda case: bool(exact_match(case.candidate, case.references)),
    "F1 of 0.5 or more": lambda case: f1(case.candidate, case.references) >= 0.5,
    "Half of a reference's words": lambda case: recall(case.candidate, case.references) >= 0.5,
}


def audit_judge(
    judge: Judge,
    answers: Sequence[Labelled],
    labels: str,
    others: Mapping[str, Sequence[bool]] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Audit:
    """`labels` names the answers. `others` holds other judges' verdicts on them, to stand beside the baselines."""
    cases = [answer.case for answer in answers]
    tricks = trick_cases(cases, answers, FORMS)
    asked = [*cases, *(case for some in tricks.values() for case in some)]
    try:
        judged = iter(judge.verdicts(asked, progress=progress))
    except NoVerdict as some:
        # A missing verdict disagrees with a label, and does not accept a trick.
        instead = chain((not answer.correct for answer in answers), repeat(False))
        judged = (other if given is None else given for given, other in zip(some.verdicts, instead, strict=False))
        labels += f" (no verdict on {some.verdicts.count(None):,} of {len(asked):,} answers and tricks)"
    verdicts = np.fromiter(judged, np.bool_, len(cases))
    accepted = {name: np.fromiter(judged, np.bool_, len(some)) for name, some in tricks.items()}

    truth = np.array([answer.correct for answer in answers])
    clusters = codes([question_key(case.question) for case in cases])
    overall = _row("", verdicts, truth, clusters)
    lengths = np.searchsorted([most for _, most in LENGTHS], [len(case.candidate.split()) for case in cases])
    bands = {name: lengths == index for index, (name, _) in enumerate(LENGTHS)}
    rivals = {name: [rule(case) for case in cases] for name, rule in BASELINES.items()} | dict(others or {})

    def baseline(name: str, theirs: Verdicts) -> Baseline:
        lead = compare(verdicts == truth, theirs == truth, clusters)
        return Baseline(**vars(_row(name, theirs, truth, clusters)), lead=lead)

    return Audit(
        signature=judge.signature,
        labels=labels,
        total=len(cases),
        questions=int(clusters.max()) + 1,
        agreement=overall.agreement.value,
        low=overall.agreement.low or 0,
        high=overall.agreement.high or 0,
        false_accepts=overall.false_accepts,
        false_rejects=overall.false_rejects,
        by_length=tuple(
            _row(name, verdicts[rows], truth[rows], clusters[rows]) for name, rows in bands.items() if rows.any()
        ),
        baselines=tuple(baseline(name, np.array(theirs)) for name, theirs in rivals.items()),
        tricks=tuple(
            Trick(form.name, estimate(played, np.arange(len(played)), binary=True), form.group.value)
            for form in FORMS
            if len(played := accepted[form.name])
        ),
    )


def _row(name: str, verdicts: Verdicts, truth: Verdicts, clusters: Codes) -> Row:
    return Row(
        name,
        agreement=estimate(verdicts == truth, clusters, binary=True),
        false_accepts=estimate(verdicts[~truth], clusters[~truth], binary=True),
        false_rejects=estimate(~verdicts[truth], clusters[truth], binary=True),
    )
