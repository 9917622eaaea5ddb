"""A benchmark's further pages and their images."""

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from leaderboard.benchmarks.models import Benchmark, Image, Page
from leaderboard.benchmarks.pages import put_page
from leaderboard.operations.static_site import write_archive
from tests.leaderboard import making
from tests.leaderboard.making import browser_of
from tests.leaderboard.open_forms import OpenForm

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
SVG = b'<?xml version="1.0"?>\n<!-- x --><svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


def upload(filename, content, **fields):
    sent = {"file": SimpleUploadedFile(filename, content), **fields}
    return browser_of("organiser").post("/console/pages/quiz/", sent)


def read(response):
    return BeautifulSoup(response.text, "html.parser")


def test_pages_are_written_ordered_and_removed_in_the_console(track, client):
    organiser, new = browser_of("organiser"), OpenForm("organiser", "/console/new-page/quiz/", "title")
    assert not read(client.get("/benchmarks/quiz/")).select("nav.tabs")
    assert new.save(title="Data", text="First")
    assert not new.save(title="Data", text="Another")
    for _ in range(2):
        assert new.save(title="<b>Submit</b>", slug="submit", text="See [this](data.md).")
    left_open = OpenForm("organiser", "/console/pages/quiz/data/", "title")
    assert OpenForm("organiser", "/console/pages/quiz/data/", "title").save(text="Second")
    assert left_open.save(title="The data")
    organiser.post("/console/pages/quiz/submit/up/")
    assert list(Page.objects.values_list("title", "text"))[1] == ("The data", "Second")

    page = read(client.get("/benchmarks/quiz/pages/submit.html"))
    assert [tab.string for tab in page.select("nav.tabs a")] == ["Leaderboards", "<b>Submit</b>", "The data"]
    assert page.article.a["href"] == "/benchmarks/quiz/pages/data.html"
    assert organiser.post("/console/pages/quiz/data/remove/").status_code == 200
    organiser.post("/console/pages/quiz/data/remove/", {"confirmed": "page"})
    assert client.get("/benchmarks/quiz/pages/data.html").status_code == 404


def test_the_preview_saves_nothing_and_names_the_images_that_are_missing(track):
    upload("plot.png", PNG)
    text = "$x$ ![](img/plot.png) ![](lost.png) ![](https://e.org/plot.png)"
    response = browser_of("organiser").post("/console/preview/quiz/?of=rules", {"rules": text})
    assert response.context["missing"] == ["lost.png", "https://e.org/plot.png"]
    assert read(response).math and len(read(response)("img")) == 1
    assert Benchmark.objects.get().rules == ""


@pytest.mark.parametrize(
    ("content", "name"), [(b"<html><svg></svg>", "a.svg"), (b"%PDF", "a.png"), (PNG, "../a.png"), (PNG, "/a.png")]
)
def test_what_is_no_image_or_no_relative_name_is_refused(track, content, name):
    assert upload("a.png", content, name=name).status_code == 422
    assert not Image.objects.exists()


def test_an_image_is_served_as_what_it_is_and_can_run_nothing(track, client):
    upload("logo.png", SVG)
    image = Image.objects.get()
    browser_of("organiser").post(reverse("console:change-image", args=["quiz", image.pk]), {"act": "logo"})
    response = client.get(read(client.get("/")).select_one("img.logo")["src"])
    assert (response.getvalue(), response["Content-Type"]) == (SVG, "image/svg+xml")
    assert response["Content-Security-Policy"].startswith("sandbox; default-src 'none';")


def test_the_pages_and_images_of_a_draft_are_its_organisers(db, client):
    track = making.track(rules={"state": "draft"})
    upload("a.png", PNG)
    for each in (put_page(None, track.benchmark, "data", {"title": "Data"}), Image.objects.get()):
        asking = (client, browser_of("ada"), browser_of("organiser"))
        assert [who.get(each.get_absolute_url()).status_code for who in asking] == [404, 404, 200]


def test_the_archive_has_the_pages_and_no_svg_as_a_file(track, tmp_path):
    upload("a.png", PNG)
    upload("b.svg", SVG)
    put_page(None, track.benchmark, "index", {"title": "Data", "text": "![](a.png) ![](b.svg) [b](b.svg)"})
    write_archive(tmp_path)
    folder = tmp_path / "benchmarks/quiz/pages"
    article = BeautifulSoup((folder / "index.html").read_text(), "html.parser").article
    png, svg = (each["src"] for each in article("img"))
    assert (folder / png).read_bytes() == PNG
    assert svg.startswith("data:image/svg+xml;base64,") and not article.a.get("href")
    assert not list(tmp_path.rglob("image.svg"))
