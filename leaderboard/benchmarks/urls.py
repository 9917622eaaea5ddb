from typing import get_args

from django.urls import path, register_converter

from leaderboard.benchmarks import downloads, views
from leaderboard.benchmarks.addresses import TrackConverter

register_converter(TrackConverter, "track")

TRACK = "benchmarks/<slug:benchmark>/<track:track>/"

urlpatterns = [
    *(path(TRACK + what, views.download, {"what": what}, name=f"download-{what}") for what in get_args(downloads.Kind)),
    path(f"{TRACK}audits/<int:audit>/", views.judge_audit, name="judge-audit"),
]
