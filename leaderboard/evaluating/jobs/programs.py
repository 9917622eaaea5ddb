"""Grading an entry by its track's scoring program. That needs the sandbox, so it ends the run stage."""

from dataclasses import asdict

from django.conf import settings

from grading.problems import BadInput, warning
from grading.scorers.program.files import digest_of, read_submission
from grading.scorers.program.grades import grade_of
from grading.scorers.program.protocol import Output
from grading.scorers.program.scores import Unscored, message_in, totals_in
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.evaluating.models import ProgramLog
from leaderboard.evaluating.programs import output_for, refusal, scorer_of, told
from leaderboard.evaluating.recording import record_scores
from leaderboard.queue import leases
from leaderboard.submissions.entering import entered_beforehand
from leaderboard.submissions.models import Evaluation, Submission
from leaderboard.submissions.predictions import predictions_file

_KEPT = "The file is kept, and the organisers can have it graded again."


def grade_by_program(lease: leases.Lease[Evaluation]) -> None:
    evaluation = lease.job
    edition, submission = evaluation.edition, evaluation.submission
    scorer, dataset = scorer_of(edition), load_whole(edition.version.test_digest)
    is_file = submission.kind != Submission.Kind.BUNDLE
    with predictions_file(evaluation) as path:
        sent = read_submission(path, submission.filename if is_file else "", scorer.expected, settings.LIMITS)
    output = output_for(lease, edition, dataset, sent)
    # The program's messages may quote a model's answers, and so leak the hidden questions.
    hidden = edition.disclosure.questions_hidden or submission.runs.filter(hidden=True).exists()
    apart = edition.sub_tracks if entered_beforehand(evaluation) is None else ""
    try:
        grade = grade_of(output, scorer, dataset, settings.LIMITS, edition.metrics[0].key, apart)
        if grade.doubt and (edition.private_percent or edition.divided_by):
            which = "the private share" if edition.private_percent else "this track's ranking"
            raise Unscored(f"gave no sound per-item scores, which {which} needs", grade.doubt)
    except Unscored as failure:
        _keep_log(lease, output, str(failure))
        if hidden:
            raise BadInput(f"The scoring program could not score the predictions. {_KEPT}") from None
        free = is_file and not (evaluation.reached_hidden or evaluation.regrade)
        kept = warning(f"This used none of your quota. {_KEPT}" if free else _KEPT)
        raise BadInput([*refusal(failure, output), *scorer.lacking(sent), kept]) from None
    doubt = grade.doubt and f"It is ranked without per-item scores. {grade.doubt}"
    written = totals_in(output, (), edition.settings)
    unshown = [f"{key} is {written[key]:g}." for key in edition.settings.get("hidden_scores", ()) if key in written]
    _keep_log(lease, output, " ".join([doubt, *unshown]).strip())
    problems = [] if hidden else [*told(output), *(() if grade.left_out else scorer.lacking(sent))]
    if grade.doubt:
        problems.append(warning("The program gave no usable per-item scores for this entry, so it has no interval."))
    record_scores(
        lease,
        grade.scores,
        None if edition.divided_by else grade.totals,
        entered=[name for name in edition.sub_tracks_of(submission.cohort) if name not in grade.left_out],
        answers_digest=digest_of(sent),
        problems=list(map(asdict, problems)),
    )


def _keep_log(lease: leases.Lease[Evaluation], output: Output, finding: str) -> None:
    kept = {"text": output.outcome.log, "seconds": output.outcome.seconds, "message": message_in(output)}
    with leases.brief_transaction():
        leases.update(lease, progress=None)
        ProgramLog.objects.update_or_create(evaluation=lease.job, defaults=kept | {"finding": finding})
