"""A form that was left open undoes nobody's change, and one that is sent twice makes nothing twice."""

from datetime import UTC, datetime

import pytest
from django.test import Client
from django.urls import reverse

from grading.problems import BadInput
from leaderboard.accounts.membership import accept, found_team, invite
from leaderboard.accounts.models import User
from leaderboard.benchmarks import organising
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.revising.models import Draft
from tests.leaderboard import making
from tests.leaderboard.console import drafting
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.making import browser_of, exam_answers, graded, json_lines, user
from tests.leaderboard.open_forms import OpenForm
from tests.pages import Page

pytestmark = pytest.mark.django_db


def two(path, having, who="organiser"):
    return OpenForm(who, path, having), OpenForm(who, path, having)


def fresh(row):
    row.refresh_from_db()
    return row


def test_a_teammates_form_does_not_republish_an_entry(track):
    team = found_team(user("a"), "Owls")
    invite(user("a"), user("b").username)
    accept(user("b"), team.pk)
    entry = graded("a", track, exam_answers(5), system={"ensemble": True, "training_data": "One\nTwo"})
    stale, other = (OpenForm(who, f"/submissions/{entry.pk}/edit/", "visibility") for who in "ab")
    assert other.save(visibility="private", training_data="Three", trained_on_dev="on")
    assert stale.save(organisation="A lab", ensemble=None)
    system = fresh(entry).system
    assert (entry.visibility, entry.trained_on_dev) == ("private", True)
    assert (system.organisation, system.ensemble, system.training_data) == ("A lab", False, "Three")


def test_a_rules_form_restores_no_deadline_and_no_quota():
    track = making.track(rules={"closes_at": datetime(2090, 1, 1, 12, 0, 30, tzinfo=UTC), "time_zone": "Asia/Tokyo"})
    stale, other = two(console_path("track", track), "daily_quota")
    assert stale.save()
    assert fresh(track).closes_at.second == 30
    assert other.save(closes_at="2091-01-01T09:00", daily_quota=2, needs_review="on")
    assert stale.save(title="Renamed")
    assert (fresh(track).title, track.daily_quota, track.needs_review) == ("Renamed", 2, True)
    assert track.closes_at == datetime(2091, 1, 1, tzinfo=UTC)
    assert not stale.save(time_zone="UTC")
    assert "been changed meanwhile" in stale.page.alerts[-1]


def test_two_changes_to_one_field_are_told_once_and_the_same_change_twice_is_not(track):
    stale, other = two(console_path("track", track), "daily_quota")
    assert other.save(daily_quota=2)
    assert other.save(daily_quota=2)
    assert not stale.save(daily_quota=9, title="Renamed")
    assert stale.page.alerts[-1].startswith('This has been changed meanwhile, to "2"')
    assert fresh(track).daily_quota == 2
    assert stale.save()
    assert (fresh(track).daily_quota, track.title) == (9, "Renamed")


def test_texts_and_references_keep_what_another_organiser_saved(track):
    links = [{"label": "Data", "url": "https://example.org/"}]
    Benchmark.objects.update(rules="One.\n\nTwo.\n", summary="Old", links=links)
    stale, other = two(reverse("console:texts", args=["quiz"]), "rules")
    assert other.save(summary="New", links="")
    assert stale.save(rules="Three.")
    assert Benchmark.objects.values_list("summary", "rules", "links").get() == ("New", "Three.", [])

    row = track.references.create(system="People", source="A paper", scores={"accuracy": 90.5})
    stale, other = two(console_path("reference", track, row.pk), "source")
    assert other.save(score_accuracy=91)
    assert stale.save(source="Another paper")
    assert (fresh(row).source, row.scores) == ("Another paper", {"accuracy": 91})


def test_a_scoring_form_drops_no_private_share_and_a_label_form_no_correction():
    rows = [{"id": f"q{n}", "question": f"Why {n}?", "answer": ["one", "two"]} for n in range(40)]
    track = making.track(test=json_lines(rows), scorer="open-qa", settings={"judge": "none"})

    def saved(form, **typed):
        assert form.save(**typed)
        making.work()
        drafting.save(Draft.objects.get())
        return fresh(track).edition

    stale, other = two(console_path("scoring", track), "private_percent")
    saved(other, private_percent=50)
    edition = saved(stale, questions_public="on")
    assert (edition.private_percent, edition.version.questions_public) == (50, True)

    stale, other = two(console_path("labels", track) + "?q=q3", "note")
    first, second, third = (name for name in stale.fields if name.startswith("label-"))
    saved(other, **{first: "uno", third: "tres"})
    saved(stale, **{second: "dos"})
    assert "label of q3: uno · two · tres → uno · dos · tres" in read("/console/log/quiz/").all("tbody small")


def test_an_old_review_page_does_not_lift_a_disqualification(track):
    entry = graded("a", track, exam_answers(5))
    stale, other = two(console_path("entry", track, entry.pk), "seen")
    other.save(standing="disqualified", standing_reason="Copied")
    stale.save(standing="hidden", standing_reason="Looks odd")
    assert (fresh(entry).standing, entry.standing_reason) == ("disqualified", "Copied")
    assert "been changed meanwhile" in stale.page.alerts[0]
    assert stale.fields["standing_reason"] == ["Looks odd"]

    stale, other = two(stale.path, "seen")
    other.save(standing="accepted")
    assert not stale.save(standing="disqualified")
    assert stale.save(standing="disqualified")
    assert fresh(entry).standing == "disqualified"


def test_the_admins_forms_save_only_what_was_changed(track):
    user("root", is_superuser=True, is_staff=True)
    ada, bo = user("ada"), user("bo")
    stale, other = two(reverse("admin:accounts_user_change", args=[ada.pk]), "initial-is_active", "root")
    assert other.save(is_active=None)
    assert stale.save(is_organiser="on")
    assert (fresh(ada).is_active, ada.is_organiser) == (False, True)

    organiser = user("organiser")
    track.benchmark.organisers.add(user("leaving"))
    stale, other = two(reverse("admin:benchmarks_benchmark_change", args=[track.benchmark_id]), "rules", "root")
    assert other.save(organisers=[organiser.pk, bo.pk], summary="New")
    assert stale.save(organisers=[*stale.fields["organisers"], user("cy").pk], summary="New")
    assert {each.username for each in track.benchmark.organisers.all()} == {"organiser", "bo", "cy"}


def test_the_account_form_keeps_an_address_that_was_changed_in_another_tab(settings):
    settings.SENDS_MAIL = True
    ada = User.objects.create_user("ada", "old@example.org", "a long password")
    stale, other = two(reverse("account"), "email", "ada")
    assert other.save(email="new@example.org", password="a long password")
    assert stale.save(wants_mail=None if ada.wants_mail else "on", password="a long password")
    assert (fresh(ada).email, ada.wants_mail) == ("new@example.org", not User().wants_mail)


def test_a_second_click_makes_nothing_and_leads_where_the_first_did(track):
    organiser = browser_of("organiser")
    made = {"title": "New", "slug": "new", "summary": "Words"}
    row = {"system": "People", "source": "A paper", "score_accuracy": 90}
    for path, data in [
        (reverse("console:new-benchmark"), made),
        (reverse("console:new-track", args=["quiz"]), made),
        (console_path("references", track), row),
    ]:
        assert organiser.post(path, data).url == organiser.post(path, data).url
    assert (Benchmark.objects.count(), Track.objects.count(), track.references.count()) == (2, 2, 1)
    assert (
        "already exists" in press("organiser", reverse("console:new-benchmark"), **made | {"title": "Other"}).alerts[0]
    )

    # As when both clicks have passed the form's check before either is saved.
    with pytest.raises(BadInput, match="has just been taken"):
        organising.create_benchmark(user("organiser"), made)
    with pytest.raises(BadInput, match="has just been taken"):
        organising.create_track(user("organiser"), track.benchmark, {"slug": "new"})


def test_rolling_back_twice_begins_one_edition(track):
    making.new_edition(track, json_lines(making.exam_rows(key="B")))
    drafting.act(track, "roll-back", 1)
    assert "already scores as edition 1 did" in drafting.act(track, "roll-back", 1).statuses[0]
    assert track.editions.count() == 3


def test_reloading_the_tokens_page_makes_no_second_token():
    assert "proctor_" in press("ada", reverse("tokens"), name="laptop").root.text
    assert "shown only once" in press("ada", reverse("tokens"), name="laptop").alerts[0]
    assert user("ada").tokens.count() == 1


def test_a_form_from_before_a_log_in_gets_a_page_of_the_site():
    response = Client(enforce_csrf_checks=True).post(reverse("account_logout"))
    assert "logged in or out in another tab" in Page(response, 403).one("h1 + p")


def test_a_time_typed_for_a_zone_that_has_changed_is_not_saved_unseen(track):
    stale, other = two(console_path("track", track), "daily_quota")
    assert other.save(time_zone="Etc/GMT+12")
    assert not stale.save(closes_at="2091-01-01T23:59")
    assert "Anywhere on Earth" in stale.page.one(".errorlist li")


def test_an_open_draft_follows_what_was_saved_meanwhile():
    track = making.track(test=json_lines(making.exam_rows(40)), private_percent=50)
    stale = drafting.upload(track, dev=json_lines(making.exam_rows(prefix="d")), private_percent=50)
    drafting.save(drafting.rescore(track, {"private_percent": 60}))
    assert "Here is a new report" in drafting.save(stale).statuses[0]
    making.work()
    drafting.save(stale)
    assert (fresh(track).edition.private_percent, track.edition.version.dev_size) == (60, 10)


def test_a_reference_is_added_to_a_label_that_has_lost_one_meanwhile():
    rows = [{"id": "q", "question": "Why?", "answer": ["one", "two"]}]
    track = making.track(test=json_lines(rows), scorer="open-qa", settings={"judge": "none"})
    stale, other = two(console_path("labels", track) + "?q=q", "note")
    first, _, new = (name for name in stale.fields if name.startswith("label-"))
    assert other.save(**{first: ""})
    making.work()
    drafting.save(Draft.objects.get())
    assert stale.save(**{new: "three"})
    assert list(Draft.objects.get().corrections["q"].values()) == [["two", "three"]]


@pytest.mark.parametrize(
    ("page", "then"), [("http://testserver/accounts/tokens/", "tokens/"), ("https://example.org/", "tokens/1/revoke/")]
)
def test_a_button_pressed_after_a_log_out_leads_back_to_its_page(client, page, then):
    response = client.post("/accounts/tokens/1/revoke/", headers={"Referer": page})
    assert response.url == f"/accounts/login/?next=/accounts/{then}"


def test_a_report_that_has_been_made_again_is_not_saved_unseen(track):
    draft = drafting.rescore(track, {"questions_public": "on"})
    stale = OpenForm("organiser", draft.get_absolute_url(), "seen")
    press("organiser", console_path("read-draft-again", track, draft.pk))
    making.work()
    saving = console_path("save-draft", track, draft.pk)
    assert "nothing was saved" in press("organiser", saving, **stale.fields).statuses[0]
    fields = OpenForm("organiser", draft.get_absolute_url(), "seen").fields
    assert "Saved." in press("organiser", saving, **fields).statuses[0]
