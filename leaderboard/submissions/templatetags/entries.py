from dataclasses import dataclass

from django import template

from leaderboard.accounts.models import Team, User
from leaderboard.benchmarks import contacts
from leaderboard.benchmarks.access import admission_for, visible_tracks, why_unverified
from leaderboard.benchmarks.models import Admission, Benchmark, Track
from leaderboard.submissions.batches import as_seen
from leaderboard.submissions.carrying import chosen_beside, destination_of, why_not_carried
from leaderboard.submissions.managing import may_cancel
from leaderboard.submissions.models import Submission
from leaderboard.submissions.picks import finalists, picks_beside, why_not_pickable
from leaderboard.submissions.visibility import own_submissions

register = template.Library()
register.simple_tag(why_unverified)


@dataclass(frozen=True)
class Choices:
    may_withdraw: bool
    may_cancel: bool
    has_picks: bool
    picks_used: int
    why_not_pickable: str
    stands: bool = False


@register.simple_tag
def choices_for(user: User, submission: Submission) -> Choices | None:
    """None unless the entry is of one of the user's teams."""
    if not own_submissions(user).contains(submission):
        return None
    edition, free = submission.track.edition, not (submission.track.awaits_reveal or submission.track.is_frozen)
    revealed = submission.track.revealed_at is not None
    if edition and revealed:
        boards = ("", *edition.sub_tracks_of(submission.cohort))
        stands = any(submission.pk in finalists(edition, name) for name in boards)
    else:
        stands = picks_beside(submission).contains(submission)
    return Choices(
        may_withdraw=free and not submission.withdrawn,
        may_cancel=free and not revealed and may_cancel(submission),
        has_picks=submission.track.has_picks,
        picks_used=picks_beside(submission).count(),
        why_not_pickable=why_not_pickable(submission),
        stands=stands,
    )


@dataclass(frozen=True)
class Carrying:
    destination: Track
    chosen: Submission | None
    may_choose: bool


@register.simple_tag
def carrying_of(submission: Submission) -> Carrying | None:
    if submission.kind != Submission.Kind.BUNDLE or (destination := destination_of(submission.track)) is None:
        return None
    return Carrying(destination, chosen_beside(submission), not (submission.to_carry or why_not_carried(submission)))


@register.simple_tag
def admission_of(team: Team, track: Track) -> Admission | None:
    return admission_for(team, track)


@register.simple_tag
def others_need_approval(user: User, track: Track) -> bool:
    guarded = visible_tracks(user).filter(benchmark=track.benchmark_id, needs_approval=True)
    return guarded.exclude(slug=track.slug).exists()


@register.simple_tag
def may_ask_for_contact(user: User, track: Track) -> bool:
    return contacts.may_be_asked(user, track.benchmark)


@register.filter
def ticked_as(submission: Submission) -> str:
    return f"{submission.pk}:{as_seen(submission)}"


@register.filter
def has_teams_to_show(benchmark: Benchmark) -> bool:
    return benchmark.tracks.filter(needs_approval=True).exists() or benchmark.contacts.exists()
