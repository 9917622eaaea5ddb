"""From an empty site to a final ranking, all in the browser."""

import csv
import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browsers import log_in, serious_violations, sign_up, upload
from tests.sites import new_site

pytestmark = pytest.mark.slow

IDS = [f"q{number}" for number in range(120)]
TRACK = "cup/main"


@pytest.fixture
def site(tmp_path):
    with new_site(tmp_path) as made:
        yield made.start()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_tab(page, site, name):
    page.goto(f"{site.url}/console/benchmarks/{TRACK}/")
    page.get_by_role("navigation", name="This track").get_by_role("link", name=name).click()


def set_up_track(page, site):
    page.goto(f"{site.url}/console/")
    for thing, title in (("benchmark", "Cup"), ("track", "Main")):
        page.get_by_role("link", name=f"New {thing}").click()
        page.get_by_label("Title").fill(title)
        page.get_by_label("Address").fill(title.lower())
        press(page, f"Create {thing}")

    question = {"choices": [{"label": label, "text": label} for label in "ABCD"]}
    info = {"grade": 12, "subject": "Biology", "language": "Italian"}
    rows = ({"id": id, "question": question | {"stem": f"Is it {id}?"}, "answerKey": "A", "info": info} for id in IDS)
    (site.folder / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    page.locator("[name=scorer]").select_option("exams")
    expect(page.get_by_role("textbox", name="Pattern for free text")).to_have_attribute("name", "exams-pattern")
    page.locator("[name=test]").set_input_files(site.folder / "test.jsonl")
    page.get_by_label("Private share (%)").fill("50")
    press(page, "Read and check")
    press(page, "Save")

    open_tab(page, site, "Rules")
    page.get_by_label("State").select_option("open")
    page.get_by_label("Time zone").select_option(label="Anywhere on Earth (UTC−12)")
    page.get_by_label("Closes at").fill("2131-03-01T23:59")
    page.get_by_label("Teams need approval").check()
    page.get_by_label("Picks for the final ranking").fill("1")
    press(page, "Save")
    expect(page.get_by_text("The track's rules are saved.")).to_be_visible()
    assert serious_violations(page) == []


def shares(page, site):
    """The public ids and the private ones, from the organiser's export."""
    open_tab(page, site, "Entries")
    with page.expect_download() as export:
        page.get_by_role("link", name="everything").click()
    with zipfile.ZipFile(export.value.path()) as archive:
        items = list(csv.DictReader(archive.read("editions/1/items.csv").decode("utf-8-sig").splitlines()))
    return ([item["id"] for item in items if item["share"] == share] for share in ("public", "private"))


def join(page, organiser, site, name):
    sign_up(page, site, name)
    page.goto(f"{site.url}/benchmarks/{TRACK}/submit/")
    press(page, "Ask for approval")
    expect(page.get_by_text("have not answered yet")).to_be_visible()
    open_tab(organiser, site, "Teams")
    press(organiser, "Approve")
    expect(organiser.get_by_text("Approved: 1.")).to_be_visible()


def enter(page, site, name, *, wrong):
    (site.folder / "answers.json").write_text(json.dumps({id: "C" if id in wrong else "A" for id in IDS}))
    upload(page, site, TRACK, site.folder / "answers.json", name)
    expect(page.locator("#status")).to_have_text("scored")


def expect_board(page, site, scores):
    page.goto(f"{site.url}/benchmarks/{TRACK}/")
    rows = [re.compile(rf"{name}.*{100 * share:.1f}", re.DOTALL) for name, share in scores.items()]
    expect(page.locator("table").first.locator("tbody tr")).to_have_text(rows)


def import_past_entry(page, site):
    """The file is chosen once, and stays chosen through a refusal and a preview."""
    (site.folder / "old.csv").write_text("date,name,accuracy\n03/04/2021,Veteran,41.5\n")
    page.get_by_role("link", name="Import past entries").click()
    page.get_by_label("CSV file").set_input_files(site.folder / "old.csv")
    page.get_by_label("This track's own test set").check()
    press(page, "Preview")
    expect(page.get_by_text("line 2")).to_be_visible()
    page.get_by_label("Dates like").select_option("day")
    press(page, "Preview")
    expect(page.get_by_role("cell", name="3 Apr 2021")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("1 as reference rows")).to_be_visible()


def test_a_competition_runs_from_an_empty_site_to_a_final_ranking_with_a_label_corrected(site, browser, page):
    password = re.search(r"password (\S+)", site.run("user", "add", "host", "--organiser"))[1]
    log_in(page, site, "host", password)
    set_up_track(page, site)
    public, private = shares(page, site)

    with browser.new_context(timezone_id="Asia/Tokyo", locale="en-GB") as first, browser.new_context() as second:
        north, south = first.new_page(), second.new_page()
        join(north, page, site, "north")
        expect(north.locator("time").filter(has_text="2 Mar 2131, 20:59").first).to_be_visible()
        enter(north, site, "Overfitted", wrong=private)
        enter(north, site, "Sound", wrong=public[:5])
        press(north, "Pick for the final ranking")
        expect(north.get_by_text("stands for your team")).to_be_visible()
        assert serious_violations(north) == []
        join(south, page, site, "south")
        enter(south, site, "Middling", wrong=public[1:5] + private[:10])
        size = len(public)
        before = {"Overfitted": 1, "Middling": 1 - 4 / size, "Sound": 1 - 5 / size}
        expect_board(south, site, before)

        open_tab(page, site, "Datasets")
        page.get_by_label("Question's id or words").fill(public[0])
        press(page, "Find")
        page.locator("[name=label-answer]").fill("C")
        press(page, "Check")
        press(page, "Save")
        expect(page.get_by_role("button", name="Switch the board")).to_be_enabled()
        expect_board(south, site, before)
        press(page, "Switch the board")
        expect(page.get_by_role("button", name="Switch the board")).to_have_count(0)
        expect_board(south, site, {"Overfitted": 1 - 1 / size, "Sound": 1 - 4 / size, "Middling": 1 - 5 / size})

        open_tab(page, site, "Rules")
        page.get_by_label("State").select_option("closed")
        press(page, "Save")
        open_tab(page, site, "Final ranking")
        page.get_by_label("I understand").check()
        press(page, "Reveal the final ranking")
        expect(page.get_by_text("The final ranking is revealed.")).to_be_visible()
        expect_board(south, site, {"Sound": 1, "Middling": 1 - 10 / len(private)})
        expect(south.get_by_text("This is the final ranking")).to_be_visible()

    open_tab(page, site, "Entries")
    assert serious_violations(page) == []
    import_past_entry(page, site)
    page.goto(f"{site.url}/console/log/cup/")
    for action in ("Created the benchmark", "Picked Sound", "Switched the board of Main to edition 2", "Revealed"):
        expect(page.get_by_role("cell").filter(has_text=action).first).to_be_visible()
