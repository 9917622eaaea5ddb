from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.organising import change_track
from leaderboard.catalogue.applying import apply_folder
from leaderboard.catalogue.file import keys
from leaderboard.cli.commands import applying
from leaderboard.submissions import picks
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.leaderboard.catalogue.folders import PHASES, QUIZ, answers, command, everything, questions, write
from tests.needs import ROOT
from tests.programs import zipped

pytestmark = pytest.mark.django_db
OTHER = QUIZ.partition("\n\n")[2].replace("main", "other").replace("Main", "Other")


@pytest.fixture(autouse=True)
def _site_is_open(monkeypatch):
    monkeypatch.setattr(applying, "open_site", lambda: None)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "quiz"


@pytest.fixture
def entered(folder):
    """The quiz, with one entry that has every answer right."""
    apply_folder(write(folder))
    making.graded("ann", Track.objects.get(), answers())
    return Track.objects.get()


def test_the_shortest_file_gives_an_open_track_whose_second_phase_follows_the_first(folder):
    output, refusal = command("apply", write(folder, QUIZ + PHASES))
    first, second = Track.objects.order_by("position")
    assert refusal == "" and "quiz is ready" in output
    assert (first.status, second.status) == ("open", "upcoming")
    assert second.opens_at == first.closes_at == datetime(2127, 2, 1, 12, tzinfo=UTC)
    assert second.keeps_test_set
    assert second.edition.version.test_digest == first.edition.version.test_digest


def test_tracks_share_their_defaults_which_the_plan_lists_once_and_find_their_own_files():
    plan = apply_folder(ROOT / "examples/shared-task")
    assert [each["details"] for each in plan.changes if each["where"] == "it@practice"] == [["as for en@practice"]]
    rows = Track.objects.order_by("slug", "position")
    facts = [(row.segment, row.edition.version.test_size, row.edition.version.labels_public) for row in rows[:3]]
    assert facts == [("en@practice", 4, True), ("en@evaluation", 8, False), ("en@post-evaluation", 8, False)]
    assert [(row.daily_quota, row.total_quota) for row in rows[3:]] == [(None, None), (5, 3), (5, None)]
    assert len({row.edition.version.test_digest for row in rows}) == 4


def test_applying_again_changes_nothing_even_after_a_close_and_a_reveal(folder, monkeypatch):
    write(folder, QUIZ + "private_percent = 50\n" + PHASES, test=questions(40))
    apply_folder(folder)
    first = Track.objects.get(phase="evaluation")
    making.graded("ann", first, answers())
    monkeypatch.setattr(timezone, "now", lambda: first.closes_at + timedelta(days=1))
    picks.reveal(making.user("organiser"), first)
    before = everything()
    assert apply_folder(folder).changes == []
    assert everything() == before


def test_a_phase_that_was_closed_by_hand_stays_closed(folder):
    apply_folder(write(folder, QUIZ + PHASES))
    change_track(None, Track.objects.get(phase="evaluation"), {"state": "closed"}, ["opening"])
    assert apply_folder(folder).changes == []
    assert Track.objects.get(phase="post-evaluation").status == "open"


def test_a_dry_run_shows_the_report_and_leaves_no_row_or_file(entered, folder):
    before = everything()
    output, refusal = command(
        "apply", write(folder, QUIZ + "total_quota = 9", test=questions(answer="dry")), "--dry-run"
    )
    assert refusal == "" and "6 with another label" in output and "total_quota: 9" in output
    assert everything() == before


def test_a_new_benchmark_that_hosts_its_hidden_labels_is_warned(folder):
    kit = zipped({"one": questions(), "two": questions(9), "train": questions(3)})
    toml = QUIZ + OTHER.replace("test.jsonl", "more.jsonl") + '[[files]]\npath = "kit.jsonl"'
    plan = apply_folder(write(folder, toml, more=questions(9), kit=kit))
    assert plan.applied
    assert plan.warnings == ['kit.jsonl: It gives out "one", "two", from the hidden test set of main, other.']


def test_what_a_text_cannot_show_is_told(tmp_path):
    page = "\n[[pages]]\nslug = 'data'\ntitle = 'Data'\ntext = '![Plot](plot.png) $x^$ $x^2$ `$y^$`'"
    toml = f"rules = '![Logo](https://e.org/a.png)'{QUIZ}{page}"
    assert [each.partition(",")[0] for each in apply_folder(write(tmp_path, toml)).warnings] == [
        'rules: It only links to "https://e.org/a.png"',
        'page data: It cannot show "plot.png"',
        'page data: It cannot show "x^" as maths',
    ]


def test_a_failure_in_the_last_track_undoes_all(entered, folder):
    before = everything()
    toml = QUIZ.replace("Quiz", "Renamed") + OTHER.replace("test.jsonl", "more.jsonl") + 'rank_by = "bleu"'
    with pytest.raises(BadInput, match=r'Track other, rank_by: "bleu" is not one of its scores'):
        apply_folder(write(folder, toml, test=questions(answer="undone"), more=questions(9, "undone")))
    assert everything() == before


def test_a_new_track_may_require_verified_addresses_only_where_the_site_has_mail(folder, settings):
    write(folder, f"{QUIZ}needs_verified_email = true\n{PHASES}")
    with pytest.raises(BadInput, match="sends no e-mail"):
        apply_folder(folder)
    settings.SENDS_MAIL = True
    apply_folder(folder)
    assert [each.needs_verified_email for each in Track.objects.all()] == [True, True]


def test_corrected_labels_are_graded_and_switched_to_with_no_worker(entered, folder):
    assert command("apply", write(folder, test=questions(answer="no")))[1] == ""
    edition = Track.objects.get().edition
    assert (edition.number, edition.evaluations.get().scores["exact_match"]["value"]) == (2, 0)


@pytest.mark.parametrize(
    ("toml", "contents", "reason"),
    [
        (QUIZ, {"test": questions(wording="Was it")}, "1 submission cannot be graded"),
        (QUIZ.replace("main", "other"), {}, "deleted, with its 1 submission"),
        (QUIZ + "labels_public = true", {}, "each team can read the right answer"),
        (QUIZ + "show_slices = true", {}, "With a score for each slice"),
        (QUIZ + 'dev = "test.jsonl"', {}, "has items that are hidden in Main"),
        (QUIZ + OTHER + "questions_public = true", {}, "More people can download its questions"),
        (QUIZ + OTHER + "show_slices = true", {}, "slices that Main holds back"),
        (QUIZ + '[[files]]\npath = "kit.jsonl"', {"kit": questions()}, '"kit.jsonl", from the hidden'),
        (QUIZ + '[[files]]\npath = "kit.jsonl"', {"kit": zipped({"a/b": questions()})}, '"a/b", from the hidden'),
    ],
)
def test_what_drops_entries_or_shows_more_needs_a_yes(folder, toml, contents, reason):
    apply_folder(write(folder))
    if "submission" in reason:
        making.graded("ann", Track.objects.get(), answers())
    before = everything()
    assert any(reason in risk for risk in apply_folder(write(folder, toml, **contents)).risks.values())
    assert everything() == before
    assert command("apply", folder, "--yes")[1] == ""
    assert apply_folder(folder).changes == []


def test_an_entry_that_fails_its_regrading_holds_the_board_until_a_yes(entered, folder):
    apply_folder(write(folder, test=questions(answer="no")))
    Track.objects.get().editions.last().evaluations.update(state="failed", fault="submitter")
    assert "--yes" in command("apply", folder)[1]
    making.work()
    assert Track.objects.get().edition.number == 1
    assert command("apply", folder, "--yes")[1] == ""
    assert Track.objects.get().edition.number == 2


def test_a_track_that_gains_phases_keeps_its_entries_in_the_one_with_its_test_set(entered, folder):
    practice = '[[tracks.phases]]\nslug = "practice"\ntest = "easy.jsonl"\ncloses = 2001-01-01T00:00:00Z\n'
    phases = PHASES.replace("closes", 'test = "test.jsonl"\ncloses')
    assert apply_folder(write(folder, QUIZ + practice + phases, easy=questions(wording="Easy"))).applied
    assert Submission.objects.get().track.segment == "main@evaluation"
    assert [row.phase for row in entered.phases] == ["practice", "evaluation", "post-evaluation"]


def test_the_file_replaces_what_was_changed_in_the_console(entered, folder):
    change_track(None, entered, {"daily_quota": 2})
    assert [each["details"] for each in apply_folder(folder).changes] == [["daily_quota: 2 → 5"]]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (QUIZ + "daily_qouta = 3", 'track "main": "daily_qouta" is not a key here. Did you mean "daily_quota"'),
        (QUIZ + 'picks = "2"', 'track "main", picks: This should be an integer'),
        (QUIZ + "picks = 0", "greater than or equal to 1"),
        (QUIZ + 'listing = "first"', "Choose one of: all, best"),
        (QUIZ + PHASES.replace("00Z", "00"), 'phase "evaluation", closes: This has no offset'),
        (QUIZ + PHASES.replace("closes", "#"), "Evaluation needs a closing time"),
        (QUIZ + 'daily_quota = "none"', "needs a quota"),
        (QUIZ + OTHER.replace("other", "main"), 'Two have the slug "main"'),
        (QUIZ.replace("judge", "jugde"), 'Did you mean "judge"'),
        (QUIZ.replace("open-qa", "qa"), '"qa" is not a task here'),
        (QUIZ.replace('"quiz"', '"a quiz"'), "benchmark.toml, slug: Enter a valid"),
        (QUIZ.replace("test.jsonl", "../outside.jsonl"), "leads out of the folder"),
        (QUIZ.replace("test.jsonl", "link.jsonl"), "leads out of the folder"),
        (QUIZ.replace("test.jsonl", "linking"), "is a link, and not to a file in the folder"),
        (QUIZ.replace("test.jsonl", "benchmark.toml"), "In benchmark.toml"),
        ('rules = "terms.md"' + QUIZ, 'write { file = "terms.md" }'),
        (QUIZ + PHASES.replace("closes", 'test = "other.jsonl"\ncloses'), "No phase would use this"),
        (QUIZ + "[[tracks", "not valid TOML"),
    ],
)
def test_a_fault_is_named_with_its_place(folder, toml, message):
    (outside := folder.parent / "outside.jsonl").write_bytes(questions())
    (write(folder, toml) / "linking").mkdir()
    for link in ("link.jsonl", "linking/inner.jsonl"):
        (folder / link).symlink_to(outside)
    with pytest.raises(BadInput) as refusal:
        apply_folder(folder)
    assert message in str(refusal.value)
    assert not Benchmark.objects.exists()


def test_every_editable_field_has_a_key():
    keyed = {*keys.BENCHMARK.values(), *keys.TRACK.values(), *keys.PHASE.values(), *keys.RULES.values()}
    fields = (each for model in (Benchmark, Track) for each in (*model._meta.fields, *model._meta.many_to_many))
    unkeyed = [each.name for each in fields if each.editable and each not in keyed]
    assert unkeyed == ["id", "organisers", "id", "benchmark"]
