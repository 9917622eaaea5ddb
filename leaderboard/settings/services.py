"""Where the database, the broker and the files are: in the data folder, unless the environment names a server."""

from importlib.util import find_spec
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from grading.problems import lacks_extra
from leaderboard.settings.environment import DATA_DIR, env

if _url := env.str("DATABASE_URL", ""):
    # Checked first, since django-environ warns of an unknown scheme by printing the address with its password.
    if not _url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ImproperlyConfigured("DATABASE_URL must look like postgres://user:password@host/name, or be unset.")
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "site.sqlite3"}

if _database["ENGINE"].endswith("sqlite3"):
    # A transaction that starts as a reader cannot wait for the write lock later; it fails at once.
    _database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"}
else:
    _database["OPTIONS"] = {"connect_timeout": 5} | _database.get("OPTIONS", {})
    # Such a cursor outlives its transaction, which does not work behind a pool such as PgBouncer.
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True

DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

REDIS_URL = env.str("REDIS_URL", "")
BROKER_FILE = DATA_DIR / "broker.sqlite3"

if _bucket := env.str("PROCTOR_S3_BUCKET", ""):
    if not find_spec("storages"):
        raise ImproperlyConfigured(f"S3 needs more packages. {lacks_extra('server')}")
    _storage: dict[str, Any] = {
        "BACKEND": "leaderboard.files.buckets.BucketStorage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "location": env.str("PROCTOR_S3_PREFIX", "").strip("/") or "proctor",
            "endpoint_url": env.str("PROCTOR_S3_ENDPOINT", "") or None,
            "region_name": env.str("PROCTOR_S3_REGION", "") or "us-east-1",
            "access_key": env.str("PROCTOR_S3_ACCESS_KEY", "") or None,
            "secret_key": env.str("PROCTOR_S3_SECRET_KEY", "") or None,
        },
    }
else:
    _storage = {"BACKEND": "leaderboard.files.folders.FolderStorage", "OPTIONS": {"location": DATA_DIR / "files"}}

STORAGES = {"default": _storage, "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}
DOWNLOADS_DIR = DATA_DIR / "downloads"
SCRATCH_DIR = DATA_DIR / "scratch"
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR
FILE_UPLOAD_HANDLERS = ["leaderboard.submissions.uploads.LimitedUploadHandler"]
