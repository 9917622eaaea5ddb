"""Rate limits. They are counted in the database, so they hold across web processes and need no Redis."""

import ipaddress
from datetime import timedelta
from math import ceil

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from grading.problems import BadInput
from leaderboard.accounts.models import Tally

PERIOD = timedelta(minutes=10)


class RateLimited(BadInput):
    def __init__(self, what: str, seconds: int) -> None:
        self.seconds = seconds
        minutes = ceil(seconds / 60)
        count, unit = (minutes, "minute") if minutes <= 60 else (ceil(minutes / 60), "hour")
        super().__init__(f"There have been too many {what}. Try again in {count} {unit}{'s' * (count > 1)}.")


def spend(action: str, who: object, period: timedelta = PERIOD) -> None:
    """Count one use of an action in `settings.RATE_LIMITS`, or raise `RateLimited`."""
    if not (limit := settings.RATE_LIMITS[action]):
        return
    now, key = timezone.now(), _key(action, who)
    tally, _ = Tally.objects.get_or_create(key=key, defaults={"ends_at": now + period})
    if tally.ends_at <= now:
        Tally.objects.filter(key=key, ends_at__lte=now).update(count=0, ends_at=now + period)
    if not Tally.objects.filter(key=key, count__lt=limit).update(count=F("count") + 1):
        raise RateLimited(action, max(ceil((tally.ends_at - now).total_seconds()), 1))


def refund(action: str, who: object) -> None:
    """For limits on failures. Each try is counted before it is made, or many at once would all get through."""
    Tally.objects.filter(key=_key(action, who), count__gt=0).update(count=F("count") - 1)


def address_of(request: HttpRequest) -> str:
    """The caller's address. allauth takes it from X-Forwarded-For, as far as the site's own proxies wrote that."""
    address = ipaddress.ip_address(get_adapter().get_client_ip(request))
    if isinstance(address, ipaddress.IPv6Address):
        # One subscriber is given a whole /64.
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)


def delete_old_tallies() -> int:
    return Tally.objects.filter(ends_at__lt=timezone.now() - PERIOD).delete()[0]


def _key(action: str, who: object) -> str:
    # Keyed, since a name that failed to log in is often a password typed in the wrong box.
    return salted_hmac(action, ascii(who), algorithm="sha256").hexdigest()
