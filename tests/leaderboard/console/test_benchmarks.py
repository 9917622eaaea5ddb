import pytest

from leaderboard.benchmarks.models import Benchmark
from tests.leaderboard import making
from tests.leaderboard.console.forms import press, read
from tests.leaderboard.making import browser_of

pytestmark = pytest.mark.usefixtures("track")


def test_texts_links_and_the_citation_reach_the_public_page_as_text():
    links = "Training set: https://example.org/train.zip\r\n\r\nhttps://example.org/"
    texts = {"description": "**Bold** <script>x</script> [a](javascript:x)", "citation": "@misc{<i>}"}
    press("organiser", "/console/texts/quiz/", title="Quiz", links=links, **texts)
    assert Benchmark.objects.get().links == [
        {"label": "Training set", "url": "https://example.org/train.zip"},
        {"label": "https://example.org/", "url": "https://example.org/"},
    ]
    page = read("/benchmarks/quiz/", "a")
    assert "Bold" in page.all("strong") and "@misc{<i>}" in page.all("pre")
    assert not page.all("main script, [href^=javascript]")
    assert read("/console/texts/quiz/").one("#id_links").startswith("Training set https://example.org/train.zip")


@pytest.mark.parametrize("url", ["javascript:alert(1)", "data:text/html,x", "//example.org", "ftp://example.org/a"])
def test_a_link_must_be_a_web_address(url):
    [refusal] = press("organiser", "/console/texts/quiz/", title="Q", links=f"Label {url}").alerts
    assert refusal.startswith("Line 1 must end in an address")
    assert Benchmark.objects.get().links == []


def test_the_preview_names_a_malformed_formula():
    text = r"$x^$ $\frac{a}{b}$ $\frac{a$ $\alhpa$ $\left\{ a \right.$"
    assert press("organiser", "/console/preview/quiz/", text=text).all(".banner code") == ["x^", r"\frac{a", r"\alhpa"]


def test_organisers_add_and_remove_each_other_but_one_stays():
    second, first = making.user("Second"), making.user("organiser")
    assert "Nobody has that username" in press("organiser", "/console/organisers/quiz/", username="nobody").alerts[0]
    press("organiser", "/console/organisers/quiz/", username="second")
    press("Second", f"/console/organisers/quiz/{first.pk}/remove/")
    assert browser_of("organiser").get("/console/benchmarks/quiz/").status_code == 404
    assert "keeps at least one" in press("Second", f"/console/organisers/quiz/{second.pk}/remove/").statuses[0]


def test_the_log_can_be_searched_and_holds_only_this_benchmarks_changes():
    making.track("other/elsewhere")
    press("organiser", "/console/texts/quiz/", title="A new title")
    logged = [what for _, _, what in read("/console/log/quiz/").rows()]
    assert logged[0].endswith("title: Quiz → A new title")
    assert [what for what in logged if "Added dataset" in what] == [
        "Added dataset version 1 to Main, with 10 test items."
    ]
    assert [what for _, _, what in read("/console/log/quiz/?q=organiser").rows()] == logged[:1]
    assert browser_of("organiser").get("/console/log/quiz/", {"q": "\0"}).status_code == 200
