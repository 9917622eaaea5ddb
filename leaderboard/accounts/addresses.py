"""An account's one e-mail address, and whether its owner has shown that they read it."""

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.db.models.functions import Lower
from django.http import HttpRequest

from leaderboard.accounts.models import User

VERIFIED = Exists(EmailAddress.objects.filter(user=OuterRef("pk"), email=Lower(OuterRef("email")), verified=True))
"""A filter on users."""


def is_verified(user: User) -> bool:
    return User.objects.filter(VERIFIED, pk=user.pk).exists()


@transaction.atomic
def change_address(user: User, email: str) -> None:
    user.email = email
    user.save(update_fields=["email"])
    # allauth keeps its own copy of an address. Reset links would go to it, and its verification link would work.
    EmailAddress.objects.filter(user=user).exclude(email=email.lower()).delete()


def send_verification(request: HttpRequest, user: User) -> None:
    """Does nothing for an address that is blank or verified. The adapter tells the user how it went."""
    if user.email:
        address, _ = EmailAddress.objects.get_or_create(user=user, email=user.email.lower())
        if not address.verified:
            address.send_confirmation(request)
