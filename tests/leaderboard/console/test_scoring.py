import json
import shutil
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from grading.judge.audit.audits import Audit, Baseline, Row, Trick
from grading.statistics import Difference, Estimate
from leaderboard.revising import judge_names
from tests.leaderboard import making
from tests.leaderboard.console.drafting import act, rescore, save, upload
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.making import json_lines

pytestmark = pytest.mark.django_db
QUESTIONS = json_lines({"question": f"capital {n}", "answer": [city]} for n, city in enumerate(["paris", "rome"]))
RATE = Estimate(80, 70, 90, 100)
AUDIT = Audit(
    *("judge:one", "<b>labels.tsv", 100, 20, 81.25, 70, 90, RATE, RATE),
    by_length=(Row("One word", RATE, RATE, Estimate(0, 0, 100, 0)),),
    baselines=(Baseline("Containment", RATE, RATE, RATE, Difference(4.5, 1, 8, 0.01)),),
    tricks=(Trick("Many guesses", RATE),),
)


def open_track(judge):
    return making.track(test=QUESTIONS, scorer="open-qa", settings={"judge": judge})


def answers(*texts):
    return json_lines({"question": f"capital {n}", "prediction": text} for n, text in enumerate(texts))


def attach(track, text):
    return press(
        "organiser", console_path("attach-audit", track), audit=SimpleUploadedFile("audit.json", text.encode())
    )


def test_switching_to_a_judge_that_the_operator_offers_is_a_regrading(tiny_judge_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(judge_names, "JUDGES_DIR", tmp_path)
    shutil.copytree(tiny_judge_folder, tmp_path / "house")
    track = open_track("none")
    making.graded("ann", track, answers("It is Paris.", "It is Rome."), "wordy")
    making.graded("bob", track, answers("paris", "berlin"), "terse")
    assert save(rescore(track, {"open-qa-judge": "house"})).facts()["Judge"] == "house (was none)"
    making.work()
    assert read(console_path("editions", track)).rows(".moves")[0][1:6] == ["2", "1", "+1", "0.000", "100.000"]
    act(track, "switch", 2)
    assert track.edition.ranked_by.key == "bem"
    page = read(console_path("scoring", track)).root
    assert page.select_one("[name=open-qa-judge]")["value"] == "house"
    assert str(tmp_path) not in str(page) + json.dumps([event.changes for event in track.benchmark.events.all()])


def test_the_metric_that_an_organiser_chooses_ranks_until_they_choose_again(client):
    def ranking():
        board = client.get(making.api_path(track, "board")).json()
        return board["ranked_by"], [entry["name"] for entry in board["entries"]]

    track = open_track("none")
    making.graded("ann", track, answers("in Paris", "in Rome"), "wordy")
    making.graded("bob", track, answers("paris", "berlin"), "terse")
    assert "valid choice" in press("organiser", console_path("scoring", track), chosen_metric="answer_length").alerts[0]
    page = save(rescore(track, {"open-qa-judge": "none", "chosen_metric": "f1"}))
    assert page.facts()["Ranked by"] == "F1 (was Exact match)"
    making.work()
    assert ranking() == ("exact_match", ["terse", "wordy"])
    act(track, "switch", 2)
    assert ranking() == ("f1", ["wordy", "terse"])

    corrected = QUESTIONS.replace(b"rome", b"roma")
    save(upload(track, corrected, scorer="open-qa", **{"open-qa-judge": "none"}))
    making.work()
    act(track, "switch", 3)
    assert ranking()[0] == "f1"
    save(rescore(track, {"open-qa-judge": "none", "chosen_metric": ""}))
    making.work()
    act(track, "switch", 4)
    assert ranking()[0] == "exact_match"


def test_a_board_that_does_not_rank_by_its_judge_is_not_said_to_wait_for_it(tmp_path):
    track = open_track(str(tmp_path / "judge"))
    assert "for now" in read(track.get_absolute_url()).one(".banner.warning")
    save(rescore(track, {"open-qa-judge": "judge", "chosen_metric": "f1"}))
    banner = read(track.get_absolute_url()).one(".banner.warning")
    assert "has not loaded" in banner and "for now" not in banner


def test_a_path_gets_one_answer_whatever_is_there(tmp_path):
    track = open_track("none")
    (tmp_path / "model").mkdir()
    (tmp_path / "model/config.json").write_text("{}")
    names = [tmp_path, tmp_path / "model", tmp_path / "absent", "../model", "~", "model"]
    (refusal,) = {
        press("organiser", console_path("scoring", track), **{"open-qa-judge": str(name)}).one("[role=alert]")
        for name in names
    }
    assert "Name the judge as the model hub does" in refusal
    assert not track.drafts.exists()


def test_the_board_links_to_an_audit_of_its_judge_and_to_no_other(tmp_path):
    track = open_track(str(tmp_path / "judge"))
    track.editions.update(judge_signature="judge:one")
    assert "This audit is of judge:two" in attach(track, replace(AUDIT, signature="judge:two").to_json()).statuses[0]
    assert "This is not the output" in attach(track, "{}").statuses[0]
    attach(track, AUDIT.to_json())
    (attached,) = track.judge_audits.all()
    link = f"/benchmarks/quiz/main/audits/{attached.pk}/"
    assert link in read(track.get_absolute_url(), "visitor").links().values()
    page = read(link, "visitor")
    assert "81.3% of 100" in page.one(".lead") and "<b>labels.tsv" in page.all("bdi")
    rows = {name: cells for name, *cells in page.rows()}
    assert rows["Containment"][-1].startswith("+4.5") and "Many guesses" in rows

    making.new_edition(track, QUESTIONS, scorer="open-qa", settings={"judge": str(tmp_path / "other")})
    track.editions.filter(number=2).update(judge_signature="judge:two")
    assert link not in read(track.get_absolute_url(), "visitor").links().values()
    assert "It does not score the present board" in read(link, "visitor").one(".banner")
    press("organiser", console_path("remove-audit", track, attached.pk))
    assert making.browser_of("visitor").get(link).status_code == 404


def test_an_audit_is_flagged_and_unpublished_until_its_judge_has_loaded(tmp_path, client):
    track = open_track(str(tmp_path / "judge"))
    assert "not on the board" in attach(track, AUDIT.to_json()).all(".badge")
    assert client.get(f"/benchmarks/quiz/main/audits/{track.judge_audits.get().pk}/").status_code == 404


def test_a_track_without_a_judge_takes_no_audit(track):
    assert "has no judge" in attach(track, AUDIT.to_json()).statuses[0]
