from django import template
from django.conf import settings

from leaderboard.accounts.models import User
from leaderboard.accounts.providers import connections

register = template.Library()


@register.simple_tag
def log_in_providers() -> dict[str, str]:
    return settings.LOG_IN_PROVIDERS


@register.simple_tag
def providers_of(user: User) -> list[tuple[str, str, list[str]]]:
    """Each provider's key and name, with the user's names there."""
    return [
        (key, name, [each.extra_data["name"] for each in connections(user).filter(provider=key)])
        for key, name in settings.LOG_IN_PROVIDERS.items()
    ]
