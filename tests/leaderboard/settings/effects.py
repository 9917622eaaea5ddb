"""A value for each documented setting, none of them its default, and what a site that has them all must do."""

import io
import json
import logging
import runpy
import zipfile
from contextlib import redirect_stdout
from functools import cache, partial

from tests.needs import ROOT

HOST, KEY = "zed.example", "0123456789abcdef" * 4
EFFECTS = {}
"""A setting's name, to its value and a function that says whether it took effect."""


def effect(**values):
    def register(shown):
        EFFECTS.update({f"PROCTOR_{name}": (str(value), shown) for name, value in values.items()})
        return shown

    return register


def without_effect():
    """Runs in a process that has those values in its environment."""
    return [name for name, (_, shown) in EFFECTS.items() if not _once(shown)]


@cache
def _once(shown):
    return shown()


def _get(path, **headers):
    from django.test import Client

    return Client().get(path, secure=True, headers={"Host": HOST} | headers)


@cache
def _track():
    from tests.leaderboard import making

    rules = {"accepts_bundles": True, "daily_quota": 100}
    return making.track(rules=rules, dev=making.json_lines(making.exam_rows(prefix="dev")))


def _send(content, door="submissions", who="a"):
    from tests.leaderboard import making

    client = making.api_of(who)
    client.post = partial(client.post, secure=True, headers={"Host": HOST})
    return making.post_file(client, making.api_path(_track(), door), content)


def _refused(content, words):
    """By the free check and by an upload alike, in the request or by a worker."""
    from leaderboard.submissions.models import Check, Evaluation
    from tests.leaderboard import making

    for door, model, key in (("check", Check, "pk"), ("submissions", Evaluation, "submission")):
        answer = _send(content, door, "refused")
        making.work()
        said = model.objects.get(**{key: answer.json()["id"]}).problems if answer.status_code == 202 else answer.text
        if words not in str(said):
            return False
    return True


def _zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def _claimed():
    from leaderboard.queue import leases
    from leaderboard.submissions.models import Evaluation

    _send(b'{"q0": "A"}')
    return leases.claim(Evaluation, "score")


@effect(SITE_NAME="Zed", PRODUCTION="true", ALLOWED_HOSTS=HOST, HSTS_SECONDS=77)
def _pages():
    page = _get("/")
    return "Zed" in page.text and "max-age=77;" in page["Strict-Transport-Security"]


@effect(SECRET_KEY=KEY)
def _signatures():
    from django.core.signing import Signer

    return Signer().sign("a") == Signer(key=KEY).sign("a")


@effect(METRICS_TOKEN="scrape")
def _metrics():
    return _get("/metrics", Authorization="Bearer scrape").status_code == 200


@effect(PROXIES=2)
def _addresses():
    from leaderboard.accounts.rates import address_of

    return address_of(_get("/", **{"X-Forwarded-For": "192.0.2.1, 192.0.2.2, 192.0.2.3"}).wsgi_request) == "192.0.2.2"


@effect(LOG_FORMAT="plain", LOG_LEVEL="debug")
def _logs():
    handler = logging.root.handlers[0]
    usual = handler.setStream(lines := io.StringIO())
    logging.getLogger("leaderboard.any").debug("Seen")
    handler.setStream(usual)
    return lines.getvalue().endswith("DEBUG leaderboard.any: Seen\n")


@effect(BIND="127.0.0.1:7", WEB_PROCESSES=5, WEB_THREADS=6)
def _gunicorn():
    found = runpy.run_path(ROOT / "docker/gunicorn.conf.py")
    return (found["bind"], found["workers"], found["threads"]) == ("127.0.0.1:7", 5, 6)


@effect(EMAIL_URL="consolemail://", EMAIL_FROM="from@zed.example", SITE_URL="https://z.example", LONG_JOB_SECONDS=0)
def _mail():
    from leaderboard.evaluating.notices import send_due_notices
    from tests.leaderboard import making

    making.user("reader", email="reader@zed.example")
    making.graded("reader", _track(), b'{"q0": "A"}')
    with redirect_stdout(io.StringIO()) as mail:
        send_due_notices()
    return "From: from@zed.example" in mail.getvalue() and "https://z.example/submissions/" in mail.getvalue()


@effect(GITHUB_CLIENT_ID="a", GITHUB_SECRET="b", ORCID_CLIENT_ID="c", ORCID_SECRET="d")
@effect(OIDC_URL="https://127.0.0.1:7", OIDC_CLIENT_ID="e", OIDC_SECRET="f", OIDC_NAME="Campus")
def _providers():
    from allauth.socialaccount.adapter import get_adapter

    clients = {(each.app.client_id, each.app.secret) for each in get_adapter().list_providers(None)}
    return clients == {("a", "b"), ("c", "d"), ("e", "f")} and "Continue with Campus" in _get("/accounts/login/").text


@effect(LEASE_SECONDS=500, WAIT_SECONDS=900, JOB_SECONDS=1000)
def _times():
    from leaderboard.queue import leases
    from leaderboard.queue.registry import performers, time_limit

    performers("score")
    job = (lease := _claimed()).job
    leased = job.lease_expires - job.started_at
    leases.wait(lease, "For a test.")
    job.refresh_from_db()
    waits = job.not_before - job.started_at
    return [seconds // 100 for seconds in (leased.seconds + 1, waits.seconds, time_limit(job))] == [5, 9, 10]


@effect(MAX_ATTEMPTS=1)
def _attempts():
    from leaderboard.queue import leases

    leases.retry(lease := _claimed())
    lease.job.refresh_from_db()
    return lease.job.state == "failed"


@effect(CHECK_IN_REQUEST_BYTES=2000, CHECK_WAIT_SECONDS=0)
def _checks():
    from unittest.mock import patch

    with patch("leaderboard.submissions.checks.sleep", side_effect=AssertionError("It waited.")):
        return [_send(b'{"q0": "A"}' + b" " * size, "check").status_code for size in (0, 2000)] == [200, 202]


@effect(MAX_ARCHIVE_FILES=1200)
def _archives():
    def of(count):
        return _zipped({"answers.json": '{"q0": "A"}'} | {f"{number}.txt": "" for number in range(count)})

    return _send(of(1100)).status_code == 202 and _refused(of(1300), "1,200")


@effect(MAX_DATASET_BYTES=50 * 1024)
def _datasets():
    from leaderboard import files
    from leaderboard.revising import drafts
    from leaderboard.submissions.uploads import Upload
    from tests.leaderboard import making

    with files.scratch_folder() as folder:
        (folder / "set").write_bytes(making.json_lines(making.exam_rows(500)))
        draft = drafts.begin(making.user("organiser"), _track(), Upload(folder / "set", "set.jsonl"))
    making.work()
    draft.refresh_from_db()
    return "50 KiB" in str(draft.problems)


@effect(MAX_HOSTED_BYTES=2048)
def _hosted_files():
    from grading.problems import BadInput
    from leaderboard.benchmarks.hosting import check_file

    try:
        check_file("README.md", ROOT / "README.md")
    except BadInput as refusal:
        return "2 KiB" in str(refusal)


@effect(MAX_ANSWER_CHARACTERS=55)
def _answers():
    return _refused(json.dumps({"q0": "x" * 56}).encode(), "55")


@effect(RUN_DISK_BYTES=12345, RUN_PROCESSES=17)
def _runs():
    from leaderboard.submissions.bundles import conditions_of

    limits = conditions_of(_track()).limits
    return (limits.disk_bytes, limits.processes) == (12345, 17)


_CODE = {"bundle.toml": 'command = ["python", "predict.py"]', "predict.py": ""}
for _name, _value, _content, _words in (
    ("MAX_PREDICTIONS_BYTES", 300 * 1024, _zipped({"a.json": "{}" + " " * 400_000}), "300 KiB"),
    ("MAX_PREDICTIONS_MEMORY", 280 * 1024, _zipped({"a.json": f'[{{"log": "{"x" * 290_000}"}}]'}), "280 KiB of memory"),
    ("MAX_ANSWER_RECORDS", 21, b'{"id": "q0", "answer": "A"}\n' * 30, "over 21 records"),
    ("MAX_JSON_DEPTH", 13, b"[" * 14 + b"]" * 14, "13"),
    ("MAX_JSON_CONTAINERS", 1500, b"[" + b"1," * 1501 + b"1]", "1,500"),
    ("MAX_BUNDLE_BYTES", 700 * 1024, _zipped(_CODE | {"weights": " " * 800_000}), "700 KiB"),
    ("MAX_BUNDLE_FILES", 23, _zipped(_CODE | {f"{number}.py": "" for number in range(30)}), "23"),
    ("PACKAGES", "false", _zipped({"bundle.toml": 'command = ["x", "{output}"]', "requirements.txt": "a"}), "fetch"),
    ("HUB_MODELS", "false", b'model = "someone/some-model"\n', "hub"),
):
    effect(**{_name: _value})(partial(_refused, _content, _words))


def _allows(action, count):
    from leaderboard.accounts import rates

    for spent in range(count + 1):
        try:
            rates.spend(action, "someone")
        except rates.RateLimited:
            return spent == count
    return False


_RATES = {
    "LOG_INS": "log-ins",
    "SIGN_UPS": "sign-ups",
    "WRONG_PASSWORDS": "wrong passwords",
    "WRONG_PASSWORDS_PER_ACCOUNT": "wrong passwords for this account",
    "PASSWORD_RESETS": "password resets",
    "RESET_MAILS": "messages to this address",
    "UNVERIFIED_MAILS": "messages to this unverified address",
    "ACCOUNT_CHANGES": "account changes",
    "TEAM_CHANGES": "team changes",
    "CHECKS": "checks",
}
for _count, (_name, _action) in enumerate(_RATES.items(), 11):
    effect(**{f"RATE_{_name}": _count})(partial(_allows, _action, _count))
