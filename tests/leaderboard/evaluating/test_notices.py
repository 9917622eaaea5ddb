import socket
from datetime import timedelta

import pytest
from django.db.models import F

from leaderboard.accounts import membership
from leaderboard.accounts.models import User
from leaderboard.evaluating.notices import send_due_notices
from leaderboard.submissions.models import Evaluation
from tests.leaderboard import making
from tests.leaderboard.making import exam_answers
from tests.mail import mail_server

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _a_site_with_mail(settings, db):
    settings.SENDS_MAIL, settings.SITE_URL = True, "https://boards.example.org"
    making.user("ada", email="ada@example.org")


def long_job(track, content=None, name="Ada's model"):
    entry = making.graded("ada", track, content or exam_answers(7), name)
    Evaluation.objects.filter(submission=entry).update(queued_at=F("queued_at") - timedelta(hours=1))
    return entry


def test_a_long_job_is_told_once_and_a_quick_one_not_at_all(track, mailoutbox):
    making.graded("ada", track, exam_answers(2))
    entry = long_job(track, name="Ada's\nBcc: model")
    assert (send_due_notices(), send_due_notices()) == (1, 0)
    [mail] = mailoutbox
    assert (mail.to, mail.subject) == (["ada@example.org"], "[Proctor] Ada's Bcc: model was scored in Quiz: Main")
    assert "Accuracy: 70.000" in mail.body
    assert f"https://boards.example.org/submissions/{entry.pk}/" in mail.body


def test_a_failure_is_told_with_its_reason(track, settings, mailoutbox):
    settings.CHECK_IN_REQUEST_BYTES = 1
    long_job(track, b'{"q0": "A", "q0": "B"}')
    send_due_notices()
    assert "failed" in mailoutbox[0].subject
    assert "q0" in mailoutbox[0].body


@pytest.mark.parametrize(("rules", "edition"), [({"scores_at_close": True}, {}), ({}, {"private_percent": 50})])
def test_mail_has_no_score_that_the_page_withholds(mailoutbox, rules, edition):
    long_job(making.track(test=making.json_lines(making.exam_rows(200)), rules=rules, **edition), exam_answers(77, 200))
    send_due_notices()
    evaluation = Evaluation.objects.get()
    withheld = (evaluation.private_scores or evaluation.scores)["accuracy"]["value"]
    assert f"{withheld:.3f}" not in mailoutbox[0].body


def test_nobody_is_told_who_declined_or_has_left_the_team(track):
    membership.found_team(making.user("ada"), "Owls")
    long_job(track)
    User.objects.update(wants_mail=False)
    assert send_due_notices() == 0
    User.objects.update(wants_mail=True)
    making.user("bo", joined_team=making.user("ada").joined_team, wants_mail=False)
    membership.leave(making.user("ada"))
    assert send_due_notices() == 0


def test_a_message_waits_for_a_mail_server_that_is_down(track, settings):
    long_job(track)
    working = settings.EMAIL_BACKEND
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = unanswered.getsockname()
        assert send_due_notices() == 0
    settings.EMAIL_BACKEND = working
    assert send_due_notices() == 1


@pytest.mark.parametrize(("reply", "sent"), [("554 Taken for spam", [1, 0]), ("451 Try later", [0, 2])])
def test_a_message_refused_for_good_holds_up_no_other(track, settings, monkeypatch, tmp_path, reply, sent):
    long_job(track), long_job(track)
    with mail_server(settings, monkeypatch, tmp_path) as inbox:
        inbox.troubles["DATA", "ada@example.org"] = reply
        assert [send_due_notices(), send_due_notices()] == sent
