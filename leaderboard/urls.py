from django.contrib import admin
from django.urls import include, path

handler500 = "leaderboard.web.outages.server_error"

urlpatterns = [
    path("api/", include("leaderboard.api.urls")),
    path("admin/", admin.site.urls),
    path("accounts/", include("leaderboard.accounts.urls")),
    path("console/", include("leaderboard.console.urls")),
    path("", include("leaderboard.benchmarks.urls")),
    path("", include("leaderboard.submissions.urls")),
    path("", include("leaderboard.announcements.urls")),
    path("", include("leaderboard.boards.urls")),
]
