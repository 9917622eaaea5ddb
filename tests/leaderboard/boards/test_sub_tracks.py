"""Tracks whose languages are entered apart. Bulgarian has 60 questions, Italian 30 and Polish 30."""

import csv
import json
import zipfile
from datetime import timedelta
from io import BytesIO
from pathlib import Path

import pytest
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.benchmarks.giveaways import given_away
from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.safeguards import check_change
from leaderboard.benchmarks.shares import private_items
from leaderboard.boards.exports.whole_track import whole_export
from leaderboard.evaluating import programs
from leaderboard.marking.planning import plan
from leaderboard.revising import previews, regrading
from leaderboard.revising.reports import report_on
from leaderboard.submissions import carrying, picks
from leaderboard.submissions.models import Submission
from leaderboard.submissions.outcomes import outcome_of
from tests.bundles import _probe, code_bundle, need_sandbox
from tests.leaderboard import making
from tests.leaderboard.boards.reading import api, page, ranking, shown
from tests.leaderboard.console import drafting
from tests.leaderboard.making import divide
from tests.leaderboard.marking import marking
from tests.leaderboard.phasing import pass_days, phased
from tests.pages import Page
from tests.plugins import installed
from tests.programs import program, zipped

pytestmark = pytest.mark.django_db
SIZES = {"Bulgarian": 60, "Italian": 30, "Polish": 30}


def questions(sizes=SIZES, prefix=""):
    rows = [(name, row) for name, size in sizes.items() for row in making.exam_rows(size, prefix=prefix + name)]
    return making.json_lines(row | {"info": row["info"] | {"language": name}} for name, row in rows)


def divided(test=None, macro_average="", **options):
    track = making.track(test=test or questions(), **options)
    divide(track, macro_average=macro_average)
    return track


def answers(**right):
    given = {f"{name}{n}": "AB"[n >= count] for name, count in right.items() for n in range(SIZES[name])}
    return json.dumps(given).encode()


def enter(who, track, name, **right):
    return making.graded(who, track, answers(**right), name)


def outcome(submission):
    return outcome_of(Submission.objects.get(pk=submission.pk))


def figures(client, track, **query):
    entries = api(client, track, **query)["entries"]
    return [(each["rank"], each["name"], each["scores"].get("accuracy", {}).get("value")) for each in entries]


def test_an_entry_is_ranked_where_it_entered_and_nowhere_else(client):
    track = divided(labels_public=True)
    whole, part = enter("a", track, "Whole", Bulgarian=60, Italian=3, Polish=27), enter("b", track, "Part", Italian=27)
    assert figures(client, track) == [(1, "Whole", 75), (None, "Part", None)]
    assert [each["entered_only"] for each in api(client, track)["entries"]] == [[], ["Italian"]]
    assert figures(client, track, sub_track="italian") == [(1, "Part", 90), (2, "Whole", 10)]
    assert figures(client, track, sub_track="Bulgarian") == [(1, "Whole", 100)]
    assert [each["rank_range"] for each in api(client, track, sub_track="Italian")["entries"]] == [[1, 1], [2, 2]]
    assert [each["name"] for each in api(client, track, "board/history")] == ["Whole"]

    heat = api(client, track, "board/slices", by="language")["entries"]
    assert [list(each["slices"]) for each in heat] == [list(SIZES), ["Italian"]]
    assert api(client, track, "board/slices", by="subject")["count"] == 1
    assert ranking(client, track, rest="board/slices", slice="Bulgarian") == [(1, "Whole")]
    pair = {"first": part.pk, "second": whole.pk}
    overall = api(client, track, "board/compare", **pair)
    assert (overall["metrics"], {key: list(each) for key, each in overall["slices"].items()}) == (
        {},
        {"language": ["Italian"]},
    )
    gap = api(client, track, "board/compare", sub_track="Italian", **pair)["metrics"]["accuracy"]
    assert (gap["value"], gap["questions"], gap["winner"]) == (pytest.approx(80), 30, "first")
    standing = api(client, track, f"board/entries/{part.pk}")["sub_tracks"]
    assert {name: each and each["rank"] for name, each in standing.items()} == {
        "Bulgarian": None,
        "Italian": 1,
        "Polish": None,
    }

    cells = client.get(f"{track.get_absolute_url()}slices/").context["lines"][1].cells
    assert [cell.text for cell in cells] == ["not entered", "90.0", "not entered"]
    for rest in ("", f"entries/{part.pk}/", f"entries/{part.pk}/badge.svg", "board.md", "board.tex", "embed/"):
        assert "not entered" in page(client, track, rest).lower(), rest
    assert "not entered" in page(client, track, f"entries/{part.pk}/badge.svg", sub_track="Polish")
    compared = shown(client, track, "compare/", entry=[part.pk, whole.pk])
    assert compared.one(".verdict + p") == "Part has not entered Bulgarian, Polish."
    errors = making.browser_of("b").get(f"/submissions/{part.pk}/errors/").context
    assert (errors["wrong"], errors["found"].total) == (3, 30)
    rows = csv.DictReader(page(client, track, "board.csv").lstrip("\ufeff").splitlines())
    assert [(row["accuracy"], row["entered_only"]) for row in rows] == [("75.0", ""), ("", "Italian")]
    exported = zipfile.ZipFile(BytesIO(b"".join(whole_export(track)))).read("sub-tracks.csv").decode()
    assert f"{part.pk},2,Italian,public,accuracy,90.0," in exported
    for rest, query in (("board", {"sub_track": "Welsh"}), (f"board/entries/{part.pk}", {"sub_track": "Polish"})):
        assert client.get(making.api_path(track, rest), query).status_code == 422


def test_leaving_out_hard_questions_gains_nothing_and_the_sender_is_told():
    track = divided(rules={"scores_at_close": True})
    easy = json.dumps({f"Italian{n}": "A" for n in range(15)} | {"Polish0": "B"}).encode()
    check = making.post_file(making.api_of("a"), making.api_path(track, "check"), easy).json()
    assert (check["entered"], check["answered"], check["total"]) == (["Italian", "Polish"], 16, 60)
    assert "no answer to 44 of the 60 questions" in check["problems"][0]["message"]
    assert not making.post_file(making.api_of("a"), making.api_path(track, "check"), answers(Polish=1)).json()[
        "problems"
    ]

    def told():
        return making.api_of("a").get(f"/api/v1/submissions/{entry.pk}").json()

    entry = making.graded("a", track, easy)
    assert [told()[key] for key in ("entered", "not_entered", "sub_tracks", "total")] == [
        ["Italian", "Polish"],
        ["Bulgarian"],
        {},
        60,
    ]
    Track.objects.update(state="closed")
    assert {name: each["scores"]["accuracy"]["value"] for name, each in told()["sub_tracks"].items()} == {
        "Italian": 50,
        "Polish": 0,
    }
    assert (told()["scores"], told()["rank"]) == ({}, None)
    assert (
        Page(making.browser_of("a").get(entry.get_absolute_url())).one("#entered").endswith("Not entered: Bulgarian.")
    )


@pytest.mark.parametrize(("listing", "counts"), [("best", "good"), ("last", "poor"), ("picked", "poor")])
def test_the_listing_rule_holds_in_each_sub_track(client, listing, counts):
    track = divided(rules={"listing": listing})
    enter("a", track, "whole", Bulgarian=30, Italian=3, Polish=3)
    enter("a", track, "good", Italian=27), enter("a", track, "poor", Italian=6), enter("a", track, "pl", Polish=15)
    assert [ranking(client, track, sub_track=name) for name in SIZES] == [[(1, "whole")], [(1, counts)], [(1, "pl")]]
    assert ranking(client, track) == [(1, "whole"), (None, counts), (None, "pl")]


def test_each_sub_track_has_its_own_picks_and_final_ranking(client):
    track = divided(private_percent=50, rules={"picks": 1})
    chosen, other = enter("a", track, "chosen", Italian=15), enter("a", track, "other", Italian=30)
    polish, whole = enter("a", track, "pl", Polish=30), enter("a", track, "whole", Bulgarian=60, Italian=30, Polish=0)
    for entry in (chosen, polish):
        picks.set_pick(making.user("a"), entry, True)
    assert all("used its 1 pick" in picks.why_not_pickable(entry) for entry in (other, whole))
    assert outcome(chosen).sub_tracks[0].private_scores == {}
    Track.objects.update(picks=2)
    check_change(Track.objects.get(), {"picks": 1})

    Track.objects.update(state="closed", picks=1)
    picks.reveal(making.user("organiser"), track)
    private = private_items(track.edition)[60:90]
    expected = pytest.approx(100 * private[:15].sum() / private.sum())
    assert figures(client, track, sub_track="Italian") == [(1, "chosen", expected)]
    assert ranking(client, track) == [(1, "whole"), (None, "chosen"), (None, "pl")]
    assert ranking(client, track, sub_track="Italian", share="public")[0] == (1, "other")
    assert not api(client, track, f"board/entries/{other.pk}")["sub_tracks"]["Italian"]["final"]
    with pytest.raises(BadInput, match="revealed"):
        divide(track, "")


def test_a_teams_best_bundle_in_each_sub_track_is_carried():
    practice, final = phased(divided(rules={"accepts_bundles": True}), final={"carries_bundles": True})
    (
        enter("a", practice, "good", Italian=27),
        enter("a", practice, "poor", Italian=6),
        enter("a", practice, "pl", Polish=3),
    )
    Submission.objects.update(kind="bundle")
    pass_days(1.5)
    assert (carrying.carry_due(), carrying.carry_due()) == (2, 0)
    assert {each.system.name for each in final.submissions.all()} == {"good", "pl"}


def test_a_late_partial_entry_is_told_where_it_would_have_stood_in_each_of_its_sub_tracks():
    practice, post = phased(divided(), post={})
    enter("a", practice, "In time", Italian=20, Polish=10)
    pass_days(1)
    late = enter("b", post, "Late", Italian=15, Polish=15)
    for path in (late.get_absolute_url(), f"{post.get_absolute_url()}entries/{late.pk}/"):
        assert Page(making.browser_of("b").get(path)).links("#missed") == {
            "number 2 in Italian": f"{practice.get_absolute_url()}?sub_track=Italian",
            "number 1 in Polish": f"{practice.get_absolute_url()}?sub_track=Polish",
        }


def test_a_phase_with_its_own_test_set_is_warned_that_it_lacks_the_sub_tracks_of_the_one_before():
    _, final = phased(divided(), final={})
    making.new_edition(final, questions(prefix="final"))
    final.refresh_from_db()
    final.edition.sub_tracks = ""
    assert "this phase has neither" in report_on(final.edition, None, None).warnings[-1].message


def test_the_sub_tracks_are_not_named_before_the_track_opens(client):
    track = divided(rules={"opens_at": timezone.now() + timedelta(days=1)})
    paths = [track.get_absolute_url() + rest for rest in ("", "slices/", "?sub_track=Welsh", "board.json")]
    assert not any("Polish" in client.get(path).text for path in [*paths, making.api_path(track).rstrip("/")])
    Track.objects.update(opens_at=None)
    assert api(client, track)["sub_tracks"] == list(SIZES)


def test_the_choices_are_an_edition_with_a_warning_a_preview_and_a_way_back(client):
    track = making.track(test=questions())
    enter("a", track, "Large", Bulgarian=60, Italian=0, Polish=6), enter("b", track, "Small", Italian=30, Polish=30)
    before = figures(client, track)
    assert before == [(1, "Large", pytest.approx(55)), (2, "Small", 50)]

    def switched(number):
        making.work()
        drafting.act(track, "switch", number)
        return figures(client, track)

    drafting.save(drafting.rescore(track, {"macro_average": "language"}))
    assert list(given_away(track.editions.get(number=2))) == ["macro_average"]
    assert switched(2) == [(1, "Small", pytest.approx(200 / 3)), (2, "Large", pytest.approx(40))]
    assert track.edition.signature.endswith("|macro:language")
    first, second = (each["submission"] for each in api(client, track)["entries"])
    gap = api(client, track, "board/compare", first=first, second=second)["metrics"]["accuracy"]
    assert gap["low"] < gap["value"] == pytest.approx(200 / 3 - 40)
    assert client.get(making.api_path(track, "board/slices")).status_code == 422

    draft = drafting.rescore(track, {"macro_average": "language", "sub_tracks": "language"})
    assert "gets a score while the track is open" in draft.problems[0]["message"]
    drafting.save(draft)
    making.work()
    moves = previews.movements(track.edition, track.editions.get(number=3))[0].moves
    assert [(move.submission.system.name, move.partial) for move in moves] == [("Large", False), ("Small", True)]
    assert switched(3) == [(1, "Large", pytest.approx(40)), (None, "Small", None)]
    assert api(client, track, "board/slices")["by"] == "language"
    assert client.get(making.api_path(track, "board/slices"), {"by": "subject"}).status_code == 422

    regrading.roll_back(making.user("organiser"), track.editions.get(number=1))
    assert switched(4) == before
    assert ranking(client, track, edition=3, sub_track="Polish") == [(1, "Small"), (2, "Large")]


@pytest.mark.parametrize(
    ("sizes", "choices", "cause"),
    [
        (SIZES, ("dialect", ""), 'none by "dialect"'),
        (SIZES, ("language", "subject"), "same slices"),
        (SIZES, ("", "subject"), "has 1 slice"),
        ({"Italian": 9, "Polish": 1}, ("language", ""), '"Polish" has 1'),
    ],
)
def test_slices_that_cannot_be_ranked_are_refused(sizes, choices, cause):
    with pytest.raises(BadInput, match=cause):
        divide(making.track(test=questions(sizes)), *choices)


def test_a_task_that_needs_every_answer_needs_them_only_where_it_is_entered(tmp_path):
    rows = [{"id": n, "question": "How many?", "answer": 5, "topic": "ab"[n % 2]} for n in range(4)]
    with installed(tmp_path, "proctor_numeric:NumericScorer", Path(__file__).parents[3] / "examples/numeric-scorer"):
        track = making.track(test=making.json_lines(rows), scorer="numeric")
        divide(track, "topic")
        with pytest.raises(BadInput, match="has none for 1 question"):
            making.enter("a", track, b'{"0": 5}')
        entry = making.graded("a", track, b'{"0": 5, "2": 9}')
        assert [(each.name, each.headline["value"]) for each in outcome(entry).sub_tracks] == [("a", 2)]
        whole = divide(track, "")
        making.work()
        assert [loss.submission for loss in previews.losses(whole)] == [entry]


def test_a_judge_scores_each_sub_track_and_people_mark_only_whole_entries(client, tiny_judge_folder):
    rows = [{"id": f"q{n}", "question": f"Which {n}?", "answer": ["paris"], "language": "ab"[n % 2]} for n in range(8)]
    track = divided(making.json_lines(rows), scorer="open-qa", settings={"judge": str(tiny_judge_folder)})
    for name, step in (("Whole", 1), ("Part", 2)):
        making.graded(name, track, json.dumps({f"q{n}": f"paris {name}" for n in range(0, 8, step)}).encode(), name)
    board = api(client, track, sub_track="a")
    assert (board["ranked_by"], [bool(each["rank"]) for each in board["entries"]]) == ("bem", [True, True])
    marking.begin(track, 8)
    assert {each["answer"] for each in marking.left("organiser", track)} == {"paris Whole"}
    marking.mark_all("organiser", track)
    assert marking.marked(track) == {"Whole": 0, "Part": None}
    with pytest.raises(BadInput, match="too small to slice"):
        plan(None, track, ranks=True)


def test_on_hidden_questions_the_run_on_the_dev_set_decides_what_a_model_enters(tmp_path):
    need_sandbox()
    script = """
import json, sys
ids = [json.loads(line)["id"] for line in open(sys.argv[1])]
wanted = ("devItalian", "devPolish", "Italian", "Bulgarian")
json.dump({key: "A" for key in ids if key.startswith(wanted)}, open(sys.argv[2], "w"))
"""
    rules = {"accepts_files": False, "accepts_bundles": True, "run_memory_mib": 128}
    track = divided(dev=questions(dict.fromkeys(SIZES, 2), "dev"), rules=rules)
    entry = making.graded("a", track, code_bundle(tmp_path / "bundle.zip", script).read_bytes())
    assert [(each.name, each.headline["value"]) for each in outcome(entry).sub_tracks] == [
        ("Italian", 100),
        ("Polish", 0),
    ]
    assert entry.runs.get(part="dev").dev_scores == {"accuracy": 100}


def test_a_bundle_that_is_carried_to_hidden_questions_with_no_dev_set_keeps_its_sub_tracks(tmp_path):
    need_sandbox()
    script = """
import json, sys
ids = [json.loads(line)["id"] for line in open(sys.argv[1])]
json.dump({key: "A" for key in ids if "Italian" in key}, open(sys.argv[2], "w"))
"""
    track = divided(rules={"accepts_bundles": True, "run_memory_mib": 128})
    practice, final = phased(track, final={"carries_bundles": True, "accepts_files": False})
    making.new_edition(final, questions(prefix="final"))
    divide(final)
    making.graded("a", practice, code_bundle(tmp_path / "bundle.zip", script).read_bytes())
    pass_days(1.5, final)
    assert final.edition.disclosure.questions_hidden
    carrying.carry_due(), making.work()
    assert [each.name for each in outcome(final.submissions.get()).sub_tracks] == ["Italian"]


def test_a_scoring_program_leaves_out_whole_slices_and_no_single_items(monkeypatch):
    need_sandbox()
    monkeypatch.setattr(programs, "report_sandbox", _probe)
    code = """
rows = [{"id": n, "right": r, "slice_half": "ab"[n % 2]} for n, r in enumerate(right) if given[n] != "-"]
scores = {"right": sum(row["right"] for row in rows) / len(rows)}
(out / "item_scores.jsonl").write_text("\\n".join(map(json.dumps, rows)))
"""
    track, sent = making.track(), {"test": ("truth.txt", b"aaaa"), "example": ("answers.txt", b"aaab")}
    drafting.save(drafting.give_program(track, program=program(code), **sent))
    drafting.save(drafting.rescore(track, {"sub_tracks": "half"}))
    part, choosy = (outcome(making.graded("a", track, zipped({"answers.txt": each}))) for each in ("a-b-", "a---"))
    assert (part.scores, [(each.name, each.headline["value"]) for each in part.sub_tracks]) == ({}, [("a", 0.5)])
    assert choosy.status == "failed"
