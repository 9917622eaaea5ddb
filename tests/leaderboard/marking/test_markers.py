import pytest
from django.urls import reverse

from leaderboard.accounts import membership
from leaderboard.accounts.deletion import delete_account
from leaderboard.marking.models import Mark
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.marking import marking
from tests.leaderboard.marking.marking import appoint, begin, call, give, left, mark_all, marked

pytestmark = pytest.mark.django_db


def upload(who, track):
    return making.post_file(making.api_of(who), making.api_path(track, "submissions"), marking.answers(5))


def join(captain, name):
    team = membership.found_team(making.user(captain), f"Team of {captain}")
    membership.invite(making.user(captain), name)
    membership.accept(making.user(name), team.pk)


def overview(track):
    return making.browser_of("organiser").get(console_path("marking", track)).context


def test_an_invitation_binds_nobody_until_it_is_accepted(track):
    begin(track, 5)
    for name in ("keen", "unwilling"):
        making.user(name)
        assert "They are invited" in press("organiser", console_path("invite-marker", track), username=name).statuses[0]
    assert call("keen", "GET", track).status_code == 404
    assert "Accept" in read(reverse("console:markings"), "keen").buttons
    assert upload("unwilling", track).status_code == 202
    assert "have entered Main" in press("unwilling", console_path("answer-invitation", track)).statuses[0]
    assert not press("unwilling", console_path("answer-invitation", track), decline="").all(".card")
    assert "Is this answer right?" in press("keen", console_path("answer-invitation", track)).all("h2")
    assert set(left("keen", track)[0]) == {"id", "question", "references", "answer"}
    assert call("keen", "PUT", track, {"questions": 60}).status_code == 403
    for name, refusal in (("a", "have entered Main"), ("nobody", "no user"), ("organiser", "can mark already")):
        assert refusal in press("organiser", console_path("invite-marker", track), username=name).statuses[0]


def test_a_marker_never_enters_where_the_references_that_they_saw_are_hidden(track):
    sister, unrelated = marking.open_track("quiz/sister"), making.track("quiz/other")
    appoint("marker", track)
    press("organiser", console_path("remove-marker", track, track.markers.get().pk))
    assert call("marker", "GET", track).status_code == 404
    for each in (track, sister):
        refusal = upload("marker", each)
        assert (refusal.status_code, "You have been a marker of Main" in making.reason(refusal)) == (403, True)
    making.enter("marker", unrelated, making.exam_answers(5))
    making.enter("c", sister, marking.answers(5))
    assert "have entered Sister" in press("organiser", console_path("invite-marker", track), username="c").statuses[0]


def test_a_marker_who_joins_a_team_stops_it_entering_and_stops_marking_if_it_has(track):
    for name in ("one", "two"):
        appoint(name, track)
    join("newcomer", "one")
    assert "Your teammate one has been a marker" in making.reason(upload("newcomer", track))
    assert call("one", "GET", track).status_code == 200
    team = membership.found_team(making.user("entrant"), "Entrants")
    making.enter("entrant", track, marking.answers(5))
    membership.invite(making.user("entrant"), "two")
    membership.accept(making.user("two"), team.pk)
    assert call("two", "POST", track, []).status_code == 403


def test_a_difference_counts_half_until_it_is_settled_and_a_stale_page_settles_nothing(track):
    begin(track, 60, twice=100)
    for name in ("one", "two"):
        appoint(name, track)
    assert mark_all("one", track)["left"] == 0
    assert marked(track)["Literal"] == pytest.approx(50)
    mark_all("two", track, lambda each: marking.by_rule(each) and each["answer"] != "right0")
    assert left("organiser", track) == []
    assert marked(track)["Literal"] == pytest.approx(100 * 29.5 / 60)
    agreement = overview(track)["agreement"]
    assert (agreement.answers, agreement.percent) == (114, pytest.approx(100 * 113 / 114))
    assert agreement.kappa == pytest.approx(1 - (1 / 114) / (2 * 167 * 61 / 228**2))

    path = console_path("differences", track)
    [disputed] = making.browser_of("organiser").get(path).context["page"]
    drawn = {"answer": disputed.pk, "seen": disputed.seen}
    for _ in range(2):
        assert "Settled as wrong" in press("organiser", path, verdict="wrong", **drawn).statuses[0]
    assert "meanwhile" in press("organiser", path, verdict="right", **drawn).statuses[0]
    assert Mark.objects.filter(settles=True).count() == 1
    assert marked(track)["Literal"] == pytest.approx(100 * 29 / 60)
    press("organiser", path, verdict="open", answer=disputed.pk, seen=Mark.objects.last().pk)
    assert marked(track)["Literal"] == pytest.approx(100 * 29.5 / 60)


def test_only_some_answers_go_to_a_second_marker(track):
    begin(track, 60, twice=30)
    appoint("one", track)
    mark_all("organiser", track)
    assert 10 < len(left("one", track)) == overview(track)["progress"].needing_second < 60


def test_the_page_marks_skips_and_undoes_once_however_often_it_is_sent(track):
    begin(track, 2)
    browser, path = making.browser_of("organiser"), console_path("mark", track)

    def pressed(shown, button, times=1):
        sent = {"press": button, "answer": shown["answer"].pk, "last": shown["last"].pk if shown["last"] else ""}
        return [browser.post(path, sent, follow=True).context for _ in range(times)][-1]

    first = browser.get(path).context
    second = pressed(first, "skip")
    third = pressed(second, "wrong", times=2)
    assert second["answer"] not in (first["answer"], third["answer"])
    assert (third["done"], third["left"], Mark.objects.count()) == (1, first["left"] - 1, 1)
    again = pressed(third, "undo", times=2)
    assert (again["answer"], again["done"]) == (second["answer"], 0)
    assert list(Mark.objects.values_list("correct", "stands")) == [(False, False), (None, False)]
    for _ in range(first["left"] - 1):
        again = pressed(again, "right")
    assert again["answer"] == first["answer"]


def test_marks_outlive_their_marker_and_can_be_discarded(track):
    begin(track, 10)
    appoint("careless", track)
    count = mark_all("careless", track, lambda each: True)["recorded"]
    delete_account(making.user("careless"))
    assert marked(track) == {"Literal": 100, "Reworded": 100}
    [given] = overview(track)["contributions"]
    assert (given.name, given.marks) == ("careless", count)
    assert (
        "Discard all marks by careless?" in press("organiser", console_path("discard-marks", track, given.mark)).heading
    )
    press("organiser", console_path("discard-marks", track, given.mark), confirmed="discard")
    assert (marked(track), len(left("organiser", track))) == ({"Literal": None, "Reworded": None}, count)
    assert Mark.objects.count() == 2 * count


def test_the_estimate_counts_the_real_work_and_starts_nothing(track):
    path = console_path("marking", track)
    shown = making.browser_of("organiser").post(path, {"questions": 20, "twice": 10, "estimate": ""}).context
    small, whole = shown["forecasts"]
    assert (small.size, whole.size, left("organiser", track)) == (20, 60, [])
    assert small.margin > whole.margin > 10
    assert "The marking is saved" in press("organiser", path, questions=20, twice=10).statuses[0]
    assert len(left("organiser", track)) == small.answers

    begin(track, 30, ranks=True)
    stale = {"initial-questions": 20, "initial-twice": 10, "initial-ranks": "False"}
    press("organiser", path, questions=20, twice=50, **stale)
    track.edition.refresh_from_db()
    edition = track.edition
    assert (edition.sample_size, edition.ranks_by_marks, edition.marked_twice_percent) == (30, True, 50)


def test_bad_requests_name_their_cause_and_record_nothing(track):
    assert "has not begun" in marking.refusal("organiser", "PUT", track, {"ranks": True})
    assert "free text" in marking.refusal("organiser", "PUT", making.track("quiz/choices"), {"questions": 5})
    begin(track, 5)
    good = {"id": left("organiser", track)[0]["id"], "correct": True}
    elsewhere = marking.open_track("other/main")
    for method, where, body, cause in [
        ("PUT", track, {"questions": 0}, "at least 2"),
        ("PUT", track, {"twice": 101}, "from 0 to 100"),
        ("POST", track, [good, {"id": "a\0b", "correct": True}], "no answer with the id"),
        ("POST", track, [good, good | {"correct": False}], "both right and wrong"),
        ("POST", track, [good | {"correct": "perhaps"}], "boolean"),
        ("POST", elsewhere, [good], "no answer with the id"),
    ]:
        refusal = call("organiser", method, where, body)
        assert (refusal.status_code, cause in making.reason(refusal)) == (422, True), refusal.text
    assert not Mark.objects.exists()
    assert [give("organiser", track, {good["id"]: True})["recorded"] for _ in range(2)] == [1, 0]
