"""Writing a benchmark's further pages, and the images that its texts show."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from grading.limits import describe_size
from grading.problems import BadInput, error
from grading.reading import as_text
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import images, organising, pages
from leaderboard.benchmarks.models import Benchmark, Page
from leaderboard.benchmarks.models.materials import PAGE_CHARACTERS
from leaderboard.benchmarks.prose import missing_images
from leaderboard.catalogue.text_flaws import malformed_formulas
from leaderboard.console.access import own_benchmark
from leaderboard.console.forms import Prose
from leaderboard.submissions.uploads import received
from leaderboard.web import refusals
from leaderboard.web.confirming import confirmation
from leaderboard.web.editing import SavesChanges


class PageForm(SavesChanges, forms.Form):
    title = forms.CharField(max_length=100, help_text="On its tab.")
    slug = forms.SlugField(
        label="Address", required=False, max_length=50, help_text="Left empty, it is made from the title."
    )
    text = Prose(
        required=False,
        widget=forms.Textarea({"rows": 22, "dir": "auto"}),
        help_text="Markdown, with tables, $maths$, ![an image](plot.png), and [links](data.md) to pages and files.",
    )


class ImageForm(forms.Form):
    file = forms.FileField(help_text=f"PNG, JPEG, GIF, WebP or SVG, up to {describe_size(images.IMAGE_BYTES)}.")
    name = forms.CharField(
        required=False, help_text="By default the file's own. An image that has this name is replaced."
    )


def index(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found = own_benchmark(request, benchmark)
    form = ImageForm(request.POST, request.FILES) if request.method == "POST" else ImageForm()
    if form.is_valid():
        with refusals.in_form(form):
            sent = received(form.cleaned_data["file"])
            image = images.put_image(request.user, found, form.cleaned_data["name"] or sent.name, sent.path)
            messages.success(request, f"The image {image} is saved.")
            return redirect("console:pages", benchmark)
    context = {"benchmark": found, "form": form}
    return render(request, "console/pages.html", context, status=422 if form.is_bound else 200)


def edit(request: SignedInRequest, benchmark: str, page: str = "") -> HttpResponse:
    found = own_benchmark(request, benchmark)
    edited = get_object_or_404(found.pages, slug=page) if page else None
    form = PageForm(request.POST or None, initial={"title": edited.title, "text": edited.text} if edited else {})
    if edited:
        del form.fields["slug"]
    if form.is_valid():
        with refusals.in_form(form):
            if edited:
                pages.put_page(request.user, found, page, form.edits)
            else:
                page = _add(request, found, form.cleaned_data).slug
            messages.success(request, "The page is saved.")
            return redirect("console:page", benchmark, page)
    context = {"benchmark": found, "form": form, "edited": edited}
    return render(request, "console/page.html", context, status=422 if form.is_bound else 200)


def _add(request: SignedInRequest, benchmark: Benchmark, typed: dict[str, Any]) -> Page:
    fields = {"title": typed["title"], "text": typed["text"]}
    if not (slug := typed["slug"] or slugify(typed["title"])[:50]):
        raise BadInput(error("None can be made from this title, so give one, such as data.", "slug"))
    # An identical page is taken for a double click.
    if benchmark.pages.filter(slug=slug).exclude(**fields).exists():
        raise BadInput(error(f"This benchmark already has a page at {slug}.", "slug"))
    return pages.put_page(request.user, benchmark, slug, fields)


@require_POST
def preview(request: SignedInRequest, benchmark: str) -> HttpResponse:
    """The text of the form's field that the query's `of` names, as its page would show it."""
    found = own_benchmark(request, benchmark)
    text = as_text(request.POST.get(request.GET.get("of", "text"), ""))[:PAGE_CHARACTERS]
    context = {"benchmark": found, "text": text, "missing": missing_images(text, found)}
    context["malformed"] = malformed_formulas(text)
    return render(request, "console/preview.html", context)


@require_POST
def move_up(request: SignedInRequest, benchmark: str, page: str) -> HttpResponse:
    found = own_benchmark(request, benchmark)
    slugs = list(found.pages.values_list("slug", flat=True))
    if page in slugs[1:]:
        pages.order_pages(request.user, found, [*slugs[: slugs.index(page) - 1], page])
    return redirect("console:pages", benchmark)


@require_POST
def remove(request: SignedInRequest, benchmark: str, page: str) -> HttpResponse:
    if found := own_benchmark(request, benchmark).pages.filter(slug=page).first():
        warning = {"page": "Links to it will break. The log keeps its text."}
        if asked := confirmation(request, f"Remove the page {found}?", warning, "Remove", found.get_absolute_url()):
            return asked
        pages.remove_page(request.user, found)
    return redirect("console:pages", benchmark)


@require_POST
def change_image(request: SignedInRequest, benchmark: str, image: int) -> HttpResponse:
    found, act = own_benchmark(request, benchmark), request.POST.get("act")
    if chosen := found.images.filter(pk=image).first():
        if act == "remove":
            images.remove_image(request.user, chosen)
        else:
            organising.change_benchmark(request.user, found, {"logo": chosen.name if act == "logo" else ""})
    return redirect("console:pages", benchmark)
