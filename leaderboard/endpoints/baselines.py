"""Entering a model at one of the operator's endpoints. The entry's file says which model, and with what prompt."""

import json
from collections.abc import Collection
from dataclasses import asdict, replace

from django.db import transaction

from grading.endpoints.baseline import Baseline
from grading.endpoints.models import offered_models
from grading.problems import BadInput, error
from leaderboard import files
from leaderboard.accounts.models import User
from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Edition
from leaderboard.endpoints.consent import Sending, confirm
from leaderboard.submissions.intake import Declaration, submit
from leaderboard.submissions.models import Submission
from leaderboard.submissions.reported import outside_team
from leaderboard.submissions.uploads import Upload

FILE = "baseline.json"


@transaction.atomic
def enter_baseline(
    actor: User, edition: Edition, baseline: Baseline, entry: Declaration, confirmed: Collection[str] = ()
) -> Submission:
    """Raises `Unconfirmed` for hidden questions. Each baseline gets its own team, so that none hides another."""
    if lock_track(edition.track_id).edition_id != edition.pk:
        raise BadInput("The track moved to another edition meanwhile. Nothing was entered.")
    if (model := offered_models().get(baseline.model)) is None:
        raise BadInput(error("The site's operator does not offer this model.", "model"))
    baseline.check(edition.scorer, load_items(edition.version.test_digest))
    confirm(actor, Sending(edition, model, with_references=False), confirmed)
    team = outside_team(edition.track.benchmark, f"Baseline: {entry.name}"[:100])
    with files.scratch_folder() as folder:
        (folder / FILE).write_text(json.dumps(asdict(baseline), indent=2))
        return submit(actor, edition, Upload(folder / FILE, FILE), replace(entry, through_api=True), for_team=team)


def baseline_of(submission: Submission) -> Baseline:
    with files.reading(submission.file, submission.sha256) as file:
        return Baseline(**json.load(file))
