"""Attaching an audit of its judge to a track."""

from django.db import transaction

from grading.judge.audit.audits import Audit
from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import live_editions, lock_track
from leaderboard.benchmarks.models import JudgeAudit, Track


@transaction.atomic
def attach(actor: User, track: Track, findings: Audit) -> JudgeAudit:
    """An audit for a judge that has not loaded yet is kept, and is shown only if the signatures turn out equal."""
    track = lock_track(track.pk)
    signatures = [edition.judge_signature for edition in live_editions(track) if edition.judged_metric]
    if not signatures:
        raise BadInput("This track has no judge, so there is nothing for an audit to describe.")
    if all(signatures) and findings.signature not in signatures:
        raise BadInput(
            f"This audit is of {findings.signature}, and the track is judged by {' and '.join(signatures)}. "
            "Audit the track's own judge."
        )
    attached, new = track.judge_audits.get_or_create(signature=findings.signature, text=findings.to_json())
    if new:
        audit.record(actor, track.benchmark, f"Attached an {attached} to {track.full_title}.")
    return attached


@transaction.atomic
def remove(actor: User, attached: JudgeAudit) -> None:
    attached.delete()
    audit.record(actor, attached.track.benchmark, f"Removed an {attached} from {attached.track.full_title}.")
