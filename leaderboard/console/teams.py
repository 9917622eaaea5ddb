"""The teams that ask to enter a track or a whole benchmark, and the answers to one or many."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from grading.problems import BadInput
from leaderboard.accounts.models import Team
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.teams import members
from leaderboard.benchmarks import admissions, phases
from leaderboard.benchmarks.models import Admission, Benchmark, Track
from leaderboard.console.access import own_benchmark, own_track
from leaderboard.console.ticking import Ticked, cleaned, report_batch

State = Admission.State
WHOLE = "*"


class AnswerForm(forms.Form):
    ticked = Ticked(int)
    username = forms.CharField(required=False, max_length=150)
    state = forms.ChoiceField(choices=[(each, each) for each in (State.APPROVED, State.DECLINED)])
    scope = forms.ChoiceField(label="For", required=False)

    def __init__(self, tracks: list[Track], *args: Any) -> None:
        super().__init__(*args)
        self.tracks = {each.slug: each for each in tracks}
        self.fields["ticked"].required = "username" not in self.data
        self.fields["username"].required = "username" in self.data
        scopes = [("", "What each asked for"), (WHOLE, "The whole benchmark")]
        scopes += [(each.slug, f"Only {each.title}") for each in tracks]
        self.fields["scope"].choices = scopes  # type: ignore[attr-defined]


def teams(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    return _listing(request, found.benchmark, found)


def all_teams(request: SignedInRequest, benchmark: str) -> HttpResponse:
    return _listing(request, own_benchmark(request, benchmark), None)


@require_POST
def answer(request: SignedInRequest, benchmark: str, track: str, admission: int, state: str) -> HttpResponse:
    within = own_track(request, benchmark, track)
    found = get_object_or_404(admissions.admissions_in(within.benchmark, within), pk=admission)
    admissions.decide(request.user, found, state)
    messages.success(request, f"{found.team} is {state}.")
    return redirect("console:teams", benchmark, track)


def _listing(request: SignedInRequest, benchmark: Benchmark, track: Track | None) -> HttpResponse:
    tracks = [track] if track else list(phases.each_once(benchmark.tracks.filter(needs_approval=True)))
    sent = request.POST.copy()
    # A row's own button answers that row alone, as it was asked, whatever is ticked.
    for state in (State.APPROVED, State.DECLINED):
        if state in sent:
            sent.update({"state": state, "scope": ""})
            sent.setlist("ticked", sent.getlist(state))
    form, refusal = AnswerForm(tracks, sent or None), ""
    if request.method == "POST":
        try:
            _answer(request, benchmark, form)
            return redirect(request.get_full_path())
        except BadInput as bad:
            refusal = str(bad)
    page = Paginator(admissions.admissions_in(benchmark, track), 100).get_page(request.GET.get("page"))
    context = {
        "frame": "console/track.html" if track else "console/benchmark.html",
        **({"track": track} if track else {}),
        "benchmark": benchmark,
        "form": form,
        "refusal": refusal,
        "page": page,
        "rows": [(admission, members(admission.team)) for admission in page],
    }
    return render(request, "console/teams.html", context, status=422 if refusal else 200)


def _answer(request: SignedInRequest, benchmark: Benchmark, form: AnswerForm) -> None:
    data = cleaned(form)
    state, track = data["state"], form.tracks.get(data["scope"])
    chosen: list[tuple[Team, Track | None]] = []
    skipped = []
    if data["username"]:
        chosen.append((admissions.team_of_member(data["username"]), track))
    listed = {each.pk: each for each in admissions.admissions_in(benchmark)}
    for key, seen in data["ticked"].items():
        if (row := listed.get(key)) is None:
            skipped.append((f"request {key}", "It has been answered for the whole benchmark, or is gone."))
        elif row.state not in (seen, state):
            skipped.append((row.team.name, f"The request was {row.state} after you opened the page."))
        elif state == State.APPROVED and seen == State.DECLINED and State.ASKED in data["ticked"].values():
            skipped.append((row.team.name, "To lift a refusal, approve it apart from the unanswered requests."))
        else:
            chosen.append((row.team, track if data["scope"] else row.track))
    for team, scope in dict.fromkeys(chosen):
        admissions.answer(request.user, benchmark, team, state, scope)
        if state == State.APPROVED and not scope and (shut := admissions.refused_tracks(benchmark, team)):
            messages.warning(request, f"{team} stays declined in {', '.join(shut)}.")
    report_batch(request, state.capitalize(), len(set(chosen)), skipped)
