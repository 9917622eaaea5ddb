import errno
import io
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from django import db
from django.core.files import uploadedfile
from django.core.files.storage import default_storage
from django.test import Client

from leaderboard import files
from leaderboard.submissions.models import Evaluation, Submission
from tests.leaderboard import making
from tests.pages import Page


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    own = {"BACKEND": "leaderboard.files.folders.FolderStorage", "OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": own}
    return tmp_path / "files"


def said(response):
    if "json" in response["Content-Type"]:
        return making.reason(response)
    return Page(response, 503).one("h1 + p") if "html" in response["Content-Type"] else response.text


def failing(number):
    def fail(*arguments, **options):
        raise OSError(number, os.strerror(number), "/a/private/path")

    return fail


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EIO, errno.EACCES, errno.EROFS])
def test_a_failed_write_is_unavailable_names_no_path_and_leaves_nothing(number, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(number))
    with pytest.raises(files.StorageUnavailable) as raised:
        files.save("a/b", io.BytesIO(b"content"))
    assert "/" not in str(raised.value)
    assert ("is full" in str(raised.value)) == (number == errno.ENOSPC)
    assert list(files.listing()) == []


def test_a_failed_read_is_unavailable(folder):
    files.save("a/b", io.BytesIO(b"content"))
    with files.reading("a/b") as content:
        other = os.open(folder, os.O_RDONLY)
        os.dup2(other, content.fileno())
        os.close(other)
        for size in (1, -1):
            with pytest.raises(files.StorageUnavailable):
                content.read(size)


def test_a_missing_file_is_an_ordinary_error_but_a_missing_folder_is_an_outage(folder):
    files.save("a/b", io.BytesIO(b"content"))
    with pytest.raises(FileNotFoundError), files.local_path("a/c"):
        pass
    shutil.rmtree(folder)
    with pytest.raises(files.StorageUnavailable), files.local_path("a/b"):
        pass


def test_a_job_waits_for_storage_without_spending_attempts(track, folder, settings):
    settings.WAIT_SECONDS = 3600
    making.enter("ada", track, making.exam_answers(7))
    away = folder.rename(folder.with_name("away"))
    making.work()
    job = Evaluation.objects.get()
    assert (job.state, job.attempts) == ("waiting", 0)
    away.rename(folder)
    Evaluation.objects.update(not_before=job.queued_at)
    making.work()
    assert Evaluation.objects.get().state == "scored"


@pytest.mark.parametrize("front", ["page", "api"])
@pytest.mark.parametrize("place", ["scratch", "storage"])
def test_an_upload_to_a_full_disk_is_answered_503_and_not_kept(track, monkeypatch, front, place):
    if front == "api":
        client, path = making.api_of("ada"), making.api_path(track, "submissions")
    else:
        client, path = Client(enforce_csrf_checks=True, raise_request_exception=False), "/benchmarks/quiz/main/submit/"
        client.force_login(making.user("ada"))
        client.get(path)
    module, name = (uploadedfile.tempfile, "NamedTemporaryFile") if place == "scratch" else (tempfile, "mkstemp")
    monkeypatch.setattr(module, name, failing(errno.ENOSPC))
    csrf = {"csrfmiddlewaretoken": client.cookies["csrftoken"].value, "visibility": "named"} if front == "page" else {}
    response = making.post_file(client, path, making.exam_answers(7), **csrf)
    assert response.status_code == 503
    assert "storage is full" in said(response)
    assert "private/path" not in response.text
    assert not Submission.objects.exists()


@pytest.mark.parametrize("path", ["/", "/api/v1/benchmarks", "/healthz", "/readyz"])
def test_without_its_database_the_site_answers_503(track, path):
    client = making.browser_of("ada")

    def down(*arguments):
        raise db.OperationalError("connection to server at 10.0.0.1 failed")

    with db.connection.execute_wrapper(down):
        response = client.get(path)
    assert response.status_code == 503
    assert "database does not answer" in said(response)
    assert "10.0.0.1" not in response.text


def test_the_site_is_healthy_but_not_ready_while_storage_fails(client, db):
    assert client.get("/readyz").status_code == 200
    shutil.rmtree(default_storage.location)
    Path(default_storage.location).touch()
    assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)
