"""The example plug-in, found through its own entry point. Its metric is no percentage, and lower is better."""

import csv
import io
import json
import tomllib

import pytest
from django.utils import timezone
from typer.testing import CliRunner

from grading.problems import BadInput, BrokenScorer
from grading.scorers import get_scorer
from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.models import Track
from leaderboard.catalogue.past_boards import read_past_board
from leaderboard.cli.main import build_app
from leaderboard.submissions.picks import reveal
from tests.grading.samples import read_dataset, saved, scored
from tests.leaderboard import making
from tests.leaderboard.console import drafting
from tests.needs import ROOT
from tests.pages import Page
from tests.plugins import installed

EXAMPLE = ROOT / "examples/numeric-scorer"
COUNT = 80
QUESTIONS = making.json_lines(
    {"id": f"q{n}", "question": f"Twice {n}?", "answer": 2 * n, "topic": "Odd" if n % 2 else "Even"}
    for n in range(COUNT)
)


@pytest.fixture(autouse=True)
def _plugin(tmp_path):
    declared = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]["proctor.scorers"]
    with installed(tmp_path, declared["numeric"], EXAMPLE):
        yield


def new_track(address="quiz/main", **more):
    return making.track(address, QUESTIONS, scorer="numeric", **{"labels_public": True} | more)


def enter(who, track, off):
    """Even questions are off by half of `off`, and odd ones by one and a half, so that the mean error is `off`."""
    answers = {f"q{n}": 2 * n + off * (0.5 + n % 2) + off * (0.2, 0.2, -0.2, -0.2)[n % 4] for n in range(COUNT)}
    return making.graded(who, track, json.dumps(answers).encode(), f"Off by {off}")


@pytest.fixture
def track(db):
    return new_track()


@pytest.fixture
def entries(track):
    return [enter(who, track, off) for who, off in (("a", 300), ("b", 2), ("a", 10), ("c", 0.5))]


def api(client, track, route="board", **query):
    return client.get(making.api_path(track, route), query).json()


def errors(found):
    return [round(entry["scores"]["mae"]["value"], 6) for entry in found]


def test_the_lowest_error_leads_the_board_sets_the_records_and_is_a_teams_best(track, entries, client):
    board = api(client, track)
    assert errors(board["entries"]) == [0.5, 2, 10, 300]
    assert [entry["rank_range"] for entry in board["entries"]] == [[1, 1], [2, 2], [3, 3], [4, 4]]
    assert errors(api(client, track, sort="-mae")["entries"]) == [300, 10, 2, 0.5]
    assert board["metrics"][0] | {"label": ""} == {
        "key": "mae",
        "label": "",
        "kind": "number",
        "lower_is_better": True,
        "digits": 2,
    }
    page = Page(client.get(track.get_absolute_url()))
    assert (page.all("td.number strong")[0], page.all("td.number small")[0]) == ("0.50", "0.44–0.56")
    assert not any("in percent" in note for note in page.all("p.note"))
    assert Page(client.get("/")).one(".glances td a bdi") == "Off by 0.5"
    assert errors(api(client, track, "board/history")) == [300, 2, 0.5]
    Track.objects.update(listing="best")
    assert errors(api(client, track)["entries"]) == [0.5, 2, 10]


def test_unused_picks_go_to_the_lowest(db, client):
    track = new_track(labels_public=False, private_percent=50, rules={"picks": 1})
    picked = [enter("a", track, off) for off in (9, 1, 5)][1]
    Track.objects.update(closes_at=timezone.now())
    reveal(making.user("organiser"), track)
    assert [entry["submission"] for entry in api(client, track)["entries"]] == [str(picked.pk)]


def test_the_lower_of_two_wins_the_comparison(track, client):
    worse, better = enter("a", track, 10), enter("b", track, 2)
    found = api(client, track, "board/compare", first=worse.pk, second=better.pk)
    gap = found["metrics"]["mae"]
    assert (gap["value"], gap["winner"]) == (pytest.approx(8), "second")
    assert 7 < gap["low"] < 8 < gap["high"] < 9
    by_topic = {name: (round(each["first"], 6), each["winner"]) for name, each in found["slices"]["topic"].items()}
    assert by_topic == {"Even": (5, "second"), "Odd": (15, "second")}
    page = Page(client.get(f"{track.get_absolute_url()}compare/", {"entry": [worse.pk, better.pk]}))
    assert page.one(".verdict").startswith("B Off by 2 scores 8.00 lower, which is better.")


def test_slices_and_the_overview_put_the_lowest_first(track, client):
    second = new_track("quiz/second")
    for each in (track, second):
        enter("a", each, 10)
        enter("b", each, 2)
    odd = api(client, track, "board/slices", slice="Odd")["entries"]
    assert [(each["rank"], each["name"]) for each in odd] == [(1, "Off by 2"), (2, "Off by 10")]
    heat = Page(client.get(f"{track.get_absolute_url()}slices/"))
    assert (heat.all("td.best"), heat.one("td.heat8")) == (["1.00", "3.00"], "1.00")
    rows = client.get("/api/v1/benchmarks/quiz/overview").json()["entries"]
    assert [(row["rank"], row["name"]) for row in rows] == [(1, "Off by 2"), (2, "Off by 10")]


def test_exports_keep_the_order_and_the_unit(track, entries, client):
    def export(ending):
        return client.get(f"{track.get_absolute_url()}board.{ending}").text.lstrip("\ufeff")

    assert [round(float(row["mae"]), 6) for row in csv.DictReader(io.StringIO(export("csv")))] == [0.5, 2, 10, 300]
    assert "**0.50** (0.44–0.56)" in export("md")
    assert r"\textbf{0.50}" in export("tex") and "lower is better" in export("tex") and "percent" not in export("tex")


def test_the_largest_errors_are_browsed_first(track):
    entry = enter("a", track, 10)
    shown = making.browser_of("a").get(f"{entry.get_absolute_url()}errors/").context["mistakes"]
    assert [round(next(iter(each.scores.values()))) for each in shown] == [17] * 20


def test_a_past_board_may_have_errors_over_100_or_under_1(track):
    with saved("date,name,mae\n2021-01-01,Wide,250\n2021-01-02,Close,0.2\n") as path:
        assert [each.scores for each in read_past_board(track.edition, path).entries] == [{"mae": 250}, {"mae": 0.2}]


def test_leaving_a_question_out_cannot_lower_the_error(track):
    with pytest.raises(BadInput, match="has none for 79 questions"):
        making.enter("a", track, b'{"q0": 0}')


def test_a_slice_of_one_question_has_no_interval_and_its_pages_open(db, client):
    track = making.track(
        test=b"id,question,answer,topic\na,x,1,One\nb,y,2,Two\nc,z,3,Two\n", scorer="numeric", labels_public=True
    )
    first, second = (
        making.graded(who, track, answers, who) for who, answers in (("a", b"a,2\nb,4\nc,8"), ("b", b"a,1\nb,2\nc,3"))
    )
    assert first.evaluations.get().slices.values_list("value", "low").get(name="One") == (1, None)
    for page in ("", "slices/", "slices/?slice=One", f"entries/{first.pk}/", f"entries/{second.pk}/", "compare/"):
        assert "None" not in Page(client.get(track.get_absolute_url() + page)).one("main")


def test_its_downloads_hold_no_answer_and_its_example_is_accepted(track, client):
    def download(what):
        return client.get(track.get_absolute_url() + what).getvalue()

    assert json.loads(download("questions").splitlines()[1]) == {"id": "q1", "question": "Twice 1?", "topic": "Odd"}
    assert making.graded("a", track, download("example")).evaluations.get().scores["mae"]["value"] == COUNT - 1


def score(*more):
    files = [str(EXAMPLE / name) for name in ("questions.csv", "predictions.csv")]
    return json.loads(
        CliRunner().invoke(build_app(["score"]), ["score", "numeric", *files, *more], catch_exceptions=False).stdout
    )


def test_proctor_score_serves_it():
    mae = pytest.approx((0.033 + 0.1416) / 4)
    assert score() == {"mae": mae, "accuracy": 75, "answered": 4, "total": 4, "signature": "numeric:2|tolerance:0.01"}
    assert score("--set", "tolerance=0.1")["accuracy"] == 100


@pytest.mark.parametrize(
    ("setting", "message"), [("slack=1", "The settings are: tolerance"), ("tolerance=x", "from 0")]
)
def test_a_setting_that_it_does_not_take_is_refused(setting, message):
    with pytest.raises(BadInput, match=message):
        score("--set", setting)


def test_one_wild_entry_changes_no_other_pairs_test(client, track):
    for who, turn in zip("abc", range(3), strict=True):
        answers = {f"q{n}": 2 * n + (n + turn) % 3 for n in range(COUNT)}
        making.graded(who, track, json.dumps(answers).encode())
    enter("wild", track, 1e18)
    metric, (*tied, wild) = track.edition.ranked_by, api(client, track)["entries"]
    assert [entry["rank_range"] for entry in tied] == [[1, 3]] * 3
    assert metric.text(wild["scores"][metric.key]["value"]) == "1.00e+18"


def test_a_numeric_label_can_be_corrected(track):
    drafting.save(drafting.correct(track, "q3", {"label-answer": "6.5"}))
    track.refresh_from_db()
    assert load_items(track.edition.version.test_digest).by_id["q3"].label == {"answer": 6.5}


@pytest.mark.parametrize(
    ("method", "result", "told"),
    [
        ("read_answer", None, "must not give None"),
        ("score_item", None, "must return a dict with the keys"),
        ("score_item", 1.0, "must return a dict with the keys"),
        ("score_item", {"other": 1}, "must return a dict with the keys"),
        ("score_item", {"mae": "far", "accuracy": "no"}, "numbers, and as many for every item"),
    ],
)
def test_a_plugin_that_gives_no_score_is_told_so_and_none_is_made_up(monkeypatch, method, result, told):
    scorer = get_scorer("numeric")
    dataset = read_dataset(scorer, QUESTIONS).dataset
    monkeypatch.setattr(type(scorer), method, lambda *_: result)
    with pytest.raises(BrokenScorer, match=told):
        scored(scorer, dataset, dict.fromkeys(dataset.by_id, 1))


def test_an_entry_that_its_plugin_cannot_score_fails_at_once(track, monkeypatch):
    monkeypatch.setattr(type(track.edition.scorer), "read_answer", lambda *_: None)
    job = enter("a", track, 1).evaluations.get()
    assert (job.state, job.attempts, job.scores) == ("failed", 1, {})
    assert "must not give None" in str(job.problem_list[0])
