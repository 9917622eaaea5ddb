from django.urls import path

from leaderboard.announcements import views

urlpatterns = [
    path("benchmarks/<slug:benchmark>/announcements.atom", views.feed, name="announcements-feed"),
    path("accounts/follow/<slug:benchmark>/", views.follow, name="follow"),
    path("unsubscribe/<uuid:subscription>/", views.unsubscribe, name="unsubscribe"),
]
