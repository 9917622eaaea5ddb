from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.boards.ranking.board import board_of
from leaderboard.submissions.quotas import quota_of
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.making import exam_answers, graded
from tests.pages import Page

pytestmark = pytest.mark.django_db

BOARD = """\
Rank,Date,Model,Affiliation,Links,Accuracy
1,"Mar 24, 2021",Large*,North Lab,https://github.com/north/large arxiv.org/abs/1,71.69
2,2020-11-05,Small,a,,41.5%
"""


def send(track, text, **fields):
    fields = {"measured_on": "other" if "other_set" in fields else "this", **fields}
    return press(
        "organiser", console_path("past-entries", track), file=SimpleUploadedFile("b.csv", text.encode()), **fields
    )


def test_past_entries_are_ranked_among_graded_ones_as_reported_and_without_an_interval(track):
    own = graded("a", track, exam_answers(5), "Graded")
    assert send(track, BOARD).statuses == ["Imported: 2 ranked, 0 as reference rows."]
    large, middle, small = (row.entry for row in board_of(track.edition).rows)
    assert (large.name, middle.name, small.name) == ("Large", "Graded", "Small")
    assert large.scores == {"accuracy": {"value": 71.69, "low": None, "high": None}}
    assert (large.reported, large.trained_on_dev, large.date.date()) == (True, True, date(2021, 3, 24))
    assert (large.paper_url, large.code_url) == ("https://arxiv.org/abs/1", "https://github.com/north/large")
    assert small.team_id != own.team_id
    assert quota_of(own.team, track).left_today == 4
    for path in (track.get_absolute_url(), console_path("entries", track), f"/submissions/{large.submission}/"):
        assert "Large" in read(path).all("main bdi")


def test_a_preview_saves_nothing_and_a_corrected_file_updates_what_is_there(track):
    assert [row[0] for row in send(track, BOARD, preview="").rows("#rows")] == ["24 Mar 2021", "5 Nov 2020"]
    assert not track.submissions.exists()
    send(track, BOARD)
    send(track, BOARD.replace("71.69", "17.69"))
    assert [row.entry.value for row in board_of(track.edition).rows] == [41.5, 17.69]


@pytest.mark.parametrize(("day", "more"), [("2020-11-06", {}), ("2020-11-05", {"other_set": "the dev set"})])
def test_a_correction_that_leaves_the_old_entry_ranked_says_so(track, day, more):
    def warnings(text, **fields):
        return send(track, text, **fields).all(".banner.warning")

    assert warnings(BOARD) == warnings(BOARD) == []
    assert "stay ranked" in warnings(BOARD.replace("2020-11-05", day), preview="", **more)[0]
    assert warnings(f"date,name,organisation,accuracy\n{day},Small,a,40", preview="", **more) == []


def test_only_a_reported_entry_can_be_removed(track):
    own = graded("a", track, exam_answers(5))
    send(track, BOARD)
    for entry in track.submissions.all():
        press("organiser", console_path("remove-entry", track, entry.pk))
    assert [row.submission for row in board_of(track.edition).rows] == [own.pk]


def test_scores_from_another_test_set_or_beside_a_private_share_are_cited_and_not_ranked(track):
    shared = making.track("quiz/shared", making.json_lines(making.exam_rows(40)), private_percent=50)
    for _ in range(2):
        send(track, BOARD, other_set="the 2020 dev set")
    send(shared, BOARD)
    assert not track.submissions.exists() and not shared.submissions.exists()
    assert list(track.references.values_list("system", "split", "scores")) == [
        ("Large*", "the 2020 dev set", {"accuracy": 71.69}),
        ("Small", "the 2020 dev set", {"accuracy": 41.5}),
    ]
    assert shared.references.count() == 2


def test_a_european_spreadsheet_is_read_once_the_order_of_its_dates_is_known(track):
    table = "Our board\r\n\r\ndate;name;accuracy\r\n03/04/2021;One;41,5\r\n"
    assert "could have the day or the month first" in send(track, table).alerts[0]
    send(track, table, order="month")
    send(track, f"{table}24/04/2021;Two;40\r\n".replace("One", "Proved"))
    days = {each.system.name: each.created_at.date() for each in track.submissions.all()}
    assert days == {"One": date(2021, 3, 4), "Proved": date(2021, 4, 3), "Two": date(2021, 4, 24)}


BAD_CELLS = [
    ("171.69", "71.69", "Line 2: Accuracy must be a percentage"),
    ("1e999", "71.69", "must be a percentage"),
    ("", "71.69", "Line 2: The entry has no score"),
    ("2920-11-05", "2020-11-05", "not between 1990 and today"),
    ("javascript:alert(1)", "arxiv.org/abs/1", "not a web address"),
    ("x" * 101, "Small", "longer than 100"),
    ("Score", "Accuracy", "needs a column named"),
    ("41.5%\n3,2020-11-05,Small,a,,40", "41.5%", "here twice"),
]


def test_one_bad_cell_refuses_the_file_and_names_the_cause(track):
    for wrong, right, words in BAD_CELLS:
        assert words in send(track, BOARD.replace(right, wrong)).alerts[0]
    assert not track.submissions.exists()


def test_fractions_are_not_taken_for_percentages(track):
    assert "may be fractions" in send(track, "date,name,accuracy\n2021-01-01,One,0.71\n").alerts[0]


def test_bold_is_not_the_dev_sets_asterisk_and_wide_digits_are_digits(track):
    send(track, "date,name,accuracy\n2021-01-01,**Best**,７１.５％\n")
    [row] = board_of(track.edition).rows
    assert (row.name, row.entry.trained_on_dev, row.entry.value) == ("Best", False, 71.5)


def post(track, text=None, **fields):
    sent = {"file": SimpleUploadedFile("b.csv", text.encode())} if text else {}
    return making.browser_of("organiser").post(console_path("past-entries", track), sent | fields)


@pytest.mark.parametrize("answer", [{}, {"measured_on": "other"}, {"measured_on": "this", "other_set": "Another"}])
def test_nothing_is_imported_until_it_is_clear_which_set_the_scores_are_from(track, answer):
    assert post(track, BOARD, **answer).status_code == 422
    assert not track.submissions.exists() and not track.references.exists()


def test_columns_are_chosen_in_the_preview_and_the_file_is_sent_once(track):
    track.entry_fields = [{"key": "size", "label": "Size", "type": "number"}]
    track.save()
    form = post(track, "When,Who,Accuracy,Test,Weights\n2021-01-01,One,99,71.5,7B\n,Two,98,60,-\n").context["form"]
    assert [field.value() for field, _ in form.columns()] == ["", "", "score:accuracy", "", ""]
    roles = {"when": "date", "who": "name", "test": "score:accuracy", "weights": "declared.size"}
    sent = {"kept": form["kept"].value(), "measured_on": "this"} | {f"column-{key}": to for key, to in roles.items()}
    assert "both read as" in Page(post(track, **sent, **{"column-accuracy": "score:accuracy"}), 422).alerts[0]
    assert "has no date" in Page(post(track, **sent), 422).alerts[0]
    assert post(track, **sent, undated="2020-06-01").status_code == 302
    entries = track.submissions.order_by("system__name")
    assert [row.entry.value for row in board_of(track.edition).rows] == [71.5, 60]
    assert [(each.created_at.year, each.system.field_values) for each in entries] == [
        (2021, {"size": 7 * 10**9}),
        (2020, {}),
    ]
    assert "imported already" in Page(post(track, **sent), 422).alerts[0]


def test_a_table_copied_from_the_web_has_days_under_ranks_and_an_undated_human_row(track):
    table = (
        'Rank,Model,Acc\n,"Human Performance\nNorth Lab",91\n"1\nJun 04, 2021","Net (ensemble)\nSouth Lab",80\n'
        '"2\nMay 11, 2021","Human-like reader\nSouth Lab\nhttps://example.org/p",70\n'
        '"3\nMay 11, 2021","Human-like reader\nSouth Lab",60\n'
    )
    send(track, table, twins="on")
    entries = [row.entry for row in board_of(track.edition).rows]
    assert [(each.name, each.organisation, each.date.day, each.ensemble, each.paper_url) for each in entries] == [
        ("Net (ensemble)", "South Lab", 4, True, ""),
        ("Human-like reader", "South Lab", 11, False, "https://example.org/p"),
        ("Human-like reader (2)", "South Lab", 11, False, ""),
    ]
    assert list(track.references.values_list("source", "human", "split")) == [("North Lab", True, "")]


def test_of_a_file_of_several_boards_only_the_tracks_own_rows_are_read(track):
    send(track, "subset,system,accuracy\nmain,One,70\nother,One,20\n", other_set="the old set")
    assert list(track.references.values_list("system", "scores")) == [("One", {"accuracy": 70})]
