"""The container's entry script and settings as plain processes: nginx, gunicorn, PgBouncer, Redis with TLS, and S3.

The web server and the worker have data folders of their own, as they would on two machines.
"""

import json
import os
import re
import ssl
import threading
from contextlib import closing, suppress
from http.client import HTTPSConnection
from types import SimpleNamespace

import httpx
import pytest
from django.core.files.base import ContentFile

from leaderboard.files import StorageUnavailable, attachment
from leaderboard.files.buckets import BucketStorage
from tests.leaderboard.operations import example_site
from tests.needs import ROOT, proctor
from tests.servers import HOST, PRODUCTION, pgbouncer, seaweed, tls_proxy, tls_redis
from tests.sites import Site, free_port, new_site, until

pytestmark = pytest.mark.slow
ENTRY = [ROOT / "docker/entrypoint.sh"]
ANSWERS = example_site.ANSWERS


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp
    with (
        seaweed(folder("s3")) as (s3, bucket),
        new_site(folder("web"), "servers", PRODUCTION | bucket | {"PROCTOR_METRICS_TOKEN": "scrape"}) as site,
        tls_proxy(folder("proxy"), site.url) as (port, plain_port, certificate),
        pgbouncer(folder("pool"), site.env["DATABASE_URL"]) as pooled,
        tls_redis(folder("redis")) as (redis, authority),
    ):
        site.env |= {"DATABASE_URL": pooled, "REDIS_URL": f"rediss://127.0.0.1:{redis}/0?ssl_ca_certs={authority}"}
        other = Site(folder("worker"))
        other.env = site.env | {"PROCTOR_DATA_DIR": other.env["PROCTOR_DATA_DIR"]}
        try:
            # All three find an empty database, and migrate it at once.
            worker = other.spawn("worker", "--queue", "score", program=ENTRY)
            scheduler = other.spawn("scheduler", program=ENTRY)
            site.start_gunicorn()
            token = site.call(example_site.fill)
            plain = site.http
            trust = ssl.create_default_context(cafile=certificate)
            options = {"headers": {"Host": HOST}, "verify": trust, "trust_env": False, "timeout": 120}
            site.http = httpx.Client(base_url=f"https://127.0.0.1:{port}", **options)
            yield SimpleNamespace(
                site=site,
                other=other,
                bucket=bucket,
                plain=plain,
                plain_port=plain_port,
                trust=trust,
                token=token,
                s3=s3,
                worker=worker,
                scheduler=scheduler,
            )
        finally:
            other.stop()


def test_a_worker_that_shares_no_disk_grades_an_upload_and_logs_its_id(stack):
    graded = stack.site.grade(stack.token, "quiz/main", ANSWERS)
    assert graded["scores"]["accuracy"]["value"] == 70
    assert not (stack.site.folder / "data/files").exists()
    assert not (stack.other.folder / "data/files").exists()

    def about_it(machine):
        lines = [json.loads(line) for line in machine.log.read_text().splitlines()]
        return [line for line in lines if line.get("submission") == graded["id"]]

    assert about_it(stack.site)
    assert until(lambda: about_it(stack.other), "the worker's log line")[-1]["queue"] == "score"


def test_behind_the_proxy_a_form_is_accepted_and_cookies_are_secure(stack):
    page = stack.site.http.get("/accounts/login/")
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    form = {"login": "ada", "password": example_site.PASSWORD}
    form["csrfmiddlewaretoken"] = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
    headers = {"Origin": f"https://{HOST}", "Cookie": f"csrftoken={page.cookies['csrftoken']}"}
    answer = stack.site.http.post("/accounts/login/", data=form, headers=headers)
    stack.site.http.cookies.clear()
    assert answer.status_code == 302
    assert "Secure" in next(each for each in answer.headers.get_list("set-cookie") if each.startswith("sessionid"))
    assert stack.site.http.get("/static/site.css").status_code == 200


def test_the_proxy_takes_a_large_body_only_from_a_known_sender(stack):
    large = ANSWERS + b" " * 2**21
    assert stack.site.grade(stack.token, "quiz/main", large)["status"] == "scored"
    port = stack.site.http.base_url.port
    for header in (("Content-Length", str(30 * 2**30)), ("Transfer-Encoding", "chunked")):
        with closing(HTTPSConnection("127.0.0.1", port, context=stack.trust, timeout=30)) as client:
            client.putrequest("POST", "/api/v1/benchmarks/quiz/tracks/main/submissions")
            client.putheader("Authorization", "Bearer forged")
            client.putheader(*header)
            client.endheaders()
            answer = client.getresponse()
            assert (answer.status, "token" in json.load(answer)["problems"][0]["message"]) == (401, True)


def test_the_proxy_sends_plain_http_on_to_https(stack):
    answer = stack.plain.get(f"http://127.0.0.1:{stack.plain_port}/quiz/?page=2", headers={"Host": HOST})
    assert (answer.status_code, answer.headers["Location"]) == (301, f"https://{HOST}/quiz/?page=2")


def test_plain_http_gets_only_the_probes(stack):
    assert stack.plain.get("/", headers={"Host": HOST}).headers["Location"] == f"https://{HOST}/"
    assert stack.plain.get("/").status_code == 400
    assert [stack.plain.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [200, 200, 401]
    assert "proctor_queue_depth" in stack.plain.get("/metrics", headers={"Authorization": "Bearer scrape"}).text


def test_a_backup_made_during_uploads_is_whole_on_sqlite_and_in_another_part_of_the_bucket(stack, tmp_path):
    done, accepted = threading.Event(), []

    def upload():
        while not done.wait(0.25):
            accepted.append(stack.site.submit(stack.token, "quiz/main", ANSWERS).raise_for_status().json()["id"])

    uploader = threading.Thread(target=upload)
    uploader.start()
    try:
        before = list(until(lambda: accepted, "an upload"))
        made = proctor("backup", tmp_path / "site.zip", env=stack.site.env)
    finally:
        done.set()
        uploader.join()
    assert made.returncode == 0 and "warning" not in made.stderr, made.stderr
    with new_site(tmp_path, env=stack.bucket | {"PROCTOR_S3_PREFIX": "proctor-copy"}, empty=True) as copy:
        copy.run("restore", tmp_path / "site.zip")
        scores = copy.call(example_site.grade_the_rest)
    assert set(before) <= set(scores)
    assert {scores[id] for id in accepted if id in scores} == {70}


def bucket_storage(stack, **changes):
    names = {"bucket_name": "BUCKET", "endpoint_url": "ENDPOINT", "region_name": "REGION"}
    names |= {"access_key": "ACCESS_KEY", "secret_key": "SECRET_KEY"}
    options = {option: stack.bucket[f"PROCTOR_S3_{name}"] for option, name in names.items()}
    return BucketStorage(location="direct", **options | changes)


def test_a_bucket_holds_a_large_file_and_calls_a_missing_one_missing(stack):
    storage, content = bucket_storage(stack), os.urandom(9 * 2**20)
    storage.save("a/b", ContentFile(content))
    assert [(file.name, file.size) for file in storage.listing()] == [("a/b", len(content))]
    assert b"".join(attachment(storage.reader("a/b"), "b")) == content
    storage.delete("a/b")
    with pytest.raises(FileNotFoundError):
        storage.reader("a/b")


@pytest.mark.parametrize("fault", ["bucket_name", "secret_key", "endpoint_url"])
def test_a_missing_bucket_a_wrong_key_and_a_dead_server_are_outages(stack, fault):
    wrong = f"http://127.0.0.1:{free_port()}" if fault == "endpoint_url" else "wrong"
    storage = bucket_storage(stack, **{fault: wrong})
    actions = [lambda: storage.reader("a"), lambda: storage.exists("a"), lambda: list(storage.listing())]
    # SeaweedFS makes a missing bucket when a file is put in it.
    for action in actions if fault == "bucket_name" else [*actions, lambda: storage.save("a", ContentFile(b"a"))]:
        with pytest.raises(StorageUnavailable):
            action()


def test_the_s3_server_of_these_tests_listens_only_on_loopback(stack):
    assert {each.laddr.ip for each in stack.s3.net_connections()} == {"127.0.0.1"}


def test_a_worker_that_is_told_to_stop_finishes_its_job_first(stack):
    site = stack.site
    # Once this one is graded, the queue is empty and the worker is idle.
    site.grade(stack.token, "quiz/main", ANSWERS)
    assert proctor("alive", env=site.env).returncode == 0
    stack.worker.suspend()
    accepted = site.submit(stack.token, "quiz/main", ANSWERS).json()["id"]
    # With storage frozen, the worker stays inside the job for as long as the test needs.
    stack.s3.suspend()
    try:
        stack.worker.resume()
        site.wait_for(stack.token, accepted, ["running"])
        stack.worker.terminate()
        with suppress(TimeoutError):
            until(stack.worker.poll, "a worker that does not wait", seconds=1)
        assert stack.worker.poll() is None
    finally:
        stack.s3.resume()
    assert stack.worker.wait(60) == 0
    assert site.submission(stack.token, accepted)["status"] == "scored"
    assert proctor("alive", env=site.env).returncode == 1
    stack.worker = stack.other.spawn("worker", "--queue", "score", program=ENTRY)


def test_the_scheduler_stops_in_good_order(stack):
    until((stack.other.folder / "data/scheduler-alive").exists, "the scheduler")
    stack.scheduler.terminate()
    assert stack.scheduler.wait(60) == 0
