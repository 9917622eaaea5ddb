"""The run stage of a baseline at an endpoint."""

from django.utils import timezone

from grading.bundles.manifest import Manifest
from grading.bundles.plans import Plan
from grading.bundles.running import Attempt
from grading.endpoints.asking import Asker
from grading.endpoints.baseline import TRIAL, predictions_from, runner_for, vetted
from grading.endpoints.models import find_model
from grading.problems import Unavailable, warning
from grading.sandbox.jobs import Outcome
from leaderboard import files
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.endpoints.baselines import baseline_of
from leaderboard.endpoints.consent import Sending
from leaderboard.endpoints.meters import SiteMeter
from leaderboard.endpoints.settling import HELD
from leaderboard.endpoints.transcripts import StoredTranscript
from leaderboard.endpoints.turns import one_turn
from leaderboard.evaluating.run_records import begin_run, end_run
from leaderboard.queue import leases
from leaderboard.queue.models import Stage
from leaderboard.submissions.models import Evaluation, Run
from leaderboard.submissions.runs import kept_predictions


def run_baseline(lease: leases.Lease[Evaluation]) -> None:
    submission, edition = lease.job.submission, lease.job.edition
    if kept_predictions(edition.version).filter(submission=submission).exists():
        leases.advance(lease, Stage.SCORE)
        return
    baseline, dataset = baseline_of(submission), load_whole(edition.version.test_digest).questions
    baseline.check(edition.scorer, dataset)
    model, runner = find_model(baseline.model), runner_for(edition.scorer)
    owed = set(edition.scorer.owed(dataset, submission.cohort))
    questions = [question for question in runner.questions(dataset) if question.id in owed]
    prompts = baseline.prompts(model, questions, str(submission.pk))
    meter = SiteMeter(Sending(edition, model, with_references=False))
    transcript = StoredTranscript(track_id=edition.track_id, baseline=submission)
    shown = {"model": model.name, "settings": model.settings, "prompt": baseline.prompt}
    run = begin_run(lease, Run.Part.TEST, Plan("api", Manifest(), shown))
    with one_turn(lease) as progress:
        kept = Asker(model, meter, transcript, vetted, TRIAL).ask(prompts, progress)
        if any(each.reply is None for each in kept.values()):
            raise Unavailable(f"The model gave no reply to some questions. {HELD}")
        content, left_out = predictions_from(runner, questions, [kept[each.key].reply or "" for each in prompts])
        run.settings["unanswered"] = left_out
        told = (warning(f"Questions whose reply held no answer count as wrong: {left_out:,}."),) if left_out else ()
        outcome = Outcome(None, (timezone.now() - lease.job.queued_at).total_seconds(), "")
        with files.scratch_folder() as folder:
            (folder / "test").write_text(content)
            end_run(lease, run, Attempt(outcome, problems=told), folder / "test")
        leases.advance(lease, Stage.SCORE)
