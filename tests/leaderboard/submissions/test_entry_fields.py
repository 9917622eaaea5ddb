"""The fields that organisers define: asked at every door, and columns and filters of the board."""

import csv
import io

import pytest
from django.urls import reverse
from markdown_it import MarkdownIt

from grading.problems import BadInput
from leaderboard.benchmarks import field_changes
from leaderboard.benchmarks.entry_fields import EntryField, plain
from leaderboard.benchmarks.organising import change_track
from leaderboard.submissions.declarations import fingerprint
from leaderboard.submissions.models import Submission, System
from tests.leaderboard import making
from tests.leaderboard.boards.reading import api, everything_public, page, ranking
from tests.leaderboard.console.forms import console_path
from tests.leaderboard.making import api_of, api_path, browser_of, exam_answers, post_file
from tests.leaderboard.open_forms import OpenForm
from tests.pages import Page

SIZE = {"key": "size", "label": "Parameters", "type": "number", "required": True}
OPEN = {"key": "open", "label": "Open weights", "type": "boolean"}
METHOD = {"key": "method", "label": "Method", "type": "choice", "choices": ["Zero-shot", "Fine-tuned"]}
BASE = {"key": "base", "label": "Base <i>model</i>"}
NUMBER = EntryField(**SIZE)


@pytest.fixture
def track(db):
    return making.track(rules={"entry_fields": [SIZE, OPEN, METHOD, BASE]})


def entered(who, track, right, visibility="named", **values):
    return making.graded(who, track, exam_answers(right), who, system={"field_values": values}, visibility=visibility)


@pytest.mark.parametrize(
    ("typed", "value", "shown"),
    [
        ("7B", 7_000_000_000, "7B"),
        (" 1.1 b ", 1_100_000_000, "1.1B"),
        ("350 million", 350_000_000, "350M"),
        ("6,738,415,616", 6_738_415_616, "6738415616"),
        ("７Ｂ", 7_000_000_000, "7B"),
        ("32k", 32_000, "32000"),
        ("0", 0, "0"),
        ("−.5", -0.5, "-0.5"),
        ("3e-5", 0.00003, "0.00003"),
    ],
)
def test_a_number_is_read_as_people_type_it_and_shown_with_every_digit(typed, value, shown):
    assert (NUMBER.read(typed), plain(value), NUMBER.read(shown)) == (value, shown, value)


@pytest.mark.parametrize("typed", ["1,5B", "0,125", "8x7B", "7 GB", "nan", "inf", "1e99", "B", "5-10", "9" * 500])
def test_what_has_no_one_meaning_as_a_number_is_refused(typed):
    with pytest.raises(ValueError, match=r"number|large|at most"):
        NUMBER.read(typed)


@pytest.mark.parametrize(
    "fields", [[SIZE, SIZE], [METHOD | {"choices": ["a"]}], [SIZE | {"type": "date"}], [SIZE | {"key": "a.b"}], "size"]
)
def test_a_track_cannot_have_fields_that_make_no_sense(track, fields):
    with pytest.raises(BadInput) as refused:
        change_track(making.user("organiser"), track, {"entry_fields": fields})
    assert refused.value.problems[0].where == "entry_fields"


def test_every_door_checks_and_stores_the_answers(track):
    doors = [
        (browser_of("ada"), reverse("submit", args=track.address), {}),
        (api_of("bo"), api_path(track, "submissions"), {}),
        (browser_of("organiser"), console_path("for-team", track), {"team": "ada"}),
    ]
    for client, path, more in doors:
        refused = post_file(client, path, exam_answers(5), **more, **{"declared.method": "Magic"})
        faults = refused.context["form"].errors if refused.context else {p["where"] for p in refused.json()["problems"]}
        assert (refused.status_code, set(faults)) == (422, {"declared.size", "declared.method"})
        given = {"declared.size": "7B", "declared.open": "No", "declared.method": "zero-shot"}
        assert post_file(client, path, exam_answers(5), **more, **given).status_code in (202, 302)
    stored = [each.system.field_values for each in Submission.objects.all()]
    assert stored == [{"size": 7 * 10**9, "open": False, "method": "Zero-shot"}] * 3
    assert post_file(*doors[1][:2], exam_answers(5), **given, **{"declared.sise": "1"}).status_code == 422


def test_an_edit_is_of_one_entry_and_is_reviewed_again(track):
    first, second = (entered("ada", track, right, size=5, method="Dropped", gone="kept") for right in (5, 6))
    assert first.system == second.system
    change_track(making.user("organiser"), track, {"needs_review": True})
    seen, form = fingerprint(first), OpenForm("ada", reverse("edit-submission", args=[first.pk]), "declared.size")
    assert not form.save(**{"declared.size": ""})
    assert form.save(**{"declared.size": "13B"})
    first, second = (Submission.objects.get(pk=each.pk) for each in (first, second))
    assert first.system.field_values == {"size": 13 * 10**9, "method": "Dropped", "gone": "kept"}
    assert (first.standing, second.standing, second.system.field_values["size"]) == ("in_review", "accepted", 5)
    assert fingerprint(first) != seen


def test_the_board_sorts_and_filters_by_them_and_entries_keep_their_ranks(track, client):
    entered("large", track, 9, size=70 * 10**9, open=False, method="Fine-tuned", base="Llama")
    entered("silent", track, 8)
    entered("medium", track, 7, size=7 * 10**9, open=True, method="Zero-shot", base="Mistral")
    entered("small", track, 6, size=350 * 10**6, open=True)
    for query, names in {
        "sort=declared.size": "small medium large silent",
        "sort=-declared.size": "large medium small silent",
        "sort=declared.method": "medium large silent small",
        "declared.size.max=7B": "medium small",
        "declared.size.min=1B&declared.open=yes": "medium",
        "declared.open=no&declared.method=": "large",
        "declared.base=llam": "large",
    }.items():
        listed = client.get(api_path(track, f"board?{query}")).json()["entries"]
        exported = csv.DictReader(io.StringIO(page(client, track, f"board.csv?{query}")))
        assert [each["name"] for each in listed] == [row["name"] for row in exported] == names.split(), query
    assert ranking(client, track, **{"declared.size.max": "1B"}) == [(4, "small")]
    for rest in ("", "embed/"):
        filtered = Page(client.get(f"{track.get_absolute_url()}{rest}?declared.size.max=1B"))
        assert (filtered.one("tbody th > a"), filtered.one("td.declared.number")) == ("small", "350M")
    for query in ("declared.size.max=big", "declared.colour=red", "declared.open.min=1"):
        assert client.get(api_path(track, f"board?{query}")).status_code == 422


def test_a_bad_number_in_a_filter_stays_in_its_box_and_the_other_filters_apply(track, client):
    entered("open", track, 9, open=True), entered("shut", track, 5, open=False)
    shown = Page(client.get(track.get_absolute_url(), {"declared.size.max": "big", "declared.open": "true"}), 422)
    assert shown.alerts == [
        'Parameters: "big" is not a number. Write it as 5, 0.7, 350M or 7B. That filter is not applied.'
    ]
    assert shown.root.select_one("details[open] [name='declared.size.max']")["value"] == "big"
    assert (shown.all(".more [selected]"), shown.all(".board tbody th > a")) == (["yes"], ["open"])


def test_nothing_public_depends_on_what_an_anonymous_entry_declared(track, client):
    named, hidden = entered("ada", track, 5, size=7), entered("bo", track, 9, "anonymous", size=1, base="a")
    queries = [{"sort": "declared.size"}, {"declared.size.max": "5"}, {"declared.base": "a"}]
    before = everything_public(client, track, named, hidden), [api(client, track, **each) for each in queries]
    System.objects.filter(pk=hidden.system_id).update(field_values={"size": 9, "open": True})
    assert (everything_public(client, track, named, hidden), [api(client, track, **each) for each in queries]) == before


def test_answers_and_labels_stay_text(track, client):
    text = r"=1+1 <b>|*x* \input{a} $%"
    entry = entered("ada", track, 5, size=-1, base=text)
    assert api(client, track)["entries"][0]["declared"] == {"size": -1, "base": text}
    for body in (page(client, track), page(client, track, f"entries/{entry.pk}/")):
        assert "<b>" not in body and "<i>" not in body and "=1+1 &lt;b&gt;" in body
    own = browser_of("organiser").get(console_path("export-entries", track)).getvalue().decode()
    for body in (page(client, track, "board.csv"), own):
        (row,) = csv.DictReader(io.StringIO(body))
        assert (row["declared.base"], row["declared.size"]) == (f"'{text}", "-1")
    tokens = MarkdownIt().enable("table").parse(page(client, track, "board.md"))
    assert {text, BASE["label"]} <= {part.content for token in tokens for part in token.children or ()}
    assert r"\textbackslash{}input\{a\} \$\%" in page(client, track, "board.tex")


def test_changing_and_removing_a_field_loses_no_answer(track, client):
    organiser = making.user("organiser")
    entered("ada", track, 9, base="about seven")
    entered("bo", track, 5, base="7B")

    def shown(**query):
        return [each["declared"].get("base") for each in api(client, track, **query)["entries"]]

    field_changes.change_field(organiser, track, "base", {"type": "number"})
    assert shown(sort="declared.base") == [7 * 10**9, "about seven"]
    field_changes.remove_field(organiser, track, "base")
    assert shown() == [None, None]
    assert "about seven" in browser_of("organiser").get(console_path("export-entries", track)).getvalue().decode()
    field_changes.add_field(organiser, track, BASE)
    assert shown() == ["about seven", "7B"]


def test_the_console_edits_one_field_and_keeps_what_others_changed_meanwhile(db):
    track = making.track()
    path = console_path("entry-fields", track)
    form = OpenForm("organiser", path, "label")
    assert not form.save(label="Method", type="choice", choices="Zero-shot")
    for _ in range(2):
        assert form.save(label="Method", type="choice", choices="Zero-shot\r\n\r\n Fine-tuned ")
    left_open = OpenForm("organiser", f"{path}method/", "label")
    assert OpenForm("organiser", path, "label").save(label="Open weights", type="boolean")
    assert OpenForm("organiser", f"{path}method/", "label").save(required="on")
    assert left_open.save(help="How it learnt")
    browser_of("organiser").post(f"{path}open_weights/up/")
    track.refresh_from_db()
    assert track.entry_fields == [OPEN | {"key": "open_weights"}, METHOD | {"required": True, "help": "How it learnt"}]
