import json

import numpy as np
import pytest

from grading.statistics import Metric
from leaderboard.benchmarks.models import Track
from leaderboard.boards.analysis.profiles import agreement
from leaderboard.boards.pages.heat import Shades
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.leaderboard.boards.reading import SIZE, api, entered, everything_public, large_track, names_on, shown
from tests.leaderboard.making import exam_rows, json_lines
from tests.pages import Page

pytestmark = pytest.mark.django_db


def knowing(who, track, bulgarian, italian, **entry):
    """It answers so many of each language's 40 questions."""
    answers = {f"q{n}": "A" if n // 2 < (bulgarian, italian)[n % 2] else "B" for n in range(SIZE)}
    return making.graded(who, track, json.dumps(answers).encode(), who, **entry)


def values(slices):
    return {name: round(score["value"], 6) for name, score in slices.items()}


def test_each_language_has_its_own_ranking_and_winner(client):
    track = large_track(labels_public=True)
    slav, roman = knowing("slav", track, 40, 10), knowing("roman", track, 10, 30)
    assert [values(each["slices"]) for each in api(client, track, "board/slices")["entries"]] == [
        {"Bulgarian": 100, "Italian": 25},
        {"Bulgarian": 25, "Italian": 75},
    ]
    on_romance = api(client, track, "board/slices", by="family", slice="Romance")["entries"]
    assert [(each["rank"], each["name"]) for each in on_romance] == [(1, "roman"), (2, "slav")]
    assert values(api(client, track, f"board/entries/{slav.pk}")["grid"]["Biology"]) == {
        "Bulgarian": 100,
        "Italian": 25,
    }

    compared = api(client, track, "board/compare", first=slav.pk, second=roman.pk)
    overall = compared["metrics"]["accuracy"]
    assert (overall["value"], overall["winner"]) == (12.5, "")
    assert overall["low"] < 0 < overall["high"]
    assert shown(client, track, "compare/").all("h2 + p")[0] == "A wins in Bulgarian. B wins in Italian."


def test_hidden_labels_show_no_slice_while_open_and_never_a_small_one(client):
    rows = exam_rows(SIZE)
    for row in rows[:10]:
        row["info"]["subject"] = "Forestry"
    track = making.track(test=json_lines(rows))
    first, second = entered("a", track, 70), entered("b", track, 20)

    def mentioning(word):
        bodies = everything_public(client, track, first, second)
        bodies["subjects"] = client.get(f"{track.get_absolute_url()}slices/?by=subject").text
        return [path for path, body in bodies.items() if word in body]

    assert mentioning("Bulgarian") == mentioning("Biology") == []
    for change in ({"show_slices": True}, {"show_slices": False, "state": "closed"}):
        Track.objects.update(**change)
        assert "subjects" in mentioning("Biology")
        assert mentioning("Forestry") == []
        assert client.get(f"{track.get_absolute_url()}slices/?by=subject&slice=Forestry").status_code == 404


def test_the_matrix_has_each_source_languages_leader_without_its_own_language(client):
    track = large_track(labels_public=True, settings={"cross_lingual": True})
    knowing("weak", track, 40, 10, cohort="bg")
    strong, other = knowing("strong", track, 0, 30, cohort="bg"), knowing("other", track, 20, 40, cohort="it")
    matrix = [
        (row["source_language"], row["name"], values(row["slices"])) for row in api(client, track, "board/cohorts")
    ]
    assert matrix == [("bg", "strong", {"Italian": 75}), ("it", "other", {"Bulgarian": 50})]
    assert [row[2:] for row in shown(client, track, "cohorts/").rows()] == [["", "75.0"], ["50.0", ""]]
    assert shown(client, track, f"entries/{strong.pk}/").facts()["Accuracy"].startswith("75.000")
    across = client.get(f"{track.get_absolute_url()}compare/?source_language=bg&entry={strong.pk}&entry={other.pk}")
    assert "not comparable" in Page(across, 404).alerts[0]


def test_a_bad_pick_for_a_comparison_offers_another(client):
    track = large_track()
    entered("a", track, 70), entered("b", track, 20)
    for picked in (["x"], ["0" * 32], ["0" * 32] * 2, ["0" * 32] * 3):
        refused = Page(client.get(f"{track.get_absolute_url()}compare/", {"entry": picked}), 404)
        assert (len(refused.alerts), refused.all("select [selected]")) == (1, ["1. a", "2. b"]), picked


def test_agreement_counts_versions_that_are_both_right_or_both_wrong():
    found = agreement(np.array([1.0, 1, 0, 0, 1, 1, 0, 1]), np.array([0, 0, 1, 1, 2, 2, 2, 3]), smallest=7)
    assert (found.questions, found.always_right, found.mixed, found.always_wrong) == (3, 1, 1, 1)
    assert found.same.value == pytest.approx(100 * (4 + 0.5 + 0.5 + 0) / 7)
    assert found.by_chance == pytest.approx(100 * (16 + 9) / 49)
    assert agreement(np.ones(3), np.array([0, 0, 1]), smallest=3) is None


def test_the_overview_ranks_only_systems_entered_in_every_track(client):
    one, two = large_track("quiz/one"), large_track("quiz/two")
    for name, *scores in [("even", 48, 48), ("uneven", 80, 8), ("partial", 80), ("half hidden", 80)]:
        for track, right in zip((one, two), scores, strict=False):
            entered(name, track, right)
    hidden = entered("half hidden", two, 80, visibility="anonymous")

    def overview():
        return client.get("/api/v1/benchmarks/quiz/overview").json()["entries"]

    assert [(row["name"], round(row["mean"]["value"])) for row in overview()] == [("even", 60), ("uneven", 55)]
    mean, single = overview()[0]["mean"], overview()[0]["tracks"]["one"]["scores"]["accuracy"]
    assert mean["high"] - mean["low"] == pytest.approx((single["high"] - single["low"]) / 2**0.5)
    assert Page(client.get("/benchmarks/quiz/")).rows(".board")[1][2].startswith("55.0")
    Submission.objects.filter(pk=hidden.pk).update(visibility="named")
    assert overview()[0]["name"] == "half hidden"


def test_answer_lengths_are_shown_unless_the_questions_are_hidden(client):
    test = json_lines([{"question": "Where?", "answer": ["Paris"]}])
    track = making.track(test=test, scorer="open-qa", settings={"judge": "none"})
    answers = json_lines([{"question": "Where?", "prediction": "word " * 777}])
    first, second = making.graded("a", track, answers), making.graded("b", track, answers)
    assert shown(client, track).all(".board td.number")[-1] == "777.0"
    Track.objects.update(accepts_files=False, accepts_bundles=True)
    assert [path for path, body in everything_public(client, track, first, second).items() if "777.0" in body] == []
    assert client.get(track.get_absolute_url(), {"sort": "answer_length"}).status_code == 404


def test_the_heat_map_bolds_the_boards_best_and_keeps_its_colours_on_every_page(client, monkeypatch):
    monkeypatch.setattr("leaderboard.boards.pages.navigation.page_of.__defaults__", (1,))
    track = large_track(labels_public=True)
    knowing("a", track, 40, 10), knowing("b", track, 4, 30), knowing("secret", track, 40, 40, visibility="private")
    pages = [shown(client, track, "slices/", page=number) for number in (1, 2)]
    assert [each.all(".heat .best") for each in pages] == [["100.0"], ["75.0"]]
    first, second = (each.all(".key li") for each in pages)
    assert first == second == ["under 20", *(f"from {bound}" for bound in range(20, 100, 10))]


def test_a_track_of_cohorts_opens_on_one_that_has_entries(client):
    track = large_track(labels_public=True, settings={"cross_lingual": True})
    knowing("only", track, 30, 0, cohort="it")
    assert (names_on(client, track), names_on(client, track, source_language="bg")) == (["only"], [])


def test_one_outlier_leaves_the_other_rows_their_colours():
    errors = [1.6, 2.2, 3.0, 3.9, 5.0, 2950.0]
    shades = Shades.of([{"all": each} for each in errors], Metric("mae", "MAE", "number", lower_is_better=True))
    assert len(set(map(shades.of_score, errors[:-1]))) == 4
