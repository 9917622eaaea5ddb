"""The example shared task, made by one `apply`, from sign-up to a frozen ranking and a late entry."""

import pytest
from playwright.sync_api import expect

from tests.browsers import sign_up, upload
from tests.needs import ROOT, proctor
from tests.sites import new_site

pytestmark = pytest.mark.slow
EXAMPLE = ROOT / "examples/shared-task"


def reach_close(phase):
    """As if the clock had come to the close of this phase."""
    from django.utils import timezone

    from leaderboard.benchmarks.models import Track

    now, closes = timezone.now(), Track.objects.filter(phase=phase).first().closes_at
    for moment in ("opens_at", "closes_at"):
        Track.objects.filter(**{moment: closes}).update(**{moment: now})


def test_a_team_practises_is_ranked_and_cannot_move_that_with_a_late_entry(tmp_path, page):
    def enter(file, name):
        upload(page, site, "reviews/en", EXAMPLE / file, name)
        expect(page.locator("#status")).to_have_text("scored")

    def ranking(phase):
        entries = site.board("reviews/en", phase=phase)["entries"]
        return [(each["name"], each["scores"]["accuracy"]["value"]) for each in entries]

    with new_site(tmp_path) as site:
        env = {"PROCTOR_URL": site.url, "PROCTOR_TOKEN": site.add_user("organiser", "--organiser")}
        site.start()
        applied = proctor("apply", EXAMPLE, "--remote", env=env)
        assert applied.returncode == 0, applied.stderr

        sign_up(page, site, "team")
        enter("predictions/en-practice.csv", "First try")
        assert ranking("practice") == [("First try", 75)]

        site.call(reach_close, "practice")
        enter("predictions/en-evaluation.csv", "In time")
        assert ranking("evaluation") == []

        site.call(reach_close, "evaluation")
        enter("data/en/evaluation.csv", "Too late")
        assert (ranking("evaluation"), ranking("post-evaluation")) == ([("In time", 75)], [("Too late", 100)])
        page.goto(f"{site.url}/benchmarks/reviews/en/")
        page.locator("#late").get_by_role("link", name="Evaluation").click()
        expect(page.locator("#frozen")).to_be_visible()
        expect(page.locator("table.board tbody tr")).to_contain_text(["In time"])
