"""A track that the organiser's own program scores, in the real sandbox."""

import io
import zipfile

import pytest

from leaderboard import files
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.benchmarks.models import Track
from leaderboard.evaluating import programs as running
from leaderboard.submissions.models import Submission
from leaderboard.submissions.outcomes import outcome_of
from leaderboard.submissions.quotas import quota_of
from tests.bundles import COMMAND, _probe, need_sandbox
from tests.indexes import index_with, wheel
from tests.leaderboard import making
from tests.leaderboard.console.drafting import act, give_program, report, rescore, save, warnings_of
from tests.leaderboard.console.forms import console_path, filled, press, read
from tests.programs import ITEMS, program, zipped

FILES = {"test": ("truth.txt", b"aaaa secret"), "example": ("answers.txt", b"aaab")}
METRICS = {"key-0": "right", "label-0": "Share right", "key-1": "wrong", "direction-1": "lower", "digits-1": 0}


@pytest.fixture
def track(track, monkeypatch):
    need_sandbox()
    monkeypatch.setattr(running, "report_sandbox", _probe)
    return track


def scored_by(track, code="", fields=METRICS, **more):
    draft = give_program(track, fields, **{"program": program(code)} | FILES | more)
    assert draft.state == "scored", draft.problems
    save(draft)
    track.refresh_from_db()


def entry(who, track, answers):
    return making.graded(who, track, zipped({"mine/answers.txt": answers}), who)


def outcome(submission):
    return outcome_of(Submission.objects.get(pk=submission.pk))


def told(submission):
    """The messages on its page, as its sender sees them."""
    return "\n".join(read(submission.get_absolute_url(), submission.submitted_by.username).all("#outcome .banner"))


def board(track):
    entries = making.api_of("ann").get(making.api_path(track, "board")).json()["entries"]
    return [(each["rank"], each["name"], each["scores"]) for each in entries]


def used(submission):
    return 5 - quota_of(submission.team, submission.track).left_today


def test_totals_alone_rank_by_the_chosen_metric_and_a_new_program_is_previewed_and_rolled_back(track):
    scored_by(track, fields=METRICS | {"ranks": 1, "percent-0": "on"})
    entry("ann", track, "abbb"), entry("bob", track, "aaab")
    first = board(track)
    assert [(rank, name, scores["wrong"]) for rank, name, scores in first] == [
        (1, "bob", {"value": 1, "low": None, "high": None}),
        (2, "ann", {"value": 3, "low": None, "high": None}),
    ]
    [with_unit] = [each for each in read(track.get_absolute_url(), "ann").all("thead th") if "(%)" in each]
    assert with_unit.startswith("Share right (%)")
    signature = track.edition.signature
    save(give_program(track, program=program(f"scores['wrong'] = sum(right){ITEMS}")))
    making.work()
    assert "Switch the board" in read(console_path("editions", track)).buttons
    assert board(track) == first
    act(track, "switch", 3)
    assert track.edition.signature != signature
    assert [(name, scores["right"]["low"] is None) for _, name, scores in board(track)] == [
        ("ann", False),
        ("bob", False),
    ]
    act(track, "roll-back", 2)
    making.work()
    act(track, "switch", 4)
    assert (track.edition.signature, board(track)) == (signature, first)


def test_per_item_scores_give_slices_and_allow_a_private_share_once_every_metric_has_them(track):
    truth = {"test": ("truth.txt", b"a" * 80), "example": ("answers.txt", b"a" * 80)}
    scored_by(track, ITEMS + "(out / 'message.txt').write_text('Of all items.')", **truth)
    assert "needs per-item scores for every metric" in report(rescore(track, {"private_percent": 50})).alerts[0]
    assert "no per-item scores for wrong" in warnings_of(rescore(track, {"chosen_metric": "wrong"}))
    save(give_program(track, {"key-1": ""}))
    save(rescore(track, {"private_percent": 50}))
    evaluation = entry("ann", track, "ab" * 40).evaluations.get()
    public, private = (each["right"]["value"] for each in (evaluation.scores, evaluation.private_scores))
    assert min(public, private) <= 0.5 <= max(public, private)
    assert dict(evaluation.slices.values_list("name", "value")) == {"a": 1, "b": 0}
    assert "Of all items" not in read(evaluation.submission.get_absolute_url(), "ann").root.text
    assert "Of all items." in read(console_path("entry", track, evaluation.submission_id)).all("p > bdi")
    assert "which the private share needs" in told(entry("bob", track, "a"))


def test_where_a_bare_total_ranks_there_are_no_slices_and_errors_go_by_a_metric_that_has_items(track):
    scored_by(track, ITEMS)
    save(rescore(track, {"chosen_metric": "wrong", "labels_public": True}))
    track.refresh_from_db()
    page = read(f"{entry('ann', track, 'abbb').get_absolute_url()}errors/", "ann")
    assert track.edition.dimensions == ()
    assert page.one(".lead").startswith("3 of 4 questions") and "Your answer" not in page.facts()


def test_a_board_has_ranges_only_if_its_ranking_metric_has_items_whichever_entry_leads(track):
    code = f"{ITEMS}if 'z' in given: (out / 'item_scores.jsonl').unlink()"
    scored_by(track, code, test=("truth.txt", b"a" * 80), example=("answers.txt", b"a" * 80))
    assert "so it has no interval" in told(entry("bob", track, "z" + "a" * 79))
    entry("bob", track, "aaab" * 20)
    entry("ann", track, "abbb" * 20)

    def ranges():
        return [
            each["rank_range"] for each in making.api_of("ann").get(making.api_path(track, "board")).json()["entries"]
        ]

    assert ranges() == [[1, 3], [1, 2], [2, 3]]
    save(rescore(track, {"chosen_metric": "wrong"}))
    making.work()
    moves = [row[1:] for row in read(console_path("editions", track)).rows(".moves")]
    assert moves[1:] == [["2", "2", "", "0.750", "20", ""], ["3", "3", "", "0.250", "60", ""]]
    act(track, "switch", 3)
    assert ranges() == [None] * 3
    assert any("ranking has no intervals" in each for each in read(track.get_absolute_url(), "ann").all("main p"))


def test_a_failed_trial_saves_nothing_and_is_mended_without_its_files(track, django_capture_on_commit_callbacks):
    draft = give_program(track, {"key-0": "rihgt"}, program=program(), public=FILES["test"], **FILES)
    page = report(draft)
    assert 'gave no "rihgt". It wrote "right", "wrong"' in page.alerts[0]
    assert "The truth is aaaa" in page.one("pre")
    assert "no finished report" in save(draft).statuses[0]
    draft = give_program(track, {"key-0": "right"}, console_path("mend-program", track, draft.pk))
    assert report(draft).rows()[0][-1] == "0.750"
    assert 'a copy of these hidden reference files: "truth.txt"' in warnings_of(draft)
    with django_capture_on_commit_callbacks(execute=True):
        press("organiser", console_path("drop-draft", track, draft.pk))
    assert not any(map(files.exists, [draft.program_file, draft.example_file, draft.test_file, draft.public_file]))


def test_a_failure_is_free_shows_only_the_chosen_message_and_can_be_graded_by_a_mended_program(track):
    scored_by(
        track, "if 'x' in given: (out / 'message.txt').write_text('No <b>x</b>.'); 1 / 0\nassert 'y' not in given"
    )
    refused, crashed = entry("ann", track, "x"), entry("ann", track, "aaay")
    assert "The scoring program refused the file: No <b>x</b>." in told(refused)
    assert "stopped with an error" in told(crashed)
    assert "secret" not in read(crashed.get_absolute_url(), "ann").root.text
    assert "AssertionError" in read(console_path("entry", track, crashed.pk)).one("pre")
    assert used(crashed) == 0
    save(give_program(track, program=program()))
    act(track, "switch", 3)
    press("organiser", console_path("rerun-entry", track, crashed.pk))
    making.work()
    assert (outcome(crashed).headline["value"], used(crashed)) == (0.75, 1)


@pytest.mark.slow
def test_a_folder_that_wraps_the_files_is_dropped_unless_the_program_looks_in_it(track):
    script = program()["score.py"].replace(b"ref/truth", b"ref/gold/truth")
    wrapped = {"test": {"data/gold/truth.txt": "aaaa"}, "example": {"run/answers.txt": "aaab"}}
    scored_by(track, program=program(**{"score.py": script}), dev={"gold/truth.txt": "b", "gold/x": ""}, **wrapped)
    assert outcome(entry("ann", track, "abbb")).headline["value"] == 0.25
    assert sorted(load_whole(track.edition.version.dev_digest).reference_files) == ["gold/truth.txt", "gold/x"]


@pytest.mark.slow
def test_a_message_hides_no_reason_and_is_withheld_with_the_scores(track):
    scored_by(track, "(out / 'message.txt').write_text('Well done.')\nif 'x' in given: scores['right'] = float('nan')")
    Track.objects.update(scores_at_close=True)
    failed, scored = entry("ann", track, "x"), entry("ann", track, "aaaa")
    assert "not a finite number" in told(failed)
    assert not any("Well done." in read(each.get_absolute_url(), "ann").root.text for each in (failed, scored))
    Track.objects.update(state="closed")
    assert "Well done." in told(scored)


def test_a_check_looks_at_names_and_scores_on_the_dev_set_and_the_example_is_never_handed_out(track):
    scored_by(track, dev={"ref/truth.txt": "bbbb", "public/q.txt": "Dev?"}, public=("q.txt", b"Which?"))
    ann = making.api_of("ann")
    checked = making.post_file(ann, making.api_path(track, "check"), zipped({"a.py": "", "b.pkl": ""})).json()
    assert (checked["ok"], checked["is_bundle"], "was not run" in checked["summary"]) == (True, False, True)
    assert 'example has "answers.txt"' in checked["problems"][0]["message"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("django.conf.settings.CHECK_WAIT_SECONDS", 0)
        pending = making.post_file(ann, making.api_path(track, "dev-score"), zipped({"answers.txt": "abbb"})).json()
    making.work()
    assert ann.get(f"/api/v1/checks/{pending['id']}").json()["scores"]["right"]["value"] == 0.75
    assert zipfile.ZipFile(io.BytesIO(ann.get(making.api_path(track, "files/questions")).getvalue())).namelist() == [
        "q.txt"
    ]
    assert ann.get(making.api_path(track, "files/example")).status_code == 404


@pytest.mark.slow
def test_a_bundle_is_scored_and_the_message_cannot_carry_hidden_questions_out(track):
    Track.objects.update(accepts_files=False, accepts_bundles=True)
    more = {"dev": {"ref/truth.txt": "bbbb", "public/q": "abbb"}, "public": ("q", b"aaab hidden")}
    scored_by(track, "(out / 'message.txt').write_text(given)", **more)
    code = "import sys, zipfile; open(sys.argv[2], 'wb').write(zipfile.ZipFile(sys.argv[1]).read('q'))"
    sent = making.graded("ann", track, zipped({"bundle.toml": COMMAND, "predict.py": code}))
    assert (outcome(sent).headline["value"], sent.runs.first().dev_scores["right"]) == (0.75, 0.75)
    assert "says: abbb" in told(sent)
    assert "aaab" not in read(sent.get_absolute_url(), "ann").root.text


@pytest.mark.slow
def test_its_packages_are_in_the_signature(track, monkeypatch):
    with index_with(wheel("bonus", "3", "POINTS = 7"), monkeypatch):
        needing = program("import bonus; scores['right'] += bonus.POINTS", **{"requirements.txt": "bonus"})
        scored_by(track, program=needing)
    assert track.edition.signature.endswith("|packages:bonus==3")
    assert outcome(entry("ann", track, "aaaa")).headline["value"] == 8


def test_an_edit_in_a_form_left_open_stays_with_its_metric(track):
    scored_by(track)
    organiser, path = making.browser_of("organiser"), console_path("program", track)
    drawn = filled(organiser.get(path).context["form"])
    drawn |= {f"initial-{name}": value for name, value in drawn.items()}
    save(give_program(track, {"key-0": "", "label-0": "", "ranks": 1}))
    assert "removed meanwhile" in press("organiser", path, **drawn | {"direction-0": "lower"}).alerts[-1]
    organiser.post(path, drawn | {"digits-1": 2})
    draft = track.drafts.get()
    assert [(each["key"], each["digits"]) for each in draft.program_request["metrics"]] == [("wrong", 2)]
    assert draft.chosen_metric == "wrong"


def test_a_lone_dev_file_takes_the_references_name_and_a_draft_is_saved_once(track):
    draft = give_program(track, METRICS, program=program(), dev=("dev.txt", b"bbbb"), **FILES)
    path = console_path("save-draft", track, draft.pk)
    save(draft)
    track.refresh_from_db()
    assert load_whole(track.edition.version.dev_digest).reference_files == {"truth.txt": b"bbbb"}
    assert "saved or dropped already" in press("organiser", path).statuses[0]
    assert "the dev set does not" in warnings_of(give_program(track, dev=("dev.csv", b"bbbb")))
