import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from leaderboard.benchmarks.models import Admission, AuditEvent
from leaderboard.console.admin import ReadOnly, UserAdmin
from tests.leaderboard import making
from tests.leaderboard.console.forms import filled, press
from tests.leaderboard.making import browser_of, exam_answers, graded

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def operator():
    return making.user("operator", is_staff=True, is_superuser=True)


def page_of(row, what="change"):
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{what}", args=[row.pk])


def save(row, **changes):
    form = browser_of("operator").get(page_of(row)).context["adminform"].form
    page = press("operator", page_of(row), **filled(form, **changes))
    row.refresh_from_db()
    return page


def last_change():
    event = AuditEvent.objects.first()
    return event.actor_name, event.changes


def test_the_admin_never_checks_a_password(operator):
    operator.set_password("the right one")
    operator.save()
    client, credentials = Client(), {"username": "operator", "password": "the right one"}
    assert client.post("/admin/login/", credentials).url == "/accounts/login/?next=/admin/"
    assert client.get("/admin/").status_code == 302
    assert browser_of("a").post("/admin/login/", credentials).status_code == 403


def test_the_operator_makes_an_organiser_and_that_is_logged():
    user = making.user("a")
    save(user, is_organiser=True)
    assert user.is_organiser
    assert last_change() == ("operator", {"is_organiser": ["no", "yes"]})


def test_the_operator_creates_an_account_and_sets_its_password():
    client = browser_of("operator")
    password = {"password1": "a long password", "password2": "a long password", "usable_password": "true"}
    client.post("/admin/accounts/user/add/", {"username": "new", **password})
    client.post(f"/admin/accounts/user/{making.user('new').pk}/password/", password)
    assert [event.action for event in AuditEvent.objects.all()] == [
        "Set the password of new.",
        "Created the account new.",
    ]


def test_a_track_obeys_the_consoles_rules(track):
    assert "needs a quota" in save(track, daily_quota="").alerts[0]
    assert "one item in each slice" in save(track, show_slices=True).one("#id_confirmed")
    assert (track.daily_quota, track.show_slices) == (5, False)
    save(track, show_slices=True, confirmed="slices")
    assert last_change() == ("operator", {"show_slices": ["no", "yes"]})


def test_a_benchmarks_texts_and_organisers_obey_them_too(track):
    benchmark = track.benchmark
    assert "keeps at least one" in save(benchmark, title="Lost", organisers=[]).one(".messagelist .error")
    assert benchmark.title == "Quiz"
    save(benchmark, title="New", organisers=[making.user("b").pk])
    assert (benchmark.title, benchmark.organisers.get().username) == ("New", "b")
    assert benchmark.events.filter(actor_name="operator").count() == 3


def test_entries_and_requests_obey_them_too(track):
    entry = graded("a", track, exam_answers(1))
    assert "Give a reason" in save(entry, standing="disqualified").one(".messagelist .error")
    save(entry, standing="hidden", standing_reason="Spam")
    assert last_change() == ("operator", {"standing": ["accepted", "hidden"], "standing_reason": ["", "Spam"]})
    save(Admission.objects.create(track=track, team=entry.team), state="approved")
    assert last_change() == ("operator", {"state": ["asked", "approved"]})


def test_every_page_opens_and_nothing_can_be_deleted_or_rewritten(track):
    entry = graded("a", track, exam_answers(1))
    client = browser_of("operator")
    for model, pages in admin.site._registry.items():
        assert isinstance(pages, ReadOnly | UserAdmin)
        assert (
            client.get(reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")).status_code == 200
        )
        if row := model._default_manager.first():
            assert track.benchmark.secret not in client.get(page_of(row), follow=True).text
            assert client.post(page_of(row, "delete"), {"post": "yes"}).status_code == 403
    for fixed in (track.edition, track.edition.version, entry.evaluations.get(), AuditEvent.objects.first()):
        assert client.post(page_of(fixed), {}).status_code == 403
