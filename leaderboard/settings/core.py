"""What is the same on every site."""

from pathlib import Path

import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured

from leaderboard.settings.environment import PRODUCTION, env

django_stubs_ext.monkeypatch()

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the templates inside the package; a checkout keeps them beside it.
_TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"

SITE_NAME = env.str("PROCTOR_SITE_NAME", "Proctor")

INSTALLED_APPS = [
    "leaderboard.web",
    "leaderboard.queue",
    "leaderboard.accounts",
    "leaderboard.benchmarks",
    "leaderboard.submissions",
    "leaderboard.announcements",
    "leaderboard.endpoints",
    "leaderboard.evaluating",
    "leaderboard.marking",
    "leaderboard.boards",
    "leaderboard.revising",
    "leaderboard.catalogue",
    "leaderboard.console",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    # Also with no provider, so that any site can restore the backup of any other.
    "allauth.socialaccount",
    "django_htmx",
    "ninja",
]

MIDDLEWARE = [
    "leaderboard.operations.health.probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "leaderboard.benchmarks.addresses.PhaseMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "leaderboard.accounts.returning.to_the_page",
    "django_htmx.middleware.HtmxMiddleware",
    "leaderboard.web.outages.OutageMiddleware",
]

ROOT_URLCONF = "leaderboard.urls"
WSGI_APPLICATION = "leaderboard.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "leaderboard.web.formatting",
                "leaderboard.benchmarks.prose",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "leaderboard.web.formatting.FormRenderer"
FORMS_URLFIELD_ASSUME_HTTPS = True

STATIC_URL = "/static/"
STATICFILES_DIRS = [_PACKAGE / "static"]
# Served from where they are installed, so that no site needs a `collectstatic` step.
WHITENOISE_USE_FINDERS = True

_log_format = env.str("PROCTOR_LOG_FORMAT", "").lower() or ("json" if PRODUCTION else "plain")
_log_level = env.str("PROCTOR_LOG_LEVEL", "").upper() or ("INFO" if PRODUCTION else "WARNING")
if _log_format not in ("json", "plain") or _log_level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured(
        "PROCTOR_LOG_FORMAT is json or plain; PROCTOR_LOG_LEVEL is debug, info, warning or error."
    )

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"},
        "json": {"()": "leaderboard.web.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "leaderboard": {"level": _log_level},
        "django": {"handlers": [], "level": "ERROR"},
        "gunicorn.error": {"handlers": [], "propagate": True},
        "waitress.queue": {"level": "ERROR"},
    },
}
