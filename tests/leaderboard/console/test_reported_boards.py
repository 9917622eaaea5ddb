import pytest

from grading.problems import BadInput
from grading.scorers.reported import metrics_of_task, tasks_with_metrics
from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.organising import change_track
from leaderboard.boards.analysis.overview import overview_of, present_boards
from leaderboard.boards.ranking.board import board_of
from leaderboard.operations.damage import check_and_mend
from leaderboard.revising import drafts, regrading
from leaderboard.revising.reported_boards import set_reported_board
from leaderboard.submissions.rules import NotAccepted
from leaderboard.submissions.uploads import Upload
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path
from tests.leaderboard.console.test_past_entries import send
from tests.leaderboard.leaks.planted import Place
from tests.leaderboard.leaks.walking import Walker, routes
from tests.leaderboard.making import browser_of, user

pytestmark = pytest.mark.django_db

ERROR, ACCURACY = {"key": "error", "lower_is_better": True}, {"key": "accuracy", "percent": True}
TABLE = "date,name,error,accuracy\n2020-01-01,Early,250,90\n2021-01-01,Late,120.5,80\n,Humans,10,99\n"


def empty_track(beside, slug="old"):
    return beside.benchmark.tracks.create(slug=slug, title=slug.title())


def declare(track, *metrics):
    set_reported_board(user("organiser"), track, {"test_set": "the secret set", "metrics": list(metrics)})
    track.refresh_from_db()


@pytest.fixture
def old(track):
    declare(made := empty_track(track), ERROR, ACCURACY)
    change_track(user("organiser"), made, {"state": "open", "daily_quota": None})
    send(made, TABLE)
    return Track.objects.get(pk=made.pk)


def ranked(track):
    return [(row.name, row.entry.value) for row in board_of(track.edition).rows]


def test_it_is_ranked_charted_and_exported_and_takes_no_upload_even_from_an_organiser(old, client):
    assert ranked(old) == [("Late", 120.5), ("Early", 250)]
    assert list(old.references.values_list("system", "human", "split")) == [("Humans", True, "")]
    assert "Late: 120.500" in client.get(f"{old.get_absolute_url()}charts/history.svg").text
    assert "measured on the secret set" in client.get(f"{old.get_absolute_url()}board.tex").text
    with pytest.raises(NotAccepted, match="takes no uploads"):
        making.enter("organiser", old, making.exam_answers(1))
    assert client.get(making.api_path(old)[:-1]).json()["accepts_files"] is False


def test_no_route_of_the_track_and_no_check_of_its_files_breaks(old):
    place = Place(old, list(old.submissions.all()[:1]))
    walker = Walker("organiser", [place])
    paths = [path for route in routes() if "track" in route.parameters for path in route.paths(place)[:1]]
    assert not [
        (method, path) for path in paths for method in ("GET", "POST") if walker.ask(method, path).status >= 500
    ]
    assert check_and_mend().lost == check_and_mend().rebuilt == []


def test_the_console_takes_a_tasks_metrics_and_a_new_name_keeps_the_scores(track):
    made, rows = empty_track(track), {"form-TOTAL_FORMS": 2, "form-INITIAL_FORMS": 0}
    rows |= {"form-0-digits": 3, "form-1-digits": 3, "form-0-percent": "on", "form-1-percent": "on"}
    page, organiser = console_path("reported-board", made), browser_of("organiser")
    organiser.post(page, {"test_set": "The test set", "metrics_of": "squad", **rows})
    send(made, "date,model,EM,F1\n2020-01-01,One,70,80\n2020-01-01,Two,75,76\n")
    rows |= {"form-0-key": "f1", "form-0-label": "F1", "form-1-key": "exact_match", "form-1-label": "EM"}
    changed = {"test_set": "The test set", "ranks": 1, "edition": 1, **rows}
    assert [organiser.post(page, changed).status_code for _ in range(2)] == [302, 422]
    made.refresh_from_db()
    assert (made.edition.ranked_by.label, ranked(made)) == ("EM", [("Two", 75), ("One", 70)])
    assert board_of(made.editions.get(number=1)).rows[0].name == "One"
    assert all(map(metrics_of_task, tasks_with_metrics()))


UNFIT_METRICS = [
    ([{"key": "error", "percent": True}], "must then be a percentage"),
    ([{"key": "bleu"}], "has none of these metrics"),
    ([ERROR, ERROR], "Two metrics"),
    ([{"key": "error", "percent": "yes"}], "true or false"),
]


def test_metrics_that_would_lose_or_misstate_a_score_change_nothing(old):
    for metrics, words in UNFIT_METRICS:
        with pytest.raises(BadInput, match=words):
            declare(old, *metrics)
    assert old.editions.count() == 1


def test_a_track_with_a_test_set_stays_one_and_is_never_averaged_with_reported_scores(track):
    with pytest.raises(BadInput, match="has a test set"):
        declare(track, ACCURACY)
    declare(old := empty_track(track), ACCURACY)
    old.state, other = "open", making.track("quiz/other")
    assert overview_of(present_boards([track, old])) is None
    assert [each.edition.track for each in overview_of(present_boards([track, old, other])).boards] == [track, other]


def test_a_test_set_that_is_uploaded_later_starts_hidden_and_is_not_ranked_with_the_reported_scores(old, tmp_path):
    change_track(user("organiser"), old, {"daily_quota": 5})
    (path := tmp_path / "test.jsonl").write_bytes(making.json_lines(making.exam_rows()))
    draft = drafts.begin(user("organiser"), old, Upload(path, path.name), scorer_name="exams")
    making.work()
    edition = drafts.save(user("organiser"), draft)
    assert browser_of("organiser").get(console_path("editions", old)).context["losses"]
    regrading.switch(user("organiser"), edition)
    old.refresh_from_db()
    assert (ranked(old), old.edition.version.labels_public) == ([], False)
    assert len(board_of(old.editions.get(number=1)).rows) == 2
