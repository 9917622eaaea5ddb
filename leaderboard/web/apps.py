"""Setting up the data folder, the secret key and the process, when Django starts."""

import os
import secrets
import tempfile
from contextlib import suppress

from django.apps import AppConfig
from django.conf import settings
from threadpoolctl import threadpool_limits

from grading.collector import collect_seldom


class WebConfig(AppConfig):
    name = "leaderboard.web"

    def ready(self) -> None:
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        settings.SCRATCH_DIR.mkdir(exist_ok=True)
        if settings.GENERATES_KEY:
            settings.SECRET_KEY = _generated_key()


def tune_process() -> None:
    """Changes process-wide settings, so only the site's own servers and workers call it."""
    collect_seldom()
    # On a busy machine, BLAS threads that spin as they wait for each other make a small product far slower.
    threadpool_limits(1, user_api="blas")


def _generated_key() -> str:
    path = settings.DATA_DIR / "secret-key"
    if not path.exists():
        # Linked into place whole, so that processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=settings.DATA_DIR) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()
