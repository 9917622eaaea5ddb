"""Folders that come through the API or the console, and copying a track."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.pages import put_page
from leaderboard.catalogue.applying import apply_folder
from leaderboard.catalogue.file.folders import Folder
from leaderboard.catalogue.models import Application
from tests.leaderboard import making
from tests.leaderboard.catalogue.folders import PHASES, QUIZ, answers, questions, write
from tests.leaderboard.console.forms import read


@pytest.fixture(autouse=True)
def organiser(db):
    return making.user("organiser", is_organiser=True)


def zip_of(toml=QUIZ, top="", **others):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in {"benchmark.toml": toml, "test.jsonl": questions(), **others}.items():
            archive.writestr(top + name, data)
    return SimpleUploadedFile("quiz.zip", content.getvalue())


def sent(who, file, slug="quiz", **fields):
    api = making.api_of(who)
    response = api.post(f"/api/v1/benchmarks/{slug}/apply", {"file": file, **fields})
    if response.status_code != 202:
        return response.status_code
    assert (response.json()["status"], response.json()["plan"]) == ("queued", None)
    making.work()
    return api.get(f"/api/v1/applications/{response.json()['id']}").json()


def test_a_worker_applies_a_folder_and_its_sender_becomes_the_organiser(organiser):
    assert not sent("organiser", zip_of(), dry_run=True)["plan"]["applied"]
    assert not Benchmark.objects.exists()
    answer = sent("organiser", zip_of(top="quiz/"))
    assert (answer["plan"]["applied"], answer["waiting"], answer["stuck"]) == (True, [], [])
    assert list(Benchmark.objects.get().organisers.all()) == [organiser]
    assert not Application.objects.exclude(archive="").exists()


def test_only_its_organisers_apply_or_download_a_benchmark():
    assert sent("ann", zip_of()) == 403
    number = sent("organiser", zip_of())["id"]
    making.user("rival", is_organiser=True)
    assert sent("rival", zip_of()) == 403
    assert sent("rival", zip_of(QUIZ.replace("Quiz", "Taken")), "another")["status"] == "failed"
    making.browser_of("rival").post(reverse("console:apply"), {"file": zip_of(QUIZ.replace("Quiz", "Taken"))})
    making.work()
    assert Application.objects.latest("pk").state == "failed"
    for route in ("benchmarks/quiz/folder", f"applications/{number}"):
        codes = [making.api_of(who).get(f"/api/v1/{route}").status_code for who in ("rival", "organiser")]
        assert codes == [404, 200]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (zip_of(**{"../escape": "x"}), "leads out of the archive"),
        (SimpleUploadedFile("benchmark.toml", QUIZ.encode()), "zip or tar"),
        (zip_of(QUIZ.replace('"none"', '"/etc"')), "Name the judge"),
    ],
)
def test_what_cannot_be_trusted_is_refused(file, message):
    answer = sent("organiser", file)
    assert (answer["status"], message in answer["problems"][0]["message"]) == ("failed", True)


def test_only_the_files_that_the_toml_names_are_packed(tmp_path):
    write(tmp_path / "quiz", 'rules = { file = "terms.jsonl" }' + QUIZ, terms=b"Terms", private=b"{}")
    Folder(tmp_path / "quiz").pack(tmp_path / "packed.zip")
    assert zipfile.ZipFile(tmp_path / "packed.zip").namelist() == ["benchmark.toml", "terms.jsonl", "test.jsonl"]


def test_the_console_applies_only_the_risks_that_its_plan_showed():
    sent("organiser", zip_of())
    making.graded("ann", Track.objects.get(), answers())
    browser = making.browser_of("organiser")
    page = browser.post(reverse("console:apply"), {"file": zip_of(QUIZ.replace("main", "other"))}).url

    def confirm():
        making.work()
        browser.post(page, {"confirmed": list(browser.get(page).context["plan"]["risks"])})

    confirm()
    making.enter("bob", Track.objects.get(), answers())
    making.work()
    assert Track.objects.get().slug == "main"
    confirm()
    making.work()
    assert (Track.objects.get().slug, browser.get(page).context["plan"]["applied"]) == ("other", True)


def test_a_plan_left_open_removes_nothing_that_it_did_not_show():
    sent("organiser", zip_of())
    browser = making.browser_of("organiser")
    page = browser.post(reverse("console:apply"), {"file": zip_of('summary = "New"' + QUIZ)}).url
    making.work()
    assert read(page).all("#plan .facts dd .note") == ["summary: New"]
    assert page in read(reverse("console:index")).links().values()
    put_page(None, Track.objects.get().benchmark, "faq", {"title": "FAQ", "text": "Ask."})
    for expected in (("Plan for quiz", 1), ("Applied to quiz", 0)):
        browser.post(page)
        making.work()
        assert (read(page).heading, Benchmark.objects.get().pages.count()) == expected


def test_a_plans_report_says_how_each_set_was_read():
    page = making.browser_of("organiser").post(reverse("console:apply"), {"file": zip_of()}).url
    making.work()
    assert read(page).all("details h3")[0] == "Fields of the test set"


def test_a_copy_of_a_track_is_a_draft_with_its_phases_and_no_entries(tmp_path, organiser):
    apply_folder(write(tmp_path, QUIZ + "total_quota = 7" + PHASES), organiser)
    making.graded("ann", Track.objects.first(), answers())
    address = reverse("console:copy-track", args=["quiz", "main"])
    codes = [making.browser_of("organiser").post(address, {"slug": "de", "title": "German"}).status_code for _ in "12"]
    assert codes == [302, 422]
    shown = ("phase", "total_quota", "opens_at", "keeps_test_set", "edition__version__test_digest", "edition__settings")
    copied, original = (Track.objects.filter(slug=slug) for slug in ("de", "main"))
    assert list(copied.values_list(*shown)) == list(original.values_list(*shown))
    assert set(copied.values_list("state", "submissions")) == {("draft", None)}
