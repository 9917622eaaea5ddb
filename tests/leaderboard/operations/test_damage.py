import io
import json
import shutil
import zipfile

import pytest
from typer.testing import CliRunner

from grading.scorers import get_scorer
from leaderboard import files
from leaderboard.benchmarks import datasets
from leaderboard.boards import cache
from leaderboard.boards.exports.whole_track import whole_export
from leaderboard.cli.commands.operating import app
from leaderboard.operations.doctor import examine
from leaderboard.queue import leases
from leaderboard.submissions.models import Check, Evaluation
from leaderboard.submissions.quotas import quota_of
from leaderboard.submissions.results import load_item_scores
from tests.leaderboard import making
from tests.leaderboard.making import exam_answers
from tests.plugins import installed

pytestmark = pytest.mark.usefixtures("own_folders")

HARMS = {
    "cut short": lambda content: content[: len(content) // 2],
    "emptied": lambda content: b"",
    "one byte changed": lambda content: flipped(content, len(content) // 2),
    "deleted": None,
}
each_harm = pytest.mark.parametrize("how", HARMS)


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 0x41]) + content[place + 1 :]


def content_of(name):
    with files.unchecked(name) as stored:
        return stored.read()


def harm(name, how):
    files.save(name, io.BytesIO(HARMS[how](content_of(name)))) if HARMS[how] else files.delete(name)
    restart()


def restart():
    for memory in (datasets.loaded_sets, datasets.set_facts, cache.item_arrays, cache.views, cache.mirrors):
        memory.values.clear()


def statuses():
    return [finding.status for finding in examine("files")]


def lose_test_set(track, settings):
    shutil.rmtree(settings.STORAGES["default"]["OPTIONS"]["location"] / "datasets" / track.edition.version.test_digest)
    restart()


def download(track):
    return b"".join(making.api_of("a").get(making.api_path(track, "files/questions")).streaming_content)


@each_harm
def test_damaged_item_scores_take_no_page_down_and_are_rebuilt(client, track, how):
    hurt, other = (making.graded(who, track, exam_answers(right)) for who, right in (("a", 9), ("b", 2)))
    name = hurt.evaluations.get().items_file
    before, row = load_item_scores(name), Evaluation.objects.values().get(submission=hurt)
    harm(name, how)

    pages = [
        "",
        "board.csv",
        f"entries/{hurt.pk}/",
        f"entries/{other.pk}/",
        f"compare/?entry={hurt.pk}&entry={other.pk}",
    ]
    assert {client.get(f"/benchmarks/quiz/main/{page}").status_code for page in pages} == {200}
    board = client.get(making.api_path(track, "board")).json()
    assert [entry["scores"]["accuracy"]["value"] for entry in board["entries"]] == [90, 20]

    assert statuses() == ["warning", "ok"]
    assert load_item_scores(name)["accuracy"].tolist() == before["accuracy"].tolist()
    assert Evaluation.objects.values().get(submission=hurt) == row
    assert statuses() == ["ok"]


def test_no_changed_byte_of_item_scores_gives_other_scores(db):
    track = making.track(test=b'{"question": "Who?", "answer": ["Ann"]}', scorer="open-qa", settings={"judge": ""})
    name = making.graded("a", track, b'{"question": "Who?", "prediction": "Ann"}').evaluations.get().items_file
    whole, scores, noticed = content_of(name), repr(load_item_scores(name)), 0
    for place in range(len(whole)):
        files.save(name, io.BytesIO(flipped(whole, place)))
        try:
            assert repr(load_item_scores(name)) == scores
        except files.Damaged:
            noticed += 1
    assert noticed > len(whole) / 2


def test_item_scores_are_not_rebuilt_to_other_totals(track):
    evaluation = making.graded("a", track, exam_answers(9)).evaluations.get()
    Evaluation.objects.update(scores={"accuracy": {"value": 80, "low": 0, "high": 100}})
    harm(evaluation.items_file, "cut short")
    [finding] = examine("files")
    assert finding.status == "failed"
    assert "other scores" in finding.message


@pytest.mark.parametrize("changed", [exam_answers(8), exam_answers(7)[:40]])
def test_a_changed_upload_is_the_sites_fault_and_gets_no_score(track, changed):
    entry = making.enter("a", track, exam_answers(7))
    files.save(entry.file, io.BytesIO(changed))
    making.work()
    failed = entry.evaluations.get()
    assert (failed.state, failed.fault, failed.scores) == ("failed", "site", {})
    assert "damaged in the site's storage" in failed.problem_list[0].message
    assert quota_of(entry.team, track).left_today == 5
    assert making.browser_of("a").get(f"{entry.get_absolute_url()}file").status_code == 503
    [finding] = examine("files")
    assert (finding.status, entry.file in finding.message) == ("failed", True)
    with zipfile.ZipFile(io.BytesIO(b"".join(whole_export(track)))) as export:
        assert [name.split("/")[0] for name in export.namelist() if "upload" in name] == ["damaged"]

    files.save(entry.file, io.BytesIO(exam_answers(7)))
    leases.requeue(entry.evaluations.all())
    making.work()
    assert entry.evaluations.get().scores["accuracy"]["value"] == 70


def test_a_file_that_is_damaged_while_it_waits_to_be_checked_is_the_sites_fault(track, settings):
    settings.CHECK_IN_REQUEST_BYTES = settings.CHECK_WAIT_SECONDS = 0
    making.post_file(making.api_of("a"), making.api_path(track, "check"), exam_answers(7))
    harm(Check.objects.get().file, "cut short")
    making.work()
    assert Check.objects.values_list("state", "fault").get() == ("failed", "site")


@each_harm
def test_any_one_form_of_a_set_is_rebuilt_from_the_others(track, how):
    digest, questions = track.edition.version.test_digest, download(track)
    names = [file.name for file in files.listing() if file.name.startswith(f"datasets/{digest}/")]
    assert len(names) == 7
    for name in names:
        whole = content_of(name)
        harm(name, how)
        assert statuses()[-1] == "ok"
        assert content_of(name) == whole or name.endswith("fingerprints")
        harm(name, how)
        assert download(track) == questions
        statuses()
    harm(f"datasets/{digest}/items", how)
    assert making.graded("a", track, exam_answers(7)).evaluations.get().scores["accuracy"]["value"] == 70


def test_a_lost_test_set_leaves_the_board_up_and_refuses_uploads_as_the_sites_fault(client, track, settings):
    entries = [making.graded(who, track, exam_answers(7)) for who in "ab"]
    lose_test_set(track, settings)
    pages = ["/", "/benchmarks/quiz/", "/benchmarks/quiz/main/", making.api_path(track, "board")]
    assert {page: client.get(page).status_code for page in pages} == dict.fromkeys(pages, 200)
    assert client.get(f"/benchmarks/quiz/main/entries/{entries[0].pk}/").status_code in (200, 503)
    refusal = making.post_file(making.api_of("a"), making.api_path(track, "submissions"), exam_answers(7))
    assert (refusal.status_code, "The fault is the site's" in making.reason(refusal)) == (503, True)
    [finding] = examine("files")
    assert (finding.status, "test set of Quiz: Main, version 1" in finding.message) == ("failed", True)


def test_a_sister_tracks_lost_set_takes_no_submissions_page_down_and_shows_no_label(track, settings):
    public = making.track("quiz/public", making.json_lines(making.exam_rows(prefix="p")), labels_public=True)
    entry = making.graded("a", public, exam_answers(7, prefix="p"))
    lose_test_set(track, settings)
    assert making.browser_of("a").get(entry.get_absolute_url()).status_code == 200
    assert making.browser_of("a").get(f"{entry.get_absolute_url()}errors/").status_code == 404


@pytest.mark.django_db(transaction=True)
def test_a_backup_of_a_damaged_site_is_made_and_says_so_then_and_later(track, settings, tmp_path):
    entry = making.graded("a", track, exam_answers(7))
    lose_test_set(track, settings)
    harm(entry.file, "one byte changed")
    new, old = tmp_path / "new.zip", tmp_path / "old.zip"
    told = [CliRunner().invoke(app, ["backup", str(new)])]

    with zipfile.ZipFile(new) as made, zipfile.ZipFile(old, "w") as as_released:
        for name in made.namelist():
            content = made.read(name)
            if name == "manifest.json":
                content = json.dumps({key: each for key, each in json.loads(content).items() if key != "damaged"})
            as_released.writestr(name, content)
    told += [CliRunner().invoke(app, ["restore", "--check", str(path)]) for path in (new, old)]
    for each in told:
        assert each.exit_code == 1
        assert f"{track.edition.version.test_digest}/whole is missing" in each.output
        assert f"{entry.file} is damaged" in each.output


def test_two_scorers_with_the_same_items_each_have_their_own_downloads_and_fingerprints(track, tmp_path):
    digest, ours = track.edition.version.test_digest, download(track)
    asked = datasets.fingerprints_of(digest, "exams").asked.tolist()
    with installed(tmp_path, "tests.scorers:IdsOnly"):
        assert datasets.store_set(get_scorer("ids_only"), datasets.load_whole(digest)).digest == digest
        with datasets.open_set("ids_only", digest, labelled=False) as theirs:
            assert theirs.read().split() == [b"q%d" % number for number in range(10)]
        assert download(track) == ours
        assert datasets.fingerprints_of(digest, "exams").asked.tolist() == asked
        assert datasets.fingerprints_of(digest, "ids_only").asked.tolist() != asked
        datasets.delete_set(digest)
    assert not [file.name for file in files.listing() if digest in file.name]
