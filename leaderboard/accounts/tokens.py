"""API tokens."""

import hashlib
import secrets

from django.db import transaction
from django.utils import timezone

from grading.problems import BadInput
from grading.reading import quote
from leaderboard.accounts.models import Token, User

MOST_TOKENS = 100


def create_token(user: User, name: str) -> str:
    """The token itself, which cannot be read again."""
    if user.tokens.count() >= MOST_TOKENS:
        raise BadInput(f"An account has at most {MOST_TOKENS} tokens. Revoke one first.")
    secret = f"proctor_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret), start=secret[:12])
    return secret


@transaction.atomic
def create_named_once(user: User, name: str) -> str:
    """Refuses a name that is in use, so that reloading the page after its form was sent makes no second token."""
    if User.objects.select_for_update(no_key=True).get(pk=user.pk).tokens.filter(name=name).exists():
        raise BadInput(
            f"You already have a token called {quote(name)}, and it was shown only once. If you have lost it, "
            "revoke it and make another."
        )
    return create_token(user, name)


def user_of_token(secret: str) -> User | None:
    token = Token.objects.filter(digest=_digest(secret), user__is_active=True).select_related("user").first()
    if token is None:
        return None
    # Only the day is kept, so that reading through the API seldom writes.
    if token.used_on != (today := timezone.now().date()):
        Token.objects.filter(pk=token.pk).update(used_on=today)
    return token.user


def _digest(secret: str) -> str:
    # A fast hash is enough: unlike a password, a token has 256 random bits.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
