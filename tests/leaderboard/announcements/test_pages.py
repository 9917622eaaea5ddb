from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.utils import timezone

from leaderboard.announcements.models import Announcement
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.operations.static_site import write_archive
from tests.leaderboard import making
from tests.leaderboard.announcements.steps import API, CONSOLE, announce, entrants
from tests.leaderboard.console.forms import console_path
from tests.pages import Page

FEED, ATOM = "/benchmarks/quiz/announcements.atom", {"": "http://www.w3.org/2005/Atom"}
MARKUP = "<script>alert(1)</script> & ]]>"


def test_an_announcement_is_previewed_posted_once_changed_and_removed(track, client):
    organiser = making.browser_of("organiser")
    previewed = announce(preview="yes")
    assert (Page(previewed).one(".announcement strong"), Announcement.objects.count()) == ("news", 0)
    assert "sends no e-mail" in previewed.context["no_mail"]
    announce(), announce()
    news = Announcement.objects.get()
    assert Page(client.get("/benchmarks/quiz/")).one(f"#announcement-{news.pk} h3") == "News"

    # From a form that was opened before someone else changed the text.
    Announcement.objects.update(text="Newer")
    stale = {"initial-title": "News", "initial-text": news.text, "title": "Better", "text": news.text}
    organiser.post(f"{CONSOLE}{news.pk}/", stale)
    [listed] = client.get(API).json()
    assert (listed["title"], listed["text"], bool(listed["edited_at"])) == ("Better", "Newer", True)

    remove = f"{CONSOLE}{news.pk}/remove/"
    assert (organiser.post(remove).status_code, Announcement.objects.count()) == (200, 1)
    assert [organiser.post(remove, {"confirmed": "removal"}).status_code for _ in range(2)] == [302, 302]
    assert client.get(API).json() == []
    assert [each.action.split()[0] for each in track.benchmark.events.all()[:3]] == ["Removed", "Changed", "Announced"]


def test_the_latest_is_noticed_on_the_board_and_the_submit_page_for_a_month(track):
    announce("Older"), announce("Latest")
    latest = {"Latest": Announcement.objects.first().get_absolute_url()}
    browser, pages = making.browser_of("ada"), [track.get_absolute_url(), f"{track.get_absolute_url()}submit/"]
    assert [Page(browser.get(each)).links(".banner") for each in pages] == [latest] * 2
    Announcement.objects.update(created_at=timezone.now() - timedelta(days=31))
    assert Page(browser.get(pages[0])).links(".banner") == {}


def test_titles_stay_text_in_pages_the_archive_and_the_feed(track, client, tmp_path):
    empty = client.get(FEED)
    assert client.get(FEED, headers={"If-None-Match": empty["ETag"]}).status_code == 304
    Benchmark.objects.update(title=f"Quiz\x0b{MARKUP}")
    announce(MARKUP, f"{MARKUP} &#12; *so*")
    write_archive(tmp_path)
    pages = [making.browser_of("organiser").get(each).text for each in ("/benchmarks/quiz/", CONSOLE)]
    pages += [(tmp_path / f"benchmarks/quiz/{each}index.html").read_text() for each in ("", "main/")]
    assert all("<script>alert" not in page and "alert(1)&lt;/script&gt; &amp; ]]&gt;<" in page for page in pages)

    feed = ElementTree.fromstring(client.get(FEED).content)
    title, summary = (feed.find(f"entry/{each}", ATOM) for each in ("title", "summary"))
    assert (title.text, title.get("type", "text"), summary.get("type")) == (MARKUP, "text", "html")
    assert ("<em>so</em>" in summary.text, "<script" in summary.text) == (True, False)
    assert feed.findtext("entry/id", None, ATOM) == f"http://testserver{Announcement.objects.get().get_absolute_url()}"


def test_a_benchmark_of_drafts_keeps_its_announcements_to_its_organisers(track, client, settings):
    settings.SENDS_MAIL = True
    entrants(track, "ada")
    Track.objects.update(state="draft")
    announce()
    assert [client.get(each).status_code for each in (FEED, API)] == [404, 404]
    assert making.browser_of("ada").post("/accounts/follow/quiz/", {"wanted": "yes"}).status_code == 404
    assert making.browser_of("ada").get("/accounts/").text.count("/accounts/follow/") == 0
    assert [each["mail"] for each in making.api_of("organiser").get(API).json()] == [None]


def test_only_organisers_write_through_the_api_and_see_the_mail(track, client, settings):
    settings.SENDS_MAIL = True
    entrants(track, "ada")
    organiser, ada, body = making.api_of("organiser"), making.api_of("ada"), {"title": "News", "text": "a\r\nb"}
    made = [each.post(API, body, "application/json") for each in (client, ada, organiser, organiser)]
    assert [each.status_code for each in made] == [401, 403, 201, 201]
    assert (made[3].json()["id"], made[3].json()["mail"]["waiting"]) == (made[2].json()["id"], 1)
    assert [(each["text"], each["mail"]) for each in ada.get(API).json()] == [("a\nb", None)]
    one = f"{API}/{made[2].json()['id']}"
    organiser.patch(one, {"text": "c"}, "application/json")
    assert client.get(one).json()["text"] == "c"
    assert [each.delete(one).status_code for each in (ada, organiser, organiser)] == [403, 204, 404]


def test_bad_announcements_are_refused_with_their_field(track):
    organiser = making.api_of("organiser")
    cases = [("title", " "), ("title", "a\r\nBcc: x@example.org"), ("title", "x" * 201), ("titel", "a")]
    for name, value in [*cases, ("text", "\0"), ("text", "\ud800"), ("text", "x" * 20_001)]:
        refused = organiser.post(API, {"title": "News", name: value}, "application/json")
        assert (refused.status_code, refused.json()["problems"][0]["where"]) == (422, name)
    refused = organiser.post(API, {"title": "News", "mail": True}, "application/json")
    assert "sends no e-mail" in refused.json()["problems"][0]["message"]
    assert list(announce(text="a\x0bb").context["form"].errors) == ["text"]
    assert not Announcement.objects.exists()


@pytest.mark.parametrize(("rows", "offered"), [({"prefix": "new"}, True), ({"key": "B"}, False)])
def test_a_switch_to_new_questions_offers_an_announcement_until_one_is_made(track, rows, offered):
    making.new_edition(track, making.json_lines(making.exam_rows(**rows)))
    organiser, offer = making.browser_of("organiser"), console_path("announce-questions", track)
    assert (offer in organiser.get(console_path("editions", track)).text) == offered
    announce(**organiser.get(offer).context["form"].initial)
    assert Announcement.objects.get().title == "Main has new test questions"
    assert offer not in organiser.get(console_path("editions", track)).text
