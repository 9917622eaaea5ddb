from typing import get_args

from django.urls import path, register_converter

from leaderboard.benchmarks import downloads, material_views, views
from leaderboard.benchmarks.addresses import TrackConverter

register_converter(TrackConverter, "track")

BENCHMARK = "benchmarks/<slug:benchmark>/"
TRACK = f"{BENCHMARK}<track:track>/"

urlpatterns = [
    *(path(TRACK + what, views.download, {"what": what}, name=f"download-{what}") for what in get_args(downloads.Kind)),
    path(f"{TRACK}audits/<int:audit>/", views.judge_audit, name="judge-audit"),
    path("accounts/contacts/<slug:benchmark>/withdraw/", views.withdraw_contact, name="withdraw-contact"),
    # A track may be called "pages" or "files", so none of these has the shape of a track's address.
    path(f"{BENCHMARK}pages/<slug:page>.html", material_views.page, name="page"),
    path(f"{BENCHMARK}images/<slug:sha256>/image.<slug:ending>", material_views.image, name="image"),
    path(f"{BENCHMARK}files/<str:name>/download", material_views.hosted_file, name="hosted-file"),
    path(f"{BENCHMARK}rules.html", material_views.accept_rules, name="accept-rules"),
]
