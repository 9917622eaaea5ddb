import re
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.statistics import Metric
from leaderboard.accounts.models import Team
from leaderboard.api.board_schemas import BoardOut
from leaderboard.benchmarks.models import Edition, ReferenceRow, Track
from leaderboard.boards.pages.scales import Scale
from leaderboard.boards.ranking.board import board_of, rank_of
from leaderboard.queue.performing import work_once
from leaderboard.revising.regrading import switch
from leaderboard.submissions.models import Evaluation, Submission
from tests.leaderboard import making
from tests.leaderboard.boards.reading import (
    api,
    entered,
    everything_public,
    large_track,
    names_on,
    page,
    ranking,
    reported,
    scores_on,
    shown,
)
from tests.leaderboard.making import api_path, exam_answers, exam_rows, graded, json_lines
from tests.pages import Page

pytestmark = pytest.mark.django_db


def test_ties_share_a_rank_and_the_earlier_comes_first(track, client):
    for name, right in [("low", 2), ("early", 7), ("top", 9), ("late", 7)]:
        last = graded(name, track, exam_answers(right), name)
    assert ranking(client, track) == [(1, "top"), (2, "early"), (2, "late"), (4, "low")]
    assert ranking(client, track, offset=2, limit=1) == [(2, "late")]
    assert rank_of(last) == 2
    BoardOut.model_validate(api(client, track))


def test_failed_unfinished_and_private_entries_are_not_ranked(track, client):
    graded("a", track, exam_answers(2), "scored")
    private = graded("a", track, exam_answers(9), "private", visibility="private")
    Evaluation.objects.filter(submission=graded("a", track, exam_answers(9), "failed")).update(state="failed")
    making.enter("a", track, exam_answers(9), "queued")
    assert ranking(client, track) == [(1, "scored")]
    assert rank_of(private) is None
    assert client.get(f"{track.get_absolute_url()}entries/{private.pk}/").status_code == 404


def test_a_ranking_does_not_depend_on_the_order_of_arrival(track):
    @settings(max_examples=8)
    @given(st.lists(st.integers(0, 5), min_size=2, max_size=7), st.data())
    def check(scores, data):
        with transaction.atomic():
            for number in data.draw(st.permutations(range(len(scores)))):
                # Sums in another order differ in their last bits.
                reported(track, str(number), scores[number] * 10 + number * 1e-13)
                rows = board_of(track.edition).rows
            transaction.set_rollback(True)
        expected = {str(n): 1 + sum(other > score for other in scores) for n, score in enumerate(scores)}
        assert {row.name: row.rank for row in rows} == expected
        assert rows == sorted(rows, key=lambda row: (row.rank, row.entry.date))

    check()


def test_a_reported_entry_is_ranked_marked_and_has_no_paired_test(client):
    track = large_track()
    old = reported(track, "From a paper", 90.0, timezone.now() - timedelta(days=900))
    new = entered("new", track, 8)
    [first, second] = api(client, track)["entries"]
    assert (first["kind"], first["rank"], first["rank_range"], second["rank_range"]) == ("reported", 1, [1, 1], [2, 2])
    assert shown(client, track).all(".board .badge") == ["reported"]
    assert shown(client, track, f"entries/{old.pk}/").facts()["Entered"].endswith("Scores reported.")
    assert shown(client, track, "compare/").one(".verdict").endswith("this cannot be tested.")
    assert api(client, track, "board/compare", first=old.pk, second=new.pk)["metrics"]["accuracy"]["p"] is None
    assert ranking(client, track, kind="predictions") == [(2, "new")]


def test_an_upload_on_a_teams_behalf_is_marked(track, client):
    graded("organiser", track, exam_answers(5), for_team=Team.objects.create(name="By hand"))
    assert shown(client, track).one(".board .parts [title]") == "entered by the organisers"


def test_a_board_of_each_teams_best_keeps_the_history_of_the_others(track, client):
    early = graded("a", track, exam_answers(5), "early")
    graded("b", track, exam_answers(4), "rival")
    graded("a", track, exam_answers(8), "late")
    assert len(ranking(client, track)) == 3
    Track.objects.update(listing="best")
    assert ranking(client, track) == [(1, "late"), (2, "rival")]
    assert [(each["rank"], each["name"]) for each in api(client, track, "board/history")] == [
        (None, "early"),
        (1, "late"),
    ]
    assert shown(client, track, f"entries/{early.pk}/").all(".figures small")[0] == "only a team's best is listed"


@pytest.mark.parametrize("listing", ["last", "picked"])
def test_an_entry_that_its_team_has_replaced_sets_no_record(client, listing):
    track = making.track(rules={"listing": listing})
    for who, right, name in [("a", 9, "replaced"), ("b", 4, "rival"), ("a", 6, "last")]:
        graded(who, track, exam_answers(right), name)
    assert [each["name"] for each in api(client, track, "board/history")] == ["rival", "last"]


def test_search_and_sort_keep_each_entrys_rank(track, client):
    graded("a", track, exam_answers(9), "Zebra", system={"organisation": "ETH Zürich"})
    graded("b", track, exam_answers(5), "apple")
    graded("c", track, exam_answers(7), "Secret", visibility="anonymous", system={"organisation": "Aardvark"})
    assert ranking(client, track, q="zurich ZEB") == [(1, "Zebra")]
    assert ranking(client, track, q="secret") == ranking(client, track, q="aardvark") == []
    ranks = {sort: [rank for rank, _ in ranking(client, track, sort=sort)] for sort in ("name", "date", "-accuracy")}
    assert ranks == {"name": [2, 3, 1], "date": [2, 3, 1], "-accuracy": [3, 2, 1]}
    assert [rank for rank, _ in ranking(client, track, sort="-organisation")] == [1, 3, 2]


@pytest.mark.parametrize("query", [{"sort": "private_scores"}, {"kind": "x"}, {"q": "x" * 201}, {"edition": "²"}])
def test_an_address_that_asks_for_the_impossible_is_refused(track, client, query):
    assert client.get(track.get_absolute_url(), query).status_code == 404
    assert client.get(api_path(track, "board"), query).status_code == 422


def test_a_long_board_is_paged_with_as_many_queries_as_a_short_one(track, client, django_assert_num_queries):
    def queries():
        with django_assert_num_queries(100, exact=False) as made:
            page(client, track, page=2)
        return len(made)

    page(client, track)
    reported(track, "system 0", 99)
    few = queries()
    for number in range(1, 52):
        reported(track, f"system {number}", 99 - number)
    assert queries() == few
    assert names_on(client, track, page=2) == ["system 50", "system 51"]


def test_scores_that_wait_for_the_close_are_nowhere_until_then(client):
    track = large_track(rules={"scores_at_close": True}, labels_public=True)
    first, second = entered("a", track, 61), entered("b", track, 20)
    assert [path for path, body in everything_public(client, track, first, second).items() if "76.2" in body] == []
    assert rank_of(first) is None
    assert len(board_of(track.edition, organiser=True).rows) == 2
    Track.objects.update(closes_at=timezone.now())
    assert scores_on(client, track) == ["76.250", "25.000"]


def test_an_entry_made_anonymous_has_no_name_anywhere(client):
    track = large_track(labels_public=True)
    declared = {"organisation": "marked lab", "paper_url": "https://marked.example/", "training_data": "marked data"}
    first, second = entered("marked-team", track, 70, "marked system", system=declared), entered("b", track, 20)
    assert all("marked" in body for body in everything_public(client, track, first, second).values() if "87.5" in body)
    Submission.objects.filter(pk=first.pk).update(visibility="anonymous")
    assert [path for path, body in everything_public(client, track, first, second).items() if "marked" in body] == []


def test_an_earlier_edition_keeps_its_board_and_an_unpublished_one_has_none(track, client):
    submission = graded("a", track, exam_answers(7))
    later = making.new_edition(track, json_lines(exam_rows(key="B")))
    making.work()
    assert board_of(later).rows[0].scores["accuracy"]["value"] == pytest.approx(30)
    for state in (Edition.State.DISCARDED, Edition.State.PREPARING):
        Edition.objects.filter(pk=later.pk).update(state=state)
        for rest in ("editions/2/", "board.csv?edition=2", f"entries/{submission.pk}/?edition=2"):
            assert client.get(track.get_absolute_url() + rest).status_code == 404
    switch(None, later)
    assert (scores_on(client, track), scores_on(client, track, "editions/1/")) == (["30.000"], ["70.000"])
    assert shown(client, track, "editions/1/").links(".board")["A system"].endswith(f"{submission.pk}/?edition=1")


def test_references_from_other_data_are_kept_apart(track, client):
    cited = {"track": track, "scores": {"accuracy": 50}, "source": "A paper", "url": "javascript:alert(1)"}
    digest = track.edition.version.test_digest
    page(client, track)
    ReferenceRow.objects.create(system="Same", test_digest=digest, **cited)
    ReferenceRow.objects.create(system="Other split", test_digest=digest, split="secret test set", **cited)
    ReferenceRow.objects.create(system="Older set", test_digest="0", **cited)
    board = shown(client, track)
    assert (board.all(".cited bdi"), set(board.all(".compact bdi"))) == (["Same"], {"Other split", "Older set"})
    assert "javascript:" not in str(board.root)
    assert api(client, track)["count"] == 0


def test_a_search_needs_no_strokes_or_ligatures_and_finds_published_results(track, client):
    for name in ("Łódź", "Øresund Æra", "Đà Nẵng", "Other"):
        reported(track, name, 50)
    found = [[name for _, name in ranking(client, track, q=word)] for word in ("lodz", "oresund aera", "da nang")]
    assert found == [["Łódź"], ["Øresund Æra"], ["Đà Nẵng"]]
    cited = {"track": track, "scores": {"accuracy": 50}, "test_digest": track.edition.version.test_digest}
    for system, split in (("XLM-R", ""), ("mBERT", ""), ("XLM-R large", "dev"), ("mBERT large", "dev")):
        ReferenceRow.objects.create(system=system, split=split, source="A paper", **cited)
    assert {each["system"] for each in api(client, track, q="xlm")["references"]} == {"XLM-R", "XLM-R large"}
    assert shown(client, track, q="xlm").all("table bdi") == ["XLM-R", "XLM-R large"]


def test_a_row_for_each_team_leaves_anonymous_entries_their_own(track, client):
    for who, right, visibility in [("a", 9, "anonymous"), ("a", 8, "named"), ("a", 7, "named"), ("b", 6, "named")]:
        graded(who, track, exam_answers(right), f"{who}{right}", visibility=visibility)
    graded("a", track, exam_answers(5), "a5", visibility="anonymous")
    assert ranking(client, track, per="team") == [(1, "Anonymous"), (2, "a8"), (4, "b6"), (5, "Anonymous")]


def test_the_home_page_names_all_who_share_first_place(track, client):
    for name, right in [("early", 7), ("late", 7), ("low", 2)]:
        graded(name, track, exam_answers(right), f"{name} system")
    assert Page(client.get("/")).all(".glances td a") == ["early system", "late system"]


def test_a_board_rounds_a_score_that_its_entry_and_exports_give_whole(client):
    track = large_track()
    entry = entered("a", track, 61)
    assert shown(client, track).one(".board strong") == "76.2"
    assert shown(client, track, f"entries/{entry.pk}/").facts()["Accuracy"].startswith("76.250")
    assert all("76.250" in page(client, track, rest) for rest in ("board.md", "board.tex"))


def test_every_page_of_a_board_draws_its_bars_on_one_scale(client, monkeypatch):
    monkeypatch.setattr("leaderboard.boards.pages.board.PAGE_SIZE", 2)
    monkeypatch.setattr("leaderboard.boards.pages.navigation.page_of.__defaults__", (2,))
    track = large_track()
    for right in (70, 68, 30, 28):
        entered(f"has{right}", track, right)
    assert names_on(client, track, page=2) == ["has30", "has28"]
    assert [shown(client, track, page=number).all(".ends span") for number in (1, 2)] == [["25", "95"]] * 2


def test_an_outlier_goes_off_the_scale_and_leaves_the_intervals_wide():
    totals = [{"value": 2, "low": 1.9, "high": 2.1}, {"value": 9000, "low": None, "high": None}]
    scale = Scale.of_ranking(totals, [], Metric("error", "Error", "number", lower_is_better=True))
    assert scale.across(2.1) - scale.across(1.9) > 3
    assert scale.bar(9000).beyond == "above"


def test_the_history_names_its_records_and_needs_two(track, client):
    reported(track, "First <record>", 40, timezone.now() - timedelta(days=90))
    assert shown(client, track).all("figure") == []
    assert "A hollow one was reported." in page(client, track, "charts/history.svg")
    reported(track, "Second\x01", 60)
    drawn = ElementTree.fromstring(page(client, track, "charts/history.svg"))
    labels = [each.text.strip("\u200e") for each in drawn.iterfind(".//{*}text[@class='halo']")]
    assert labels == ["First <record>", "Second"]


def test_each_term_leads_to_its_place_in_the_guide(client):
    track = large_track(labels_public=True)
    bodies = everything_public(client, track, entered("a", track, 70), entered("b", track, 20))
    linked = set(re.findall('href="/guide/#(.*?)"', "".join(bodies.values())))
    assert {"edition", "signature", "holm"} <= linked <= set(re.findall('<h2 id="(.*?)"', client.get("/guide/").text))


def test_markup_in_a_name_stays_text_on_every_page(client):
    track = large_track(labels_public=True)
    first = entered("a", track, 70, '"><i>x</i>', system={"organisation": "<i>lab</i>"})
    bodies = everything_public(client, track, first, entered("b", track, 20))
    pages = [body for body in bodies.values() if body.lstrip().startswith("<!doctype")]
    assert len(pages) == 8
    assert not any("<i>" in body for body in pages)
    assert sum("&quot;&gt;&lt;i&gt;x" in body for body in pages) == 7


def test_a_board_is_served_without_its_files(client):
    track = large_track()
    entered("a", track, 70)
    Evaluation.objects.update(items_file="results/lost.npz")
    assert scores_on(client, track) == ["87.500"]


def test_the_submitters_page_gives_the_rank_and_links(client):
    track = large_track(labels_public=True)
    entered("b", track, 70)
    submission = entered("a", track, 69)
    own = Page(making.browser_of("a").get(submission.get_absolute_url()))
    assert own.one("#standing") == "It is number 2 of 2 on the board, with a rank range of 1–2."
    assert own.links()["Its public page"].endswith(f"/entries/{submission.pk}/")
    assert own.links()["Browse its errors"] == f"/submissions/{submission.pk}/errors/"


def test_a_judged_board_shows_the_judge_beside_the_other_metrics(client, tiny_judge_folder):
    test = json_lines([{"question": "Where?", "answer": [city]} | {"id": city} for city in ("paris", "rome")])
    track = making.track(test=test, scorer="open-qa", settings={"judge": str(tiny_judge_folder)}, labels_public=True)

    def answers(*given):
        return json_lines({"id": key, "prediction": text} for key, text in zip(("paris", "rome"), given, strict=True))

    graded("a", track, answers("It is Paris.", "It is Rome."), "wordy")
    graded("b", track, answers("paris", "oslo"), "terse")
    waiting = making.enter("c", track, answers("paris", "rome"), "waiting")
    work_once("score")
    assert ranking(client, track) == [(1, "wordy"), (2, "terse"), (None, "waiting")]
    assert ranking(client, track, sort="exact_match") == [(None, "waiting"), (2, "terse"), (1, "wordy")]
    board = shown(client, track)
    assert "wordy: Words per answer 3.0, Equivalence 100.000" in board.all("figure circle title")
    assert "An entry has no rank until it has a score for Equivalence" in board.one("#legend")
    assert shown(client, track, f"entries/{waiting.pk}/").all(".figures small")[0] == "no Equivalence score"
    assert shown(client, track, "compare/", entry=waiting.pk).one(".verdict") == "One of them has no Equivalence score."
