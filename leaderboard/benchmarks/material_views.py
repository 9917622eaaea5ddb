"""A benchmark's further pages, its images, and the files that it hosts."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from grading.problems import BadInput
from leaderboard import files
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import terms
from leaderboard.benchmarks.access import find_readable
from leaderboard.benchmarks.images import TYPES

# An SVG that is opened by itself is a document. This lets it draw, and neither run nor fetch anything.
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
_DAY = 24 * 3600


@require_safe
def page(request: HttpRequest, benchmark: str, page: str) -> HttpResponse:
    found = find_readable(request.user, benchmark)
    context = {"benchmark": found, "shown": get_object_or_404(found.pages, slug=page)}
    return render(request, "benchmarks/page.html", context)


@require_safe
def image(request: HttpRequest, benchmark: str, sha256: str, ending: str) -> FileResponse:
    if (found := find_readable(request.user, benchmark).images.filter(sha256=sha256, ending=ending).first()) is None:
        raise Http404("This benchmark has no such image.")
    response = FileResponse(files.reading(found.file), content_type=TYPES[ending], filename=f"{sha256}.{ending}")
    response["Content-Security-Policy"] = _INERT
    patch_cache_control(response, private=True, max_age=_DAY)
    return response


@require_safe
@login_required
def hosted_file(request: SignedInRequest, benchmark: str, name: str) -> HttpResponseBase:
    try:
        return terms.download(request.user, find_readable(request.user, benchmark), name)
    except terms.NotYetAccepted:
        return redirect("accept-rules", benchmark)


@login_required
def accept_rules(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found, refusal = find_readable(request.user, benchmark), None
    if request.method == "POST":
        try:
            terms.accept(request.user, found, request.POST.get("digest", ""))
            messages.success(request, "You have accepted the rules, and can download the files.")
        except BadInput as changed:
            refusal = changed
    if not terms.must_accept(request.user, found):
        return redirect(f"{found.get_absolute_url()}#files")
    again = found.acceptances.filter(user=request.user).exists()
    context = {"benchmark": found, "digest": terms.digest_of(found), "again": again or refusal}
    return render(request, "benchmarks/accept_rules.html", context, status=422 if refusal else 200)
