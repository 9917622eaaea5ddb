"""How long each kind of job may take, in seconds. Each is many times what an ordinary one needs."""

from django.conf import settings

from leaderboard.submissions.models import Check, Evaluation

# A job is allowed `JOB_SECONDS` for every so many items.
SCORED_ITEMS = 1000
JUDGED_ITEMS = 30
# A first job may have to download its model.
FETCH_SECONDS = 3600


def for_scoring(job: Evaluation | Check) -> float:
    return float(settings.JOB_SECONDS * (1 + _items(job) / SCORED_ITEMS))


def for_judging(job: Evaluation | Check) -> float:
    return float(FETCH_SECONDS + settings.JOB_SECONDS * _items(job) / JUDGED_ITEMS)


def for_running(job: Evaluation | Check) -> float:
    """Enough for three runs (the dev set, one question to time the start, the test set) and two scorings."""
    scoring = job.edition.settings["minutes"] if job.edition.program_file else 0
    return float(FETCH_SECONDS + 60 * (3 * job.edition.track.run_minutes + 2 * scoring))


def _items(job: Evaluation | Check) -> int:
    version = job.edition.version
    return version.dev_size if isinstance(job, Check) and job.against == Check.Against.DEV else version.test_size
