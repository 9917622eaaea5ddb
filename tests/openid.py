"""A real OpenID Connect provider on loopback: Django OAuth Toolkit, in a process of its own."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.needs import ROOT

CLIENT, SECRET, PASSWORD = "proctor", "the client's secret", "the provider's password"
PEOPLE = {"ada": True, "bo": False}
"""Each to whether the provider vouches for their address."""


@contextmanager
def openid_provider(folder, redirect):
    """Its issuer's address. A request waits until it has started."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", __name__, str(listener.fileno()), str(folder), redirect]
        issuer = f"http://127.0.0.1:{listener.getsockname()[1]}/o"
        process = subprocess.Popen(command, cwd=ROOT, pass_fds=[listener.fileno()])
    try:
        yield issuer
    finally:
        process.kill()
        process.wait()


def _serve(descriptor, folder, redirect):
    import django
    import waitress
    from django.conf import settings
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import include, path
    from jwcrypto.jwk import JWK

    oauth = {
        "OIDC_ENABLED": True,
        "OIDC_RSA_PRIVATE_KEY": JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode(),
        "SCOPES": {name: name for name in ("openid", "profile", "email")},
        "PKCE_REQUIRED": True,
        "OAUTH2_VALIDATOR_CLASS": "__main__.Validator",
    }
    login = {"registration/login.html": '<form method="post">{% csrf_token %}{{ form }}<button>Log in</button></form>'}
    loaders = [("django.template.loaders.locmem.Loader", login), "django.template.loaders.app_directories.Loader"]
    apps = ["django.contrib.auth", "django.contrib.contenttypes", "oauth2_provider"]
    settings.configure(
        SECRET_KEY="only for tests",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF="__main__",
        INSTALLED_APPS=apps,
        MIGRATION_MODULES={each.rpartition(".")[2]: None for each in apps},
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        # Cookies do not tell ports apart.
        SESSION_COOKIE_NAME="provider-session",
        CSRF_COOKIE_NAME="provider-csrf",
        SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(folder, "provider.sqlite3")}},
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "OPTIONS": {"loaders": loaders}}],
        STATIC_URL="/static/",
        OAUTH2_PROVIDER=oauth,
    )
    django.setup()
    from django.contrib.auth.models import User
    from django.contrib.auth.views import LoginView
    from oauth2_provider.models import Application
    from oauth2_provider.oauth2_validators import OAuth2Validator

    global Validator, urlpatterns

    class Validator(OAuth2Validator):
        def get_additional_claims(self, request):
            name = request.user.username
            return {"preferred_username": name, "email": f"{name}@example.org", "email_verified": PEOPLE[name]}

    urlpatterns = [path("o/", include("oauth2_provider.urls")), path("accounts/login/", LoginView.as_view())]
    call_command("migrate", run_syncdb=True, verbosity=0)
    for name in PEOPLE:
        User.objects.create_user(name, password=PASSWORD)
    Application.objects.create(
        client_id=CLIENT,
        client_secret=SECRET,
        redirect_uris=redirect,
        client_type="confidential",
        authorization_grant_type="authorization-code",
        algorithm="RS256",
        skip_authorization=True,
    )
    waitress.serve(get_wsgi_application(), sockets=[socket.socket(fileno=int(descriptor))])


if __name__ == "__main__":
    _serve(*sys.argv[1:])
