"""Deleting an account. Boards keep their entries, teams their spent quota, and benchmarks an organiser."""

from django.db import transaction

from grading.problems import BadInput
from leaderboard.accounts.membership import leave
from leaderboard.accounts.models import Team, User
from leaderboard.accounts.names import DELETED
from leaderboard.accounts.teams import members, teams_of


def organised_alone(user: User) -> list[str]:
    """The titles of the benchmarks that would be left with nobody to run them."""
    return [
        benchmark.title
        for benchmark in user.benchmarks.all()
        if not benchmark.organisers.filter(is_active=True).exclude(pk=user.pk).exists()
    ]


@transaction.atomic
def delete_account(user: User) -> None:
    # Locked, or two organisers could each leave the benchmark to the other.
    list(user.benchmarks.select_for_update(of=["self"], no_key=True).order_by("pk"))
    if titles := organised_alone(user):
        raise BadInput(f"{user} is the only organiser of {', '.join(titles)}. Add another organiser first.")
    if user.joined_team:
        _pass_on_charges(user, list(members(user.joined_team)))
        leave(user)
        user.joined_team = None
    # These teams have nobody left who could withdraw an entry, so their entries lose their names.
    for team in teams_of(user):
        shown = team.submissions.model.Visibility
        team.submissions.filter(visibility=shown.NAMED).update(visibility=shown.ANONYMOUS)
    if personal := Team.objects.filter(personal_of=user).first():
        _retire(personal)
    user.delete()


def _pass_on_charges(user: User, teammates: list[User]) -> None:
    """Quota that the user spent in other teams counts against this one. Charge it to the teammates, so it stays."""
    for team in Team.objects.filter(submissions__charged_to=user).exclude(joined_members=user).distinct():
        for submission in team.submissions.filter(charged_to=user):
            submission.charged_to.add(*teammates)


def _retire(personal: Team) -> None:
    if not personal.submissions.exists():
        personal.delete()
        return
    personal.admissions.all().delete()
    personal.name = f"{DELETED} {personal.pk}"
    personal.save(update_fields=["name"])
