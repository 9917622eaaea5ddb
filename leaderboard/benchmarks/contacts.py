"""The e-mail addresses that people have agreed to give to a benchmark's organisers."""

from collections import defaultdict

from django.db import transaction

from grading.reading.report import counted
from leaderboard.accounts.addresses import VERIFIED
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.access import organises
from leaderboard.benchmarks.models import Benchmark, Contact


def may_be_asked(user: User, benchmark: Benchmark) -> bool:
    return bool(user.email) and not (user.contacts.filter(benchmark=benchmark).exists() or organises(user, benchmark))


def agree(user: User, benchmark: Benchmark) -> None:
    """For this person alone. Nobody agrees for a teammate."""
    Contact.objects.get_or_create(user=user, benchmark=benchmark)


def withdraw(user: User, benchmark: str) -> None:
    user.contacts.filter(benchmark__slug=benchmark).delete()


@transaction.atomic
def export(actor: User, benchmark: Benchmark) -> list[list[object]]:
    """A header, then a row for each person, with the team that they are in now. This is logged."""
    agreed = benchmark.contacts.filter(user__is_active=True).exclude(user__email="")
    verified = set(User.objects.filter(VERIFIED, contacts__benchmark=benchmark).values_list("pk", flat=True))
    entered = defaultdict(set)
    for team_id, track in benchmark.tracks.values_list("submissions__team", "slug").order_by().distinct():
        entered[team_id].add(track)
    rows: list[list[object]] = [["team", "username", "email", "verified", "agreed", "tracks_entered"]]
    for contact in agreed.select_related("user__joined_team", "user__personal_team"):
        user = contact.user
        team = user.joined_team or getattr(user, "personal_team", None)
        tracks = " ".join(sorted(entered[team.pk])) if team else ""
        rows.append([str(team or user), user.username, user.email, user.pk in verified, contact.agreed_at, tracks])
    audit.record(actor, benchmark, f"Exported {counted(len(rows) - 1, 'contact')}.")
    return rows
