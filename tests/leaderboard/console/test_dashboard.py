from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.evaluating import monitoring
from leaderboard.queue.models import Worker
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.leaderboard.console.forms import read

pytestmark = pytest.mark.django_db
DASHBOARD = "/console/dashboard/quiz/"


def test_failures_are_grouped_by_cause_and_other_benchmarks_are_left_out(track, settings):
    settings.CHECK_IN_REQUEST_BYTES = 0
    other = making.track("other/main")
    for content in (b'{"x1": "A"}', b'{"y": "A", "z": "B"}', b'{"q0": NaN}'):
        making.graded("ann", track, content)
        making.graded("ann", other, content, "theirs")
    making.enter("ann", track, making.exam_answers(1))
    making.enter("ann", other, making.exam_answers(1), "theirs")
    assert [cause.count for cause in monitoring.failures(track.benchmark)] == [2, 1]
    page = read(DASHBOARD)
    assert page.rows("#queues")[1][:5] == ["Score", "1", "0", "0", "0"]
    jobs, fault, stage, cause, _ = page.rows("#failures")[0]
    assert (jobs, fault, stage) == ("2", "The submission's", "Score") and cause.startswith("No id in the file matches")
    assert page.one(".bars title").endswith(": 4, of which 3 failed")
    assert "theirs" not in page.root.text


def test_uploads_are_counted_on_their_day_and_regradings_are_not(track):
    for age in (0, 2, 2, 40):
        entry = making.graded("ann", track, making.exam_answers(1))
        Submission.objects.filter(pk=entry.pk).update(created_at=timezone.now() - timedelta(days=age))
    making.new_edition(track, making.json_lines(making.exam_rows(key="B")))
    assert [day.submissions for day in monitoring.days(track.benchmark)] == [0] * 27 + [2, 0, 1]


def test_a_silent_worker_is_told_from_a_live_one_and_hosts_are_not_named(track):
    Worker.objects.create(name="score@inner-host", queue="score", busy=True, seen_at=timezone.now())
    Worker.objects.create(name="run@inner-host", queue="run", seen_at=timezone.now() - timedelta(minutes=5))
    page = read(DASHBOARD)
    run, score = (row[-1] for row in page.rows("#queues")[:2])
    assert (run, score.split()[0]) == ("none alive silent seen 5 minutes ago", "busy")
    assert "inner-host" not in page.root.text
    assert making.browser_of("ann").get(DASHBOARD).status_code == 404
