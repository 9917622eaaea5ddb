"""What the tests of endpoints do on the site."""

from django.utils import timezone

from leaderboard.submissions.models import Evaluation
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press, read


def later():
    """The workers look at waiting jobs again."""
    Evaluation.objects.update(not_before=timezone.now())
    making.work()


def value_in(page, name):
    return page.root.select_one(f"[name={name}]")["value"]


def console_page(track):
    return read(console_path("endpoints", track))


def press_first(track, action, page=None, **fields):
    """The first such button of the Endpoints page. The workers then do what has become due."""
    form = (page or console_page(track)).root.select_one(f'form[action="{console_path(action, track)}"]')
    shown = {each["name"]: each["value"] for each in form.select("[name=key], [name=seen]")}
    after = press("organiser", console_path(action, track), **shown | fields)
    making.work()
    return after.statuses[0]


def board(client, track):
    found = client.get(making.api_path(track, "board")).json()
    key = found["ranked_by"]
    return key, [(each["rank"], each["name"], each["scores"].get(key, {}).get("value")) for each in found["entries"]]
