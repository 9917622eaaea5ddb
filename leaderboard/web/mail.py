"""Telling a mail server's refusal of one message from a fault of the server."""

import logging
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.core.mail import EmailMessage

log = logging.getLogger(__name__)

# Django raises ValueError for an address that it cannot write.
REFUSALS = (SMTPRecipientsRefused, SMTPDataError, ValueError)


def is_temporary(refusal: Exception) -> bool:
    if isinstance(refusal, SMTPRecipientsRefused):
        return any(code < 500 for code, _ in refusal.recipients.values())
    return isinstance(refusal, SMTPDataError) and refusal.smtp_code < 500


def send_or_give_up(message: EmailMessage) -> bool:
    """Raises `OSError` if the server takes no mail for now. One refused address must not keep the others waiting."""
    try:
        return bool(message.send())
    except REFUSALS as refusal:
        if isinstance(refusal, SMTPDataError) and is_temporary(refusal):
            raise
        log.warning('The mail server refused "%s": %s', message.subject, refusal)
        return False
