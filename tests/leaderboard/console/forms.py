"""Opening pages and sending their forms, as a browser would."""

from django.urls import reverse

from leaderboard.benchmarks.models import Track
from leaderboard.console.forms import TrackForm
from tests.leaderboard.making import browser_of
from tests.pages import Page


def console_path(name, track, *rest):
    return reverse(f"console:{name}", args=[*track.address, *rest])


def filled(form, **changes):
    """What the form sends if only `changes` are typed into it."""
    values = {field.html_name: field.value() for field in form} | changes
    return {name: value for name, value in values.items() if value is not None and value is not False}


def set_rules(track, **changes):
    """The form's errors, which are none if the rules were saved."""
    form = TrackForm(instance=Track.objects.get(pk=track.pk))
    response = browser_of("organiser").post(console_path("track", track), filled(form, **changes))
    track.refresh_from_db()
    return (
        {} if response.status_code == 302 else response.context["form"].disclosures or response.context["form"].errors
    )


def read(path, who="organiser"):
    return Page(browser_of(who).get(path))


def press(who, path, **data):
    """The page that a button leads to, which may be a refusal."""
    response = browser_of(who).post(path, data, follow=True)
    assert response.status_code < 500
    return Page(response, response.status_code)
