from django.urls import path

from leaderboard.benchmarks.urls import TRACK
from leaderboard.submissions.views import checks, entries, runs, status, upload

ENTRY = "submissions/<uuid:submission>/"

urlpatterns = [
    path(f"{TRACK}submit/", upload.upload, name="submit"),
    path(f"{TRACK}ask/", entries.ask, name="ask-to-enter"),
    path(f"{TRACK}check/", checks.check, name="check"),
    path(f"{TRACK}dev-score/", checks.check, {"score": True}, name="dev-score"),
    path("checks/<int:check>/", checks.result, name="check-result"),
    path("submissions/", status.mine, name="my-submissions"),
    path(ENTRY, status.detail, name="submission"),
    path(f"{ENTRY}file", status.uploaded_file, name="submission-file"),
    path(f"{ENTRY}runs/<int:run>/log", runs.log, name="run-log"),
    path(f"{ENTRY}runs/<int:run>/output", runs.output, name="run-output"),
    path(f"{ENTRY}edit/", entries.edit, name="edit-submission"),
    path(f"{ENTRY}fields/", upload.choose_fields, name="choose-fields"),
    path(f"{ENTRY}withdraw/", entries.withdraw, name="withdraw-submission"),
    path(f"{ENTRY}cancel/", entries.cancel, name="cancel-submission"),
    path(f"{ENTRY}carry/", entries.carry, name="carry-submission"),
    path(f"{ENTRY}pick/", entries.pick, {"picked": True}, name="pick-submission"),
    path(f"{ENTRY}unpick/", entries.pick, {"picked": False}, name="unpick-submission"),
]
