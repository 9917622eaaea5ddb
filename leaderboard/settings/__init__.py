"""Django's settings, by topic. Operators set them through the environment."""

from leaderboard.settings import accounts, core, environment, providers, security
from leaderboard.settings.accounts import *  # noqa: F403
from leaderboard.settings.core import *  # noqa: F403
from leaderboard.settings.limits import *  # noqa: F403
from leaderboard.settings.providers import *  # noqa: F403
from leaderboard.settings.security import *  # noqa: F403
from leaderboard.settings.services import *  # noqa: F403

INSTALLED_APPS = [
    *core.INSTALLED_APPS,
    *(f"allauth.socialaccount.providers.{each}" for each in providers.SOCIALACCOUNT_PROVIDERS),
]

# Links in mail need the site's address, and there is no request to take it from.
if environment.PRODUCTION and not accounts.SITE_URL:
    SITE_URL = f"https://{security.ALLOWED_HOSTS[0].lstrip('.')}"
