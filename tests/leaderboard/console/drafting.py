"""An organiser's steps through the console's data pages. A draft is returned once a worker has read it."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from leaderboard.revising.models import Draft
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, filled, press, read
from tests.pages import Page
from tests.programs import zipped


def _drafted(path, data):
    response = making.browser_of("organiser").post(path, data)
    assert response.status_code == 302, Page(response, response.status_code).alerts
    making.work()
    return Draft.objects.latest("pk")


def upload(track, test=None, dev=None, **fields):
    sent = {name: SimpleUploadedFile(name, content) for name, content in {"test": test, "dev": dev}.items() if content}
    return _drafted(console_path("datasets", track), {"scorer": "exams"} | sent | fields)


def give_program(track, fields=None, path=None, **files):
    """`files` are the form's, each as a name with its content, or as the files of a zip."""
    named = {part: ("sent.zip", zipped(each)) if isinstance(each, dict) else each for part, each in files.items()}
    sent = {part: SimpleUploadedFile(*each) for part, each in named.items()}
    form = making.browser_of("organiser").get(path := path or console_path("program", track)).context["form"]
    return _drafted(path, filled(form, **(fields or {})) | sent)


def correct(track, item, fields):
    return _drafted(reverse("console:labels", args=track.address, query={"q": item}), fields)


def rescore(track, fields):
    return _drafted(console_path("scoring", track), fields)


def report(draft):
    return read(draft.get_absolute_url())


def warnings_of(draft):
    """Those of its report, one to a line."""
    return "\n".join(report(draft).all("#draft .banner.warning"))


def save(draft):
    return press("organiser", console_path("save-draft", draft.track, draft.pk))


def act(track, action, number, **data):
    page = press("organiser", console_path(f"{action}-edition", track, number), **data)
    track.refresh_from_db()
    return page
