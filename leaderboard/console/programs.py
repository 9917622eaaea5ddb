"""A track's scoring program: uploading or changing it, and downloading it again."""

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from grading.problems import BadInput, Problem
from grading.scorers.program.files import zip_files
from leaderboard import files
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.console.access import own_track
from leaderboard.console.program_form import ProgramForm
from leaderboard.evaluating.programs import stored_program
from leaderboard.files.scratch import scratch_file
from leaderboard.revising import drafts
from leaderboard.submissions.uploads import received


def program(request: SignedInRequest, benchmark: str, track: str, draft: int | None = None) -> HttpResponse:
    """With `draft`, it changes that one, whose files need not be uploaded again."""
    found = own_track(request, benchmark, track)
    mended = None if draft is None else get_object_or_404(found.drafts.exclude(program_request={}), pk=draft)
    base = drafts.latest_edition(found)
    form = ProgramForm(base, mended, request.POST or None, request.FILES or None)
    problems: tuple[Problem, ...] = ()
    if form.is_valid():
        try:
            uploads = {part: received(file) for part in drafts.PROGRAM_PARTS if (file := form.cleaned_data[part])}
            return redirect(drafts.begin_program(request.user, found, uploads, mended, **form.request()))
        except BadInput as bad:
            problems = bad.problems
    context = {"track": found, "base": base, "draft": mended, "form": form, "problems": problems}
    return render(request, "console/program.html", context)


@require_safe
def download(request: SignedInRequest, benchmark: str, track: str, number: int) -> HttpResponseBase:
    found = own_track(request, benchmark, track)
    edition, part = get_object_or_404(found.editions, number=number), request.GET.get("part", "program")
    if not edition.program_file:
        raise Http404("No program scores this edition.")
    if part not in ("program", "ingestion", "input"):
        raise Http404("A part is one of program, ingestion and input.")
    if part == "program":
        content = stored_program(edition.program_file).files
    else:
        content = getattr(load_whole(edition.version.test_digest), f"{part}_files")
    zip_files(content, packed := scratch_file())
    packed.seek(0)
    return files.attachment(packed, f"{'-'.join(found.address)}-{part}-{number}.zip")
