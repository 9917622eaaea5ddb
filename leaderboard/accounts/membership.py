"""Founding, joining and leaving teams. Nobody joins one but by their own act."""

from contextlib import suppress

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import RestrictedError

from grading.problems import BadInput
from leaderboard.accounts import rates
from leaderboard.accounts.models import Invitation, Team, User
from leaderboard.accounts.names import check_name_free
from leaderboard.accounts.teams import lock_team, members
from leaderboard.accounts.users import find_user

LONGEST_NAME = 60


def found_team(user: User, name: str) -> Team:
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise BadInput(f"A team's name has at most {LONGEST_NAME} characters.")
    check_name_free(name)
    rates.spend("team changes", user.pk)
    try:
        with transaction.atomic():
            return _join(user, Team.objects.create(name=name, captain=user))
    except IntegrityError:
        raise BadInput(f'There is already a team called "{name}".') from None


def invite(captain: User, name: str) -> Invitation:
    rates.spend("team changes", captain.pk)
    with transaction.atomic():
        team, user = _team_led_by(captain), find_user(name)
        if user.joined_team_id == team.pk:
            raise BadInput(f"{user} is in the team already.")
        return Invitation.objects.get_or_create(team=team, user=user)[0]


@transaction.atomic
def revoke_invitation(captain: User, name: str) -> None:
    _team_led_by(captain).invitations.filter(user=find_user(name)).delete()


@transaction.atomic
def accept(user: User, team_id: int) -> Team:
    team = lock_team(team_id)
    if team is None or not user.invitations.filter(team=team).delete()[0]:
        raise BadInput("That invitation is no longer open.")
    return _join(user, team)


def decline(user: User, team_id: int) -> None:
    user.invitations.filter(team=team_id).delete()


@transaction.atomic
def leave(user: User) -> None:
    """Entries stay with the team. The last member to leave stays its captain, and so can still manage them.

    A team that has neither members nor entries is deleted, which frees its name.
    """
    team = lock_team(user.joined_team_id)
    if team is None:
        return
    team.joined_members.remove(user)
    if team.captain_id == user.pk:
        team.captain = members(team).order_by("pk").first() or user
        team.save(update_fields=["captain"])
    if not members(team).exists():
        team.invitations.all().delete()
        with suppress(RestrictedError):
            team.delete()


@transaction.atomic
def remove(captain: User, name: str) -> None:
    leave(_member(_team_led_by(captain), name))


@transaction.atomic
def hand_over(captain: User, name: str) -> None:
    team = _team_led_by(captain)
    team.captain = _member(team, name)
    team.save(update_fields=["captain"])


def _join(user: User, team: Team) -> Team:
    if not User.objects.filter(pk=user.pk, joined_team=None).update(joined_team=team):
        raise BadInput("You can be in one team at a time. Leave yours first.")
    user.joined_team = team
    return team


def _team_led_by(captain: User) -> Team:
    team = lock_team(captain.joined_team_id)
    if team is None or team.captain_id != captain.pk:
        raise PermissionDenied("Only a team's captain may do this.")
    return team


def _member(team: Team, name: str) -> User:
    if (user := find_user(name)).joined_team_id != team.pk:
        raise BadInput(f"{user} is not in the team.")
    return user
