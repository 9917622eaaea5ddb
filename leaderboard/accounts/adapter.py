"""What allauth does differently here: our words, names that cannot impersonate, and our limits on guesses and mail."""

import logging
import re
from datetime import timedelta
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpRequest

from grading.problems import BadInput, Unavailable
from leaderboard.accounts import rates
from leaderboard.accounts.models import User
from leaderboard.accounts.names import check_name_free

log = logging.getLogger(__name__)

_NO_MATCH = "That name and password do not match."
_TO_UNVERIFIED = "messages to this unverified address"


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": _NO_MATCH,
        "email_password_mismatch": _NO_MATCH,
        "email_taken": "Another account has this e-mail address.",
        "enter_current_password": "That is not your password.",
    }

    def clean_username(self, username: str, shallow: bool = False) -> str:
        username = super().clean_username(username, shallow=True)
        if not shallow:
            try:
                check_name_free(username)
            except BadInput as refusal:
                raise ValidationError(str(refusal)) from None
        return username

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        """Guesses are limited for each address, so that a stranger cannot lock the owner out, and then for all."""
        name = (credentials.get("username") or credentials.get("email") or "").lower()
        named = User.objects.filter(Q(username__iexact=name) | Q(email__iexact=name))
        # With the password's hash in the key, a new password ends the pause.
        account = named.values_list("pk", "password").first() or name
        counted = {"wrong passwords": (account, rates.address_of(request)), "wrong passwords for this account": account}
        for action, who in counted.items():
            rates.spend(action, who)
        if user := super().authenticate(request, **credentials):
            for action, who in counted.items():
                rates.refund(action, who)
        return user

    def format_email_subject(self, subject: str) -> str:
        return f"{settings.EMAIL_SUBJECT_PREFIX}{subject}"

    def send_confirmation_mail(self, request: HttpRequest, emailconfirmation: Any, signup: bool) -> None:
        """The account is made or changed by now, so a message that cannot go is no reason to fail."""
        try:
            super().send_confirmation_mail(request, emailconfirmation, signup=False)
        except (rates.RateLimited, Unavailable) as reason:
            messages.warning(request, f"No link to verify your address was sent. {reason}")
        else:
            messages.info(request, f"A link to verify your address was sent to {emailconfirmation.email_address}.")

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Anyone can give a stranger's address as their own, so one that is not verified gets few messages a day."""
        # name+1@ and name+2@ are one inbox. They are counted apart from name@, or they could use up its share.
        counted = template_prefix, re.sub(r"\+[^@]*@", "+@", email.lower())
        if not EmailAddress.objects.is_verified(email):
            rates.spend(_TO_UNVERIFIED, counted, timedelta(days=1))
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            rates.refund(_TO_UNVERIFIED, counted)
            log.error("The mail server did not take a message: %s", error)
            raise Unavailable("The site could not send e-mail. Try again later, or ask its operator.") from None
