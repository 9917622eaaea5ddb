import os
import re
import subprocess
import sys
from dataclasses import asdict

import pytest

from grading.limits import DEFAULT_LIMITS
from tests.needs import ROOT, proctor

SAFE = {
    "PROCTOR_PRODUCTION": "true",
    "PROCTOR_SECRET_KEY": "0123456789abcdef" * 4,
    "PROCTOR_ALLOWED_HOSTS": "a.example",
}


def test_djangos_deployment_checks_find_nothing_and_none_is_silenced(tmp_path):
    env = os.environ | SAFE | {"PROCTOR_DATA_DIR": str(tmp_path)}
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr
    assert not (tmp_path / "secret-key").exists()


@pytest.mark.parametrize(
    "unsafe",
    [
        {"PROCTOR_SECRET_KEY": "", "PROCTOR_ALLOWED_HOSTS": ""},
        {"PROCTOR_SECRET_KEY": "change-me", "PROCTOR_ALLOWED_HOSTS": "a.example, *", "PROCTOR_DEBUG": "true"},
    ],
)
def test_production_refuses_to_start_and_names_all_that_is_unsafe(tmp_path, unsafe):
    done = proctor("serve", env=SAFE | unsafe | {"PROCTOR_DATA_DIR": str(tmp_path)}, timeout=120)
    assert done.returncode == 2
    assert all(name in done.stderr for name in unsafe)
    assert "Traceback" not in done.stderr


def test_the_embedded_key_is_generated_and_private(settings):
    path = settings.DATA_DIR / "secret-key"
    assert len(settings.SECRET_KEY) >= 50
    assert (path.read_text(), path.stat().st_mode & 0o077) == (settings.SECRET_KEY, 0)


def test_the_docs_table_has_every_setting_and_no_other():
    sources = [*(ROOT / "leaderboard/settings").glob("*.py"), ROOT / "docker/gunicorn.conf.py"]
    read = {name for path in sources for name in re.findall(r"\"(PROCTOR_\w+)\"", path.read_text())}
    read |= {f"PROCTOR_MAX_{name.upper()}" for name in asdict(DEFAULT_LIMITS)}
    cells = re.findall(r"^\| (`PROCTOR_[^|]+)", (ROOT / "docs/deployment.md").read_text(), re.MULTILINE)
    assert set(re.findall(r"PROCTOR_\w+", "".join(cells))) == read
