import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from leaderboard.accounts.models import Team
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks.models import Track
from leaderboard.boards.ranking.board import board_of
from leaderboard.submissions.finding import FILTERS
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.quotas import quota_of
from tests.bundles import code_bundle, need_sandbox
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.making import browser_of, enter, exam_answers, graded, work
from tests.pages import Page

pytestmark = pytest.mark.django_db


def names(track):
    return [row.name for row in board_of(Track.objects.get(pk=track.pk).edition).rows]


def open_review(entry):
    """The hidden field of the page that an organiser has just read."""
    return browser_of("organiser").get(console_path("entry", entry.track, entry.pk)).context["form"]["seen"].value()


def review(entry, standing, **data):
    data = {"standing": standing, "seen": open_review(entry)} | data
    return press("organiser", console_path("entry", entry.track, entry.pk), **data)


def change(entry, who="a", **data):
    return press(who, f"/submissions/{entry.pk}/edit/", **{"name": entry.system.name, "visibility": "named"} | data)


def listed(track, **query):
    page = browser_of("organiser").get(console_path("entries", track), query)
    return sorted(outcome.submission.system.name for outcome in page.context["outcomes"])


@pytest.fixture
def reviewed():
    """An entry that has passed review."""
    entry = graded("a", making.track(rules={"needs_review": True}), exam_answers(5))
    assert names(entry.track) == []
    review(entry, "accepted")
    assert names(entry.track) == ["A system"]
    return entry


def test_a_team_changes_how_its_entry_is_shown_and_withdraws_it_for_good(track):
    entry = graded("a", track, exam_answers(5))
    for visibility, shown in [("anonymous", ["Anonymous"]), ("private", []), ("named", ["Renamed"])]:
        change(entry, visibility=visibility, name="Renamed")
        assert names(track) == shown
    assert "is withdrawn" in press("a", f"/submissions/{entry.pk}/withdraw/").statuses[0]
    change(entry)
    assert names(track) == []
    assert quota_of(entry.team, track).left_today == 4
    assert track.benchmark.events.filter(actor_name="a").count() == 5


@pytest.mark.parametrize(
    ("data", "words"),
    [({"name": ""}, "is required"), ({"paper_url": "javascript:x"}, "valid URL")],
)
def test_a_bad_declaration_changes_nothing(track, data, words):
    entry = enter("a", track, exam_answers(5))
    assert words in change(entry, visibility="private", **data).alerts[0]
    entry.refresh_from_db()
    assert (entry.visibility, entry.system.name, entry.system.paper_url) == ("named", "A system", "")


def test_cancelling_stops_every_grading_and_returns_the_slot(track):
    graded("b", track, exam_answers(1))
    making.new_edition(track, making.json_lines(making.exam_rows(key="B")))
    entry = enter("a", track, exam_answers(5))
    press("a", f"/submissions/{entry.pk}/cancel/")
    work()
    assert [each.state for each in entry.evaluations.all()] == ["cancelled", "cancelled"]
    assert quota_of(entry.team, track).left_today == 5


def test_a_team_cannot_dodge_a_label_correction_by_cancelling(track):
    entry = graded("a", track, exam_answers(5))
    making.new_edition(track, making.json_lines(making.exam_rows(key="B")))
    assert "nothing to cancel" in press("a", f"/submissions/{entry.pk}/cancel/").statuses[0]


@pytest.mark.parametrize("standing", ["hidden", "disqualified"])
def test_taking_an_entry_off_the_board_needs_a_reason_which_the_team_reads(track, standing):
    entry = graded("a", track, exam_answers(5))
    assert "Give a reason" in review(entry, standing).statuses[0]
    assert names(track) == ["A system"]
    review(entry, standing, standing_reason="Used the <test> set.")
    assert (
        change(entry, organisation="Mended")
        .one(".banner:has(bdi)")
        .endswith(f"{standing} this entry: Used the <test> set.")
    )
    assert names(track) == []
    review(entry, "accepted")
    assert names(track) == ["A system"]


@pytest.mark.parametrize("data", [{"organisation": "Spam"}, {"name": "Spam"}, {"trained_on_dev": "on"}])
def test_a_changed_declaration_goes_back_to_review(reviewed, data):
    change(reviewed, **data)
    assert names(reviewed.track) == []


def test_a_declaration_cannot_be_changed_unseen_through_another_benchmark(reviewed):
    enter("a", making.track("other/free"), exam_answers(1), system={"paper_url": "https://example.org/spam"})
    (row,) = board_of(Track.objects.get(pk=reviewed.track_id).edition).rows
    assert row.entry.paper_url == ""


def test_showing_less_needs_no_review_and_showing_more_does(reviewed):
    change(reviewed, visibility="anonymous")
    assert names(reviewed.track) == ["Anonymous"]
    change(reviewed, visibility="named")
    assert names(reviewed.track) == []


def test_an_approval_holds_only_for_what_the_reviewer_read(reviewed):
    change(reviewed, organisation="Harmless")
    seen = open_review(reviewed)
    change(reviewed, organisation="Spam")
    assert "Read it again" in review(reviewed, "accepted", seen=seen).statuses[0]
    assert names(reviewed.track) == []


def test_a_rerun_grades_what_the_site_failed_and_takes_no_second_slot(track):
    entry = enter("a", track, exam_answers(5))
    Evaluation.objects.update(state="failed", fault="site", attempts=4)
    for _ in range(2):
        press("organiser", console_path("rerun-entry", track, entry.pk))
        assert "being graded now" in press("organiser", console_path("rerun-entry", track, entry.pk)).statuses[0]
        work()
        assert entry.evaluations.get().scores["accuracy"]["value"] == 50
        assert quota_of(entry.team, track).left_today == 4


def test_identical_answers_from_different_teams_are_flagged_however_the_files_look(track):
    original = graded("a", track, exam_answers(5), "Original")
    as_table = "id,prediction\n" + "".join(f"{id},{answer}\n" for id, answer in json.loads(exam_answers(5)).items())
    graded("b", track, as_table.encode(), "Copy")
    for name in ("Own", "Own again"):
        graded("c", track, exam_answers(6), name)
    assert listed(track, show="copies") == ["Copy", "Original"]
    assert read(console_path("entry", track, original.pk)).all(".banner.error a") == ["Copy"]


def test_the_list_is_filtered_by_state_and_by_name(track):
    graded("a", track, exam_answers(1), "Shown")
    graded("a", track, exam_answers(2), "Kept", visibility="private")
    enter("beta", track, exam_answers(3), "Queued")
    found = {show: names for show in FILTERS if (names := listed(track, show=show))}
    assert found == {
        "": ["Kept", "Queued", "Shown"],
        "published": ["Shown"],
        "unlisted": ["Kept"],
        "pending": ["Queued"],
    }
    assert listed(track, q="BETA") == ["Queued"]
    assert listed(track, q="\0", show="nonsense") == []


def upload_for(track, team, **fields):
    return making.post_file(
        browser_of("organiser"), console_path("for-team", track), exam_answers(7), team=team, **fields
    )


def test_an_organiser_uploads_for_a_team_to_a_closed_track_of_hidden_questions():
    track = making.track(rules={"accepts_files": False, "state": "closed"})
    team = team_of(making.user("a"))
    assert "Nobody has that username" in Page(upload_for(track, "nobody"), 422).alerts[0]
    page = upload_for(track, "a").url
    work()
    [row] = board_of(track.edition).rows
    assert (row.entry.team, row.entry.on_behalf, row.scores["accuracy"]["value"]) == ("a", True, 70)
    assert quota_of(team, track).left_today == 5
    assert browser_of("a").get(page).status_code == 200
    assert browser_of("a").get(f"{page}file").status_code == 403


def test_an_upload_for_a_team_neither_rewrites_its_declarations_nor_falls_to_a_namesake(track):
    own = enter("a", track, exam_answers(1), system={"organisation": "Their own"})
    upload_for(track, "a", organisation="Rewritten")
    own.refresh_from_db()
    assert own.system.organisation == "Their own"
    page = upload_for(track, "a", outside="on").url
    assert browser_of("a").get(page).status_code == 404
    assert own.team.submissions.count() == 2


def test_reference_rows_are_added_changed_and_removed(track):
    row = {"system": "People", "source": "A paper", "human": "on"}
    assert "at least one score" in press("organiser", console_path("references", track), **row).alerts[0]
    assert "valid URL" in press("organiser", console_path("references", track), **row, url="javascript:x").alerts[0]
    press("organiser", console_path("references", track), **row, score_accuracy=91.3)
    pk = track.references.get().pk
    press("organiser", console_path("reference", track, pk), **row, score_accuracy=92)
    assert track.references.get().scores == {"accuracy": 92}
    press("organiser", console_path("remove-reference", track, pk))
    assert not track.references.exists()
    assert track.benchmark.events.filter(action__contains="reference row").count() == 3


def test_a_refused_upload_for_a_new_team_leaves_no_team_behind(track):
    client = browser_of("organiser")
    assert making.post_file(client, console_path("for-team", track), b"{", team="New", outside="on").status_code == 422
    assert not Team.objects.filter(name="New").exists()


def test_a_rerun_runs_a_bundles_model_again(tmp_path):
    need_sandbox()
    track = making.track(rules={"accepts_bundles": True})
    code = "import sys; open(sys.argv[2], 'w').write('{\"q0\": \"A\"}')"
    entry = graded("a", track, code_bundle(tmp_path / "bundle.zip", code).read_bytes())
    first = entry.runs.get()
    press("organiser", console_path("rerun-entry", track, entry.pk))
    work()
    assert entry.runs.get().started_at > first.started_at
    assert entry.evaluations.get().scores["accuracy"]["value"] == 10
    export = browser_of("organiser").get(console_path("export-everything", track)).getvalue()
    assert ZipFile(BytesIO(export)).read(f"entries/{entry.pk}/edition-1/test-run/predictions") == b'{"q0": "A"}'
