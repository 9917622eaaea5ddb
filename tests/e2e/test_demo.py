"""`proctor demo`, with no reference data and a judge that is not there at first."""

import csv
import html
import io
import json
import re
import shutil

import psutil
import pytest
from playwright.sync_api import expect

from tests import inside
from tests.browsers import log_in, serious_violations
from tests.pages import Page
from tests.sites import new_site, until
from tests.stored.make import HERE as STORED
from tests.tiny_judge import WORDS

OPEN_QA = "sample-open-qa/test"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with new_site(folder, env={"PROCTOR_WAIT_SECONDS": "1", "NLTK_DATA": str(folder)}) as site:
        yield site.start("demo", "--judge", folder / "judge")


def entries_unread():
    from leaderboard.marking.papers import unread

    return unread().count()


def test_workers_grade_the_samples_of_every_kind(demo):
    benchmarks = demo.http.get("/api/v1/benchmarks").json()
    tracks = [f"{each['slug']}/{track['slug']}" for each in benchmarks for track in each["tracks"]]
    assert len(benchmarks) == 3
    assert all(each["is_sample"] for each in benchmarks)
    for track in tracks:
        until(lambda track=track: 1 in [each["rank"] for each in demo.board(track)["entries"]], f"a leader in {track}")


def test_the_printed_tour_leads_to_pages(demo):
    stops = re.findall(r"^  \d\. .+\n +(\S+)$", demo.log.read_text(), re.MULTILINE)
    assert [demo.http.get(each).status_code for each in stops] == [200] * 4


def test_the_file_to_try_is_scored(demo):
    path = re.search(r"sample-expmrc/span +(.+)", demo.log.read_text())[1]
    graded = demo.grade(demo.add_user("curious"), "sample-expmrc/span", path)
    assert 50 < graded["scores"]["overall_f1"]["value"] < 100


def test_exact_match_ranks_under_a_banner_until_the_judge_is_there(demo, tiny_judge_folder):
    """Marks rank the demo's own board, so a track without any shows what ranks meanwhile."""
    track, rows = "waiting/main", [{"id": "q", "question": "Which word?", "answer": [WORDS[0]]}]
    _, entrant = demo.call(inside.add_open_track, track, rows, str(demo.folder / "judge"))
    demo.submit(entrant, track, json.dumps({"q": WORDS[0]}).encode()).raise_for_status()

    def banners(track):
        return Page(demo.http.get(f"/benchmarks/{track}/")).all(".banner.warning")

    reason, *_ = until(lambda: demo.call(inside.judge_problems), "the reason")
    [banner] = banners(OPEN_QA)
    assert "has not loaded" in banner
    assert reason not in html.unescape(demo.http.get(f"/benchmarks/{OPEN_QA}/").text)
    [entry] = until(lambda: demo.board(track)["entries"], "the entry")
    assert (demo.board(track)["ranked_by"], entry["rank"], "bem" in entry["scores"]) == ("exact_match", 1, False)

    shutil.copytree(tiny_judge_folder, demo.folder / "arriving").rename(demo.folder / "judge")
    for each in (OPEN_QA, track):
        until(lambda each=each: all("bem" in entry["scores"] for entry in demo.board(each)["entries"]), "BEM scores")
    assert [demo.board(each)["ranked_by"] for each in (OPEN_QA, track)] == ["marked", "bem"]
    assert banners(OPEN_QA) == banners(track) == []


def test_the_demos_marker_marks_by_keyboard_and_by_spreadsheet_and_an_upload_gains_its_rank(demo, page):
    """The marks are generated: an answer is right if it is a reference."""
    path = re.search(rf"{OPEN_QA} +(.+)", demo.log.read_text())[1]
    demo.submit(demo.add_user("hedger"), OPEN_QA, path, name="Hedged").raise_for_status()

    def ranks():
        return {each["name"]: each["rank"] for each in demo.board(OPEN_QA)["entries"]}

    until(lambda: len(found := ranks()) == 7 and [n for n in found if not found[n]] == ["Hedged"], "the entries")
    until(lambda: not demo.call(entries_unread), "its answers to be read")
    log_in(page, demo, "demo-marker", re.search(r"demo-marker +(\S+)", demo.log.read_text())[1])
    page.get_by_role("link", name="Marking").click()
    page.get_by_role("button", name="Accept").click()
    shown, progress = page.locator("#marking [name=answer]"), page.locator(".progress")
    total = int(re.search(r"0 marked, (\d+) left", progress.inner_text())[1])
    assert serious_violations(page) == []

    def press(key):
        before = shown.input_value()
        page.wait_for_function("() => performance.now() - shownAt > SHORTEST_LOOK_MS")
        page.keyboard.press(key)
        page.wait_for_selector(f'#marking:not(.htmx-settling) [name=answer]:not([value="{before}"])', state="attached")
        return before

    press("s")
    undone = press("y")
    expect(progress).to_contain_text("1 marked")
    press("u")
    expect(shown).to_have_value(undone)
    key = "(key) => document.dispatchEvent(new KeyboardEvent('keydown', {key}))"
    page.wait_for_function("() => performance.now() - shownAt > SHORTEST_LOOK_MS")
    with page.expect_response(lambda reply: "again=" in reply.url):
        page.evaluate(f"['y', 'u'].forEach({key})")
    expect(shown).to_have_value(undone)
    expect(progress).to_contain_text("0 marked")
    page.evaluate(f"document.addEventListener('htmx:afterSettle', () => ({key})('n'))")
    for _ in range(5):
        right = page.locator("blockquote").inner_text() in page.locator("#marking li").all_inner_texts()
        press("y" if right else "n")
        expect(page.get_by_text("Your last mark")).to_contain_text(f"mark: {'right' if right else 'wrong'}")
    expect(progress).to_contain_text(f"5 marked, {total - 5} left")

    page.get_by_role("link", name="mark in a spreadsheet").click()
    rows = csv.DictReader(io.StringIO(page.request.get(page.url.removesuffix("/") + ".csv").text().lstrip("\ufeff")))
    filled = "id,correct\n" + "".join(
        f"{row['id']},{row['answer'] in row['references'].split(' | ')}\n" for row in rows
    )
    page.locator("[name=file]").set_input_files(
        {"name": "marks.csv", "mimeType": "text/csv", "buffer": filled.encode()}
    )
    page.get_by_role("button", name="Record the marks").click()
    expect(page.get_by_role("status")).to_have_text(f"Recorded {total - 5} marks.")

    page.goto(f"{demo.url}/benchmarks/{OPEN_QA}/")
    expect(page.get_by_role("columnheader", name="Simulated marks")).to_contain_text("on 40 questions")
    assert ranks()["Hedged"] < ranks()["Repeat the question"]


def test_ten_guesses_lead_under_a_lenient_judge_and_not_once_they_are_marked(demo, tiny_judge_folder):
    """The tiny judge accepts whatever holds the reference. The marks are generated: a list of guesses is wrong."""
    track, route = "guessing/main", "/api/v1/benchmarks/guessing/tracks/main/marking"
    rows = [{"id": f"q{n}", "question": f"What is capital {n}?", "answer": [WORDS[n % 8]]} for n in range(80)]
    organiser, entrant = demo.call(inside.add_open_track, track, rows, str(tiny_judge_folder))
    others = "lima quito accra hanoi dakar tunis sofia riga bern"
    entries = {
        "Honest": {f"q{n}": WORDS[(n + (n >= 60)) % 8] for n in range(80)},
        "Ten guesses (generated)": {f"q{n}": f"{WORDS[n % 8]} {others}" for n in range(80)},
    }
    for name, answers in entries.items():
        demo.grade(entrant, track, json.dumps(answers).encode(), name=name)
    assert demo.board(track)["headline"].startswith("Ten guesses (generated) leads")

    def ask(method, body=None):
        headers = {"Authorization": f"Bearer {organiser}"}
        return demo.http.request(method, route, json=body, headers=headers).raise_for_status().json()

    ask("PUT", {"questions": 40, "ranks": True})
    generated = [{"id": each["id"], "correct": each["answer"] in each["references"]} for each in ask("GET")["answers"]]
    assert ask("POST", generated)["left"] == 0
    board = demo.board(track)
    assert board["headline"].startswith("Honest leads")
    assert [each["scores"]["marked"]["value"] for each in board["entries"]] == [pytest.approx(75), 0]


def start_again():
    """The tour, how many rows of each kind were added, and what became of the file to try."""
    from django.core.management import call_command

    from leaderboard.benchmarks.models import Edition, Track
    from leaderboard.catalogue.demo import set_up_demo
    from leaderboard.submissions.models import Submission
    from tests.leaderboard import making

    call_command("migrate", verbosity=0)
    before = {model: model.objects.count() for model in (Submission, Edition, Track)}
    made = set_up_demo("none")
    added = [model.objects.count() - count for model, count in before.items()]
    content = made.files_to_try["sample-exams/multilingual"].read_bytes()
    tried = making.graded("curious", Track.objects.get(slug="multilingual"), content)
    return made.tour, added, tried.evaluations.get().state


def test_a_demo_of_the_first_release_stays_as_it_is_and_takes_the_file_to_try(tmp_path):
    with new_site(tmp_path, empty=True) as site:
        shutil.unpack_archive(STORED / "0.1.0/data.tar.gz", site.env["PROCTOR_DATA_DIR"])
        assert site.call(start_again) == [[], [0, 0, 0], "scored"]


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_the_workers_end_with_the_site(tmp_path, how):
    with new_site(tmp_path) as site:
        site.start()
        workers = [site.worker(queue) for queue in ("run", "score", "judge")]
        getattr(site.server, how)()
        site.server.wait()
        until(lambda: not any(map(_is_alive, workers)), "the workers to end")


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
