"""A marker's pages, which are all of the console that a marker has. Organisers mark here too."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from grading.problems import BadInput
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import markers, phases
from leaderboard.benchmarks.access import organises
from leaderboard.benchmarks.models import Track
from leaderboard.boards.exports.for_organisers import CSV, download
from leaderboard.boards.exports.spreadsheets import csv_lines
from leaderboard.marking import marks, papers, sheets
from leaderboard.marking.models import Answer
from leaderboard.marking.work import Work
from leaderboard.submissions.uploads import received
from leaderboard.web import refusals


class PressForm(forms.Form):
    answer = forms.SlugField(required=False)
    press = forms.ChoiceField(choices=[(each, each) for each in ("right", "wrong", "skip", "undo")])
    last = forms.IntegerField(required=False, min_value=0, max_value=2**62)


class SheetForm(forms.Form):
    file = forms.FileField(label="Filled-in spreadsheet", help_text="CSV or Excel. Blank rows are left for later.")
    on_behalf_of = forms.CharField(
        label="Marked by", required=False, max_length=150, help_text="A name, if the marks are not your own."
    )


@require_safe
def index(request: SignedInRequest) -> HttpResponse:
    own = request.user.markings.filter(removed=False).select_related("track__benchmark")
    return render(request, "console/marker_index.html", {"markings": own})


@require_POST
def answer_invitation(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    if (found := phases.find(Track.objects.filter(markers__user=request.user), benchmark, track)) is None:
        raise Http404("You have no such invitation.")
    if "decline" in request.POST:
        markers.remove(request.user, found, request.user)
        return redirect("console:markings")
    try:
        markers.accept(request.user, found)
    except BadInput as refusal:
        messages.error(request, str(refusal))
        return redirect("console:markings")
    return redirect("console:mark", benchmark, track)


@never_cache
def mark(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    """`after` names the answer that was just marked or skipped, and `again` one whose mark was taken back."""
    edition, hand = markers.edition_to_mark(request.user, benchmark, track), marks.Hand(request.user)
    if request.method == "POST":
        return redirect(request.path + _pressed(request, edition.track))
    work, own = Work(hand, edition), hand.marks(edition.track)
    # While there is anything to mark, reading more entries is left to the workers, so that no key press waits for it.
    if not work and papers.collect(edition.track, in_request=True):
        work = Work(hand, edition)
    after, again = (_answer(edition.track, request.GET.get(name, "")) for name in ("after", "again"))
    done = own.count()
    context = {
        "track": edition.track,
        "edition": edition,
        "answer": again or next(iter(work.answers(1, after)), None),
        "last": own.select_related("answer").last(),
        "done": done,
        "left": len(work),
        "all": done + len(work),
        "organiser": organises(request.user, edition.track.benchmark),
    }
    return render(request, "console/mark.html", context)


def _answer(track: Track, key: str) -> Answer | None:
    return Answer.objects.filter(track=track, pk=key).first() if key.isalnum() else None


def _pressed(request: SignedInRequest, track: Track) -> str:
    """The query of the page to show next."""
    if not (form := PressForm(request.POST)).is_valid():
        return ""
    key, press = form.cleaned_data["answer"], form.cleaned_data["press"]
    if press == "undo":
        return f"?again={marks.undo(request.user, track, form.cleaned_data['last'] or 0) or ''}"
    try:
        marks.record(marks.Hand(request.user), track, {} if press == "skip" else {key: press == "right"})
    except BadInput as refusal:
        messages.error(request, str(refusal))
    return f"?after={key}"


def spreadsheet(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = markers.edition_to_mark(request.user, benchmark, track).track
    form = SheetForm(request.POST, request.FILES) if request.method == "POST" else SheetForm()
    if not (organiser := organises(request.user, found.benchmark)):
        if request.POST.get("on_behalf_of"):
            raise PermissionDenied("Only organisers send in someone else's marks.")
        del form.fields["on_behalf_of"]
    if form.is_valid():
        with refusals.in_form(form):
            hand = marks.Hand(request.user, " ".join(form.cleaned_data.get("on_behalf_of", "").split()))
            messages.success(request, sheets.take_sheet(hand, found, received(form.cleaned_data["file"]).path))
            return redirect(request.path)
    context = {"track": found, "form": form, "organiser": organiser}
    return render(request, "console/marker_sheet.html", context, status=422 if form.is_bound else 200)


@require_safe
def blank_sheet(request: SignedInRequest, benchmark: str, track: str) -> StreamingHttpResponse:
    edition = markers.edition_to_mark(request.user, benchmark, track)
    papers.collect(edition.track, in_request=True)
    rows = sheets.blank_sheet(Work(marks.Hand(request.user), edition).answers())
    return download(csv_lines(rows), CSV, f"{benchmark}-{track}-to-mark.csv")
