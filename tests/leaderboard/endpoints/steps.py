"""What the tests of endpoints do on the site."""

import re

from django.utils import timezone

from leaderboard.submissions.models import Evaluation
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press


def later():
    """The workers look at waiting jobs again."""
    Evaluation.objects.update(not_before=timezone.now())
    making.work()


def value_in(page, name):
    return re.search(rf'name="{name}" value="([^"]*)"', page)[1]


def console_page(track):
    return making.browser_of("organiser").get(console_path("endpoints", track)).text


def press_first(track, action, page=None, **fields):
    """The first such button of the Endpoints page. The workers then do what has become due."""
    page = page or console_page(track)
    form = page[page.index(f'action="{console_path(action, track)}"') :].partition("</form>")[0]
    shown = {name: value_in(form, name) for name in ("key", "seen") if f'name="{name}"' in form}
    after = press("organiser", console_path(action, track), **shown | fields)
    making.work()
    return after.statuses[0]


def board(client, track):
    found = client.get(making.api_path(track, "board")).json()
    key = found["ranked_by"]
    return key, [(each["rank"], each["name"], each["scores"].get(key, {}).get("value")) for each in found["entries"]]
