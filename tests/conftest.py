import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.needs import REFERENCE_DATA, missing, need_models

pytest_plugins = ["tests.ledger"]
LONGEST = ("faults/", "leaderboard/leaks/", "e2e/", "leaderboard/operations/", "leaderboard/evaluating/", "stored/")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# As in the site's own processes.
gc.set_threshold(50_000)

# Commands that tests start get the real settings.
os.environ.pop("DJANGO_SETTINGS_MODULE", None)

if REFERENCE_DATA.is_dir():
    os.environ["NLTK_DATA"] = str(REFERENCE_DATA / "nltk_data")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real benchmark files and the official scripts' outputs."""
    if not REFERENCE_DATA.is_dir():
        missing(f"no reference data at {REFERENCE_DATA} (set PROCTOR_REFERENCE_DATA)", "reference-data")
    return REFERENCE_DATA


@pytest.fixture(scope="session")
def tiny_judge_folder(tmp_path_factory):
    """A real, tiny BERT that accepts an answer holding the reference, for the words in `tests.tiny_judge.WORDS`."""
    need_models()
    from tests.tiny_judge import make_tiny_judge

    return make_tiny_judge(tmp_path_factory.mktemp("judges") / "tiny-judge")


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    """A stand-in for a language model's server, which the environment offers as `tests.endpoints.NAME`."""
    from tests.endpoints import stand_in

    with stand_in(monkeypatch, tmp_path / "cache") as server:
        yield server


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """A parallel run ends soonest if no long file starts late."""
    items.sort(key=lambda item: [not item.nodeid.startswith(f"tests/{each}") for each in LONGEST])


def pytest_make_parametrize_id(val, argname):
    """An archive holds the time of its making, and the processes of a parallel run must agree on every test's name."""
    return argname if isinstance(val, bytes) else None
