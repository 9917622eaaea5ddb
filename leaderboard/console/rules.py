"""A track's rules, and the reveal of its final ranking."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from grading.statistics import Total
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import organising
from leaderboard.benchmarks.giveaways import open_sisters
from leaderboard.boards.ranking.board import Board, Row, final_previews
from leaderboard.console.access import own_track
from leaderboard.console.forms import TrackForm
from leaderboard.submissions import picks
from leaderboard.submissions.models import Submission
from leaderboard.web import refusals

PREVIEWED = 200


def rules(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    form = TrackForm(request.POST or None, instance=own_track(request, benchmark, track))
    if form.is_valid():
        with refusals.in_form(form):
            organising.change_track(request.user, found, form.rules, form.cleaned_data["confirmed"])
            messages.success(request, "The track's rules are saved.")
            return redirect("console:track", *found.address)
    return render(request, "console/rules.html", {"track": found, "form": form}, status=422 if form.is_bound else 200)


def final(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    if request.method == "POST":
        with refusals.as_message(request, "The final ranking is revealed."):
            picks.reveal(request.user, found)
        return redirect("console:final", benchmark, track)
    context = {
        "track": found,
        "obstacles": picks.obstacles_to_reveal(found),
        "sisters": open_sisters(found),
        "picked": found.submissions.filter(picked=True).count(),
    }
    if found.edition and found.edition.private_percent and not found.revealed_at and "preview" in request.GET:
        context["previews"] = [(board, _standings(board)) for board in final_previews(found.edition, sub_tracks=True)]
    return render(request, "console/final.html", context)


def _standings(board: Board) -> list[tuple[Row, Submission, Total | None]]:
    rows = board.rows[:PREVIEWED]
    entries = Submission.objects.select_related("system", "team").in_bulk([row.submission for row in rows])
    return [(row, entries[row.submission], row.scores.get(board.ranked_by.key)) for row in rows]
