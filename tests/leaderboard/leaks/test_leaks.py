"""No route gives a secret to the wrong person.

A secret is looked for in two ways. Its mark must be in no reply. And when the secret alone is changed, no reply may
change, which also catches it in an ordering, a search, a count or an error.
"""

import difflib
import itertools
import re

import pytest
from django.db import transaction
from django.http import HttpResponse
from django.urls import path

from leaderboard.marking.models import Answer
from leaderboard.submissions.models import Evaluation, System
from tests.leaderboard.leaks import planted, walking
from tests.leaderboard.leaks.walking import Walker

pytestmark = [pytest.mark.django_db, pytest.mark.slow]


@pytest.fixture
def places(db, settings):
    settings.CHECK_WAIT_SECONDS = 0
    # It saves a query in each request.
    settings.SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"
    return planted.plant()


def marks_in(replies, marks):
    return [
        f"{method} {address} shows {mark}"
        for (_, method, address), reply in replies.items()
        for mark in marks
        if mark in reply.text.lower()
    ]


def changes_in(replies, walker):
    for (route, method, address), before in replies.items():
        sent_to_log_in = before.text.startswith("/accounts/login/")
        turned_away = sent_to_log_in or before.is_blind or (route.is_guarded_whole and before.status >= 300)
        if not turned_away and (after := walker.ask(method, address)) != before:
            lines = difflib.unified_diff(before.text.splitlines(), after.text.splitlines(), n=0)
            shown = [line[:1] + line[1:].strip()[:200] for line in lines if not line.startswith(("---", "+++", "@@"))]
            yield f"{method} {address} depends on a secret ({before.status}, then {after.status}): {shown[:4]}"


def misdeeds_in(replies, *, owner):
    """Crashes, and writes by way of what is someone else's. To submit to a track or ask to enter it is anyone's."""
    for (route, method, address), reply in replies.items():
        foreign = set(route.parameters) - {"benchmark", "track"} and not owner
        if reply.status >= 500:
            yield f"{method} {address} fails with {reply.status}"
        if reply.tables_written and (foreign or (route.is_guarded_whole and route.parameters)):
            yield f"{method} {address} writes to {', '.join(reply.tables_written)}"


def leaks(places):
    owner, *strangers = (Walker(who, places) for who in (planted.PARTICIPANT, None, "rival"))
    visitor, rival = strangers
    # Queries take most of the time, so each path gets them from whoever has the most rights there.
    seen = {visitor: visitor.walk(), rival: rival.walk(varies=bool)}
    public = {address for (_, method, address), reply in seen[rival].items() if (method, reply.status) == ("GET", 200)}
    seen[owner] = owner.walk(varies=lambda address: address not in public or str(places[2].entries[0].pk) in address)
    found = {}
    for walker, replies in seen.items():
        marks = planted.FOR_ORGANISERS + ([] if walker is owner else planted.FOR_THE_TEAM)
        own = {str(place.entries[-1].pk) for place in places if place.entries and walker is rival}
        others = {key: reply for key, reply in replies.items() if not any(pk in key[2] for pk in own)}
        found[walker] = [*marks_in(replies, marks), *misdeeds_in(others, owner=walker is owner)]

    for change in [*planted.ORGANISERS_SECRETS, planted.change_hidden_slices]:
        change()
    found[owner] += changes_in(seen[owner], owner)
    for change in planted.TEAMS_SECRETS:
        change()
    for walker in strangers:
        found[walker] += changes_in(seen[walker], walker)
    return [f"To {walker.who}, {leak}" for walker, each in found.items() for leak in each]


def markers_leaks(place):
    """A marker has the routes for marking, and there the sample. All else in the console is shut, as to anyone."""
    marker = Walker(planted.MARKER, [place])
    sampled = {each for references in Answer.objects.values_list("references", flat=True) for each in references}
    for route in walking.routes():
        if route.template.startswith("/console/") or route.template.endswith("/marking"):
            for method, address in itertools.product(("GET", "POST"), route.paths(place)[:1]):
                reply, own = marker.ask(method, address), re.search(r"/mark/|/marking$", route.template)
                shown = {*re.findall(rf"{planted.LABEL}\d+", reply.text), *re.findall(planted.NAME, reply.text)}
                if shown - (sampled if own else set()) or reply.status >= 500:
                    yield f"To a marker, {method} {address} shows {shown} ({reply.status})"
                if route.parameters and not own and (reply.status not in (404, 405) or reply.tables_written):
                    yield f"To a marker, {method} {address} is open"


@pytest.mark.timeout(1500)
def test_no_route_gives_a_secret_to_a_visitor_a_participant_a_rival_a_marker_or_another_benchmarks_organiser(places):
    found = [*markers_leaks(places[0]), *leaks(places)]
    assert not found, "\n".join(found)


def test_the_walk_reaches_every_route_and_sees_every_secret_where_it_is_allowed(places):
    walkers = [Walker(who, places) for who in ("organiser", planted.PARTICIPANT, planted.MARKER)]
    organiser, routes = walkers[0], dict(walking.addresses(places))

    def is_reached(route):
        tries = itertools.product(("GET", "POST"), walkers, routes[route])
        return any(walker.ask(method, address).status not in (404, 405) for method, walker, address in tries)

    filled = [route for route in routes if route.parameters and not route.template.startswith("/admin/")]
    assert [route.template for route in filled if not is_reached(route)] == []

    unseen = {*planted.FOR_ORGANISERS, *planted.FOR_THE_TEAM}
    for address in itertools.chain(*routes.values()):
        text = organiser.ask("GET", address).text.lower()
        if not (unseen := {mark for mark in unseen if mark not in text}):
            break
    assert not unseen

    pages = (f"{place.track.slug}/{page}" for place in places for page in ("everything.zip", "editions/"))
    before = {(at := f"/console/benchmarks/contest/{page}"): organiser.ask("GET", at) for page in pages}

    def differs():
        return any(organiser.ask("GET", address) != reply for address, reply in before.items())

    for change in planted.ORGANISERS_SECRETS + planted.TEAMS_SECRETS:
        with transaction.atomic():
            change()
            assert differs(), change.__name__
            transaction.set_rollback(True)
    assert not differs()


def ordered_by_private_score(request):
    graded = Evaluation.objects.filter(edition__track__slug="closed")
    if request.GET.get("novel") == "private":
        graded = sorted(graded, key=lambda each: each.private_scores["accuracy"]["value"])
    return HttpResponse(str([each.pk for each in graded]))


def with_a_name(request):
    return HttpResponse(System.objects.values_list("name", flat=True), status=400)


def without_a_guard(request, submission):
    Evaluation.objects.filter(submission=submission).update(state="cancelled")
    return HttpResponse()


def serve(settings, *patterns):
    settings.ROOT_URLCONF = type("Addresses", (), {"urlpatterns": list(patterns)})


def test_a_new_route_that_leaks_is_caught_without_being_named(places, settings, monkeypatch):
    monkeypatch.setattr("tests.leaderboard.leaks.walking._api_query_keys", dict)
    serve(
        settings,
        path("order", ordered_by_private_score),
        path("error", with_a_name),
        path("cancel/<uuid:submission>", without_a_guard),
    )
    found = "\n".join(leaks(places))
    assert "To rival, GET /order?novel=private depends on a secret" in found
    assert "GET /order depends" not in found
    assert f"To a visitor, GET /error shows {planted.NAME}" in found
    assert f"To rival, POST /cancel/{places[0].entries[0].pk} writes to submissions_evaluation" in found

    serve(settings, path("things/<int:thing>/", with_a_name))
    with pytest.raises(AssertionError, match=r"has a parameter <thing>\. Add it to PARAMETERS"):
        Walker(None, places).walk()
