"""The console remembers the fields and the checksums of a test set's files, whichever way they came."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.models import HostedFile, Track
from leaderboard.catalogue.applying import apply_folder
from tests.leaderboard import making
from tests.leaderboard.catalogue.folders import QUIZ, write
from tests.leaderboard.console.drafting import correct, save, upload
from tests.leaderboard.console.forms import console_path, press
from tests.leaderboard.open_forms import OpenForm
from tests.programs import zipped

TASK = {"scorer": "open-qa", "open-qa-judge": "none"}
ROWS = b"id,question,gold\nq0,Why?,So\nq1,When?,Now\n"


@pytest.fixture(params=["uploaded", "applied"])
def track(request, db, tmp_path):
    if request.param == "applied":
        folder = write(tmp_path, QUIZ + 'fields = { answer = "gold" }', test=ROWS)
        apply_folder(folder, making.user("organiser", is_organiser=True))
    else:
        draft = upload(track := making.track(), ROWS, **TASK)
        press("organiser", console_path("read-draft-again", track, draft.pk), choosing="yes", answer="gold")
        making.work()
        save(draft)
    return Track.objects.get()


def test_the_next_version_is_read_by_the_same_fields_even_after_a_correction_unless_that_is_unticked(track):
    save(correct(track, "q0", {"remove": ""}))
    assert OpenForm("organiser", console_path("datasets", track), "scorer").fields["same_fields"] == ["on"]
    newer = b"id,question,gold,answer\nq0,Why?,Because,Decoy\n"
    drafts = upload(track, newer, same_fields="on", **TASK), upload(track, newer, **TASK)
    assert [load_items(each.test_digest).labels("references") for each in drafts] == [[["Because"]], [["Decoy"]]]


def test_a_copy_of_the_hidden_test_file_is_hosted_only_once_confirmed(track):
    def host(name, content, **more):
        return press("organiser", "/console/files/quiz/", file=SimpleUploadedFile(name, content), **more)

    kit = zipped({"data/test.csv": ROWS, "README": "Hello"})
    assert host("kit.zip", kit).all("#id_confirmed label") == [
        'It gives out "data/test.csv", from the hidden test set of Main.'
    ]
    assert host("test.csv", ROWS).alerts and not HostedFile.objects.exists()
    host("kit.zip", kit, confirmed="labels")
    host("train.csv", ROWS.replace(b"W", b"T"))
    assert sorted(HostedFile.objects.values_list("name", flat=True)) == ["kit.zip", "train.csv"]
