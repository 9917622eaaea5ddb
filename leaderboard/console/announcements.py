"""Writing a benchmark's announcements, and seeing how their mail stands."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.announcements import posting
from leaderboard.announcements.audience import recipients
from leaderboard.announcements.deliveries import progress_of
from leaderboard.announcements.models import Announcement
from leaderboard.benchmarks.models import Benchmark
from leaderboard.console.access import own_benchmark, own_edition
from leaderboard.console.forms import Prose
from leaderboard.web import refusals
from leaderboard.web.confirming import confirmation
from leaderboard.web.editing import SavesChanges


class AnnouncementForm(forms.ModelForm[Announcement]):
    mail = forms.BooleanField(
        required=False, help_text="Those who entered, were admitted or follow it, have an address, and did not opt out."
    )

    class Meta:
        model = Announcement
        fields = ["title", "text"]
        field_classes = {"text": Prose}

    def __init__(self, benchmark: Benchmark, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.no_mail = posting.why_no_mail(benchmark)
        if self.no_mail or self.instance.mailed_from:
            del self.fields["mail"]
        else:
            count = recipients(benchmark).count()
            self.fields["mail"].label = f"Mail it to {count:,} {'person' if count == 1 else 'people'}"
            self.fields["mail"].initial = self.instance.pk is None


class ChangeForm(SavesChanges, AnnouncementForm):
    pass


def announcements(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found = own_benchmark(request, benchmark)
    form = AnnouncementForm(found, request.POST or None)
    if form.is_valid() and "preview" not in request.POST:
        with refusals.in_form(form):
            posting.post(request.user, found, form.instance.title, form.instance.text, _mail_from(request, form))
            messages.success(request, "The announcement is posted.")
            return redirect("console:announcements", benchmark)
    page = Paginator(found.announcements.all(), 20).get_page(request.GET.get("page"))
    rows = [(each, progress_of(each)) for each in page]
    return _page(request, found, form, page=page, rows=rows, sending=any(mail and mail.waiting for _, mail in rows))


@require_safe
def new_questions(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    """The form, with words to start from."""
    found = own_edition(request, benchmark, track).track
    link = request.build_absolute_uri(reverse("submit", args=found.address))
    words = {
        "title": f"{found.full_title} has new test questions"[:200],
        "text": f"Predictions for the earlier questions are no longer accepted. Please start again from <{link}>.",
    }
    return _page(request, found.benchmark, AnnouncementForm(found.benchmark, initial=words))


def edit(request: SignedInRequest, benchmark: str, announcement: int) -> HttpResponse:
    found = _own(request, benchmark, announcement)
    form = ChangeForm(found.benchmark, request.POST or None, instance=_own(request, benchmark, announcement))
    if form.is_valid() and "preview" not in request.POST:
        with refusals.in_form(form):
            words = {name: value for name, value in form.edits.items() if name != "mail"}
            posting.change(request.user, found, words, _mail_from(request, form))
            messages.success(request, "The announcement is saved.")
            return redirect("console:announcements", benchmark)
    return _page(request, found.benchmark, form, edited=found)


@require_POST
def remove(request: SignedInRequest, benchmark: str, announcement: int) -> HttpResponse:
    back = reverse("console:announcements", args=[benchmark])
    if found := own_benchmark(request, benchmark).announcements.filter(pk=announcement).first():
        warning = {"removal": "It leaves the pages and the feed. Messages that were sent cannot be called back."}
        if page := confirmation(request, f"Remove “{found}”?", warning, "Remove it", back):
            return page
        posting.remove(request.user, found)
    messages.success(request, "The announcement is removed.")
    return redirect(back)


@require_POST
def mail_again(request: SignedInRequest, benchmark: str, announcement: int) -> HttpResponse:
    posting.mail_again(request.user, _own(request, benchmark, announcement))
    messages.success(request, "Those messages are waiting to be sent again.")
    return redirect("console:announcements", benchmark)


def _own(request: SignedInRequest, benchmark: str, announcement: int) -> Announcement:
    return get_object_or_404(own_benchmark(request, benchmark).announcements, pk=announcement)


def _mail_from(request: SignedInRequest, form: AnnouncementForm) -> str:
    return request.build_absolute_uri("/") if form.cleaned_data.get("mail") else ""


def _page(request: SignedInRequest, benchmark: Benchmark, form: AnnouncementForm, **more: Any) -> HttpResponse:
    preview = form.instance if form.is_valid() else None
    context = {"benchmark": benchmark, "form": form, "no_mail": form.no_mail, "preview": preview, **more}
    return render(request, "console/announcements.html", context, status=422 if form.errors else 200)
