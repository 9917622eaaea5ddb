"""Signing up, logging in, rate limits and mail."""

from leaderboard.settings.core import SITE_NAME
from leaderboard.settings.environment import env

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_EMAIL_CONFIRMATION_AUTHENTICATED_REDIRECT_URL = "account"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_ADAPTER = "leaderboard.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "leaderboard.accounts.forms.LoginForm",
    "signup": "leaderboard.accounts.forms.SignupForm",
    "change_password": "leaderboard.accounts.forms.ChangePasswordForm",
    "set_password": "leaderboard.accounts.forms.SetPasswordForm",
    "reset_password": "leaderboard.accounts.forms.ResetPasswordForm",
    "reset_password_from_key": "leaderboard.accounts.forms.ResetPasswordKeyForm",
}
PASSWORD_RESET_TIMEOUT = 24 * 3600

# allauth counts in the cache, which each process has to itself. `accounts.rates` counts in the database instead.
ACCOUNT_RATE_LIMITS = False
# In ten minutes; 0 is no limit. Each key ends the sentence "There have been too many ...".
RATE_LIMITS = {
    "log-ins": env.int("PROCTOR_RATE_LOG_INS", 600),
    "wrong passwords": env.int("PROCTOR_RATE_WRONG_PASSWORDS", 10),
    "wrong passwords for this account": env.int("PROCTOR_RATE_WRONG_PASSWORDS_PER_ACCOUNT", 100),
    "sign-ups": env.int("PROCTOR_RATE_SIGN_UPS", 200),
    "password resets": env.int("PROCTOR_RATE_PASSWORD_RESETS", 60),
    "messages to this address": env.int("PROCTOR_RATE_RESET_MAILS", 3),
    # This one is in a day.
    "messages to this unverified address": env.int("PROCTOR_RATE_UNVERIFIED_MAILS", 6),
    "account changes": env.int("PROCTOR_RATE_ACCOUNT_CHANGES", 20),
    "team changes": env.int("PROCTOR_RATE_TEAM_CHANGES", 60),
    "checks": env.int("PROCTOR_RATE_CHECKS", 300),
}
SITE_URL = env.str("PROCTOR_SITE_URL", "").rstrip("/")

# Under the minute after which most proxies give up on a request.
CHECK_WAIT_SECONDS = env.float("PROCTOR_CHECK_WAIT_SECONDS", 50)

_mail = env.email_url_config(env.str("PROCTOR_EMAIL_URL", "") or "dummymail://")
SENDS_MAIL = "dummy" not in _mail["EMAIL_BACKEND"]
ACCOUNT_EMAIL_VERIFICATION = "optional" if SENDS_MAIL else "none"
EMAIL_BACKEND = _mail["EMAIL_BACKEND"]
EMAIL_HOST = _mail["EMAIL_HOST"]
EMAIL_HOST_USER = _mail["EMAIL_HOST_USER"]
EMAIL_HOST_PASSWORD = _mail["EMAIL_HOST_PASSWORD"]
EMAIL_USE_TLS = _mail.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = _mail.get("EMAIL_USE_SSL", False)
EMAIL_PORT = _mail["EMAIL_PORT"] or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_TIMEOUT = 10
EMAIL_SUBJECT_PREFIX = f"[{SITE_NAME}] "
DEFAULT_FROM_EMAIL = env.str("PROCTOR_EMAIL_FROM", "") or "proctor@localhost"
LONG_JOB_SECONDS = env.float("PROCTOR_LONG_JOB_SECONDS", 300)
