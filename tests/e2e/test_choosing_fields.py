"""A file with two meanings, in a real browser: its sender picks a field, and never chooses the file again."""

import json

import pytest
from playwright.sync_api import expect

from tests.browsers import serious_violations, sign_up, upload
from tests.sites import new_site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory, reference_data):
    with new_site(tmp_path_factory.mktemp("site")) as made:
        made.run("import", "expmrc", "--from", reference_data / "expmrc")
        yield made.start()


def test_a_field_is_picked_from_a_menu_after_a_check_or_a_refusal(page, site, tmp_path, reference_data):
    answers = json.loads((reference_data / "expmrc/sample-race.json").read_bytes())
    rows = [{"id": key, "answer": "A", "response": each["answer"], "evidence": ""} for key, each in answers.items()]
    (tmp_path / "log.json").write_text(json.dumps(rows))
    menu = page.get_by_label("The field that holds the answer")
    sign_up(page, site, "ann")
    page.goto(f"{site.url}/benchmarks/expmrc/race/submit/")
    page.locator("[name=file]").set_input_files(tmp_path / "log.json")
    page.get_by_label("System name").fill("Ours")
    page.get_by_label("I accept the rules").check()
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(menu).to_be_visible()
    assert not serious_violations(page)

    page.get_by_role("button", name="Check the file").click()
    expect(page.locator("#check")).to_contain_text("Choose the field")
    menu.select_option("answer=response")
    page.get_by_role("button", name="Check the file").click()
    expect(page.locator("#check")).to_contain_text("response (answer)")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator("#status")).to_have_text("scored")
    expect(page.locator("#outcome")).to_contain_text("response (answer)")

    page.goto(f"{site.url}/benchmarks/expmrc/race/submit/")
    page.locator("[name=file]").set_input_files(tmp_path / "log.json")
    page.get_by_role("button", name="Check the file").click()
    expect(page.locator("#check")).to_contain_text("Choose the field")
    menu.select_option("answer=answer")
    page.locator("[name=file]").set_input_files(reference_data / "expmrc/sample-race.json")
    expect(menu).to_have_count(0)

    page.locator("[name=file]").set_input_files(tmp_path / "log.json")
    check = page.get_by_role("button", name="Check the file")
    check.click()
    menu.select_option("answer=answer")
    check.click()
    expect(page.locator("#check")).to_contain_text("answer (answer)")
    page.locator("[name=file]").set_input_files(reference_data / "expmrc/sample-race.json")
    assert page.evaluate("[...new FormData(send.form).getAll('field')].join('')") == ""


def test_a_refusal_is_in_view_on_a_phone(page, site, tmp_path, reference_data):
    answers = json.loads((reference_data / "expmrc/sample-race.json").read_bytes())
    rows = [{"id": key, "answer": "A", "response": each["answer"], "evidence": ""} for key, each in answers.items()]
    (tmp_path / "log.json").write_text(json.dumps(rows))
    page.set_viewport_size({"width": 568, "height": 220})
    sign_up(page, site, "bea")
    upload(page, site, "expmrc/race", tmp_path / "log.json", "Ours")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Check the file").click()
    expect(page.locator("#check").get_by_role("alert")).to_be_in_viewport(ratio=1)
    page.locator("[name=file]").set_input_files(reference_data / "expmrc/sample-race.json")
    expect(page.get_by_role("alert")).to_have_count(0)
