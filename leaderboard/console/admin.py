"""Django's admin, for the site's operator. It changes things only through the console's own functions."""

from typing import Any

from allauth.account.admin import EmailAddress
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from grading.problems import BadInput
from leaderboard.accounts.models import Team, User
from leaderboard.benchmarks import admissions, audit, organising
from leaderboard.benchmarks.models import Admission, AuditEvent, Benchmark, DatasetVersion, Edition, ReferenceRow, Track
from leaderboard.console.entries import StandingForm
from leaderboard.console.forms import RULE_FIELDS, BenchmarkForm, TrackForm
from leaderboard.submissions.models import Evaluation, Submission, System
from leaderboard.web.editing import SavesChanges


def _login(request: HttpRequest, extra_context: Any = None) -> HttpResponse:
    """The admin's own form would take any number of guesses, so it never sees a password."""
    if not request.user.is_authenticated:
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))
    if not admin.site.has_permission(request):
        raise PermissionDenied("Only the site's operator may use the admin.")
    return redirect("admin:index")


admin.site.login = _login  # type: ignore[method-assign]
admin.site.site_header = admin.site.site_title = "Proctor admin"
# Their stock pages would change accounts without the log.
admin.site.unregister([Group, EmailAddress, SocialAccount, SocialApp, SocialToken])


def _actor(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


class ReadOnly(admin.ModelAdmin[Any]):
    """Rows come and go by the site's own rules alone."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class Ruled(ReadOnly):
    """`save_model` hands the form to the function that enforces the rules and writes the log."""

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return _actor(request).is_superuser

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        pass

    def save_form(self, request: HttpRequest, form: ModelForm[Any], change: bool) -> Model:
        return form.instance

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except BadInput as refusal:
            messages.error(request, str(refusal))
            return redirect(request.path)


class AccountForm(SavesChanges, UserChangeForm[User]):
    pass


class AdmissionForm(SavesChanges, ModelForm[Admission]):
    pass


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User]):
    form = AccountForm
    list_display = ["username", "email", "is_organiser", "is_superuser", "is_active", "date_joined"]
    list_filter = ["is_organiser", "is_superuser", "is_active"]
    readonly_fields = ["email", "joined_team", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "password", "is_active", "is_organiser", "is_superuser", *readonly_fields]})
    ]

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # The log goes by usernames, and the last operator must not be able to lock everyone out.
        fixed = (
            [] if obj is None else ["username", "is_active", "is_superuser"] if obj == request.user else ["username"]
        )
        return [*self.readonly_fields, *fixed]

    def save_model(self, request: HttpRequest, obj: User, form: ModelForm[User], change: bool) -> None:
        obj.is_staff = obj.is_superuser
        if not change:
            super().save_model(request, obj, form, change)
            audit.record(_actor(request), None, f"Created the account {obj.username}.")
        elif changes := {name: (form.initial[name], form.cleaned_data[name]) for name in form.changed_data}:
            obj.save(update_fields=[*changes, *(["is_staff"] if "is_superuser" in changes else [])])
            audit.record(_actor(request), None, f"Changed the account {obj.username}.", changes)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        if request.resolver_match and request.resolver_match.url_name == "auth_user_password_change":
            audit.record(_actor(request), None, f"Set the password of {obj.username}.")
        return super().log_change(request, obj, message)


@admin.register(Benchmark)
class BenchmarkAdmin(Ruled):
    form = BenchmarkForm
    fields = ["slug", *BenchmarkForm.Meta.fields, "organisers"]
    readonly_fields = ["slug"]
    autocomplete_fields = ["organisers"]
    list_display = ["title", "slug", "created_at"]
    search_fields = ["title", "slug"]

    def save_model(self, request: HttpRequest, obj: Benchmark, form: BenchmarkForm, change: bool) -> None:
        texts, actor = form.edits, _actor(request)
        drawn = request.POST.getlist("initial-organisers")
        before = set(obj.organisers.filter(pk__in=filter(str.isdecimal, drawn)) if drawn else obj.organisers.all())
        wanted = set(texts.pop("organisers", before))
        organising.change_benchmark(actor, obj, texts)
        for user in wanted:
            if str(user.pk) not in drawn:
                organising.add_organiser(actor, obj, user)
        for user in before - wanted:
            organising.remove_organiser(actor, obj, user)


@admin.register(Track)
class TrackAdmin(Ruled):
    form = TrackForm
    readonly_fields = ["benchmark", "slug", "edition", "revealed_at"]
    fields = ["confirmed", *readonly_fields, *RULE_FIELDS]
    list_display = ["__str__", "status", "closes_at"]
    list_filter = ["benchmark"]

    def get_fields(self, request: HttpRequest, obj: Track | None = None) -> list[Any]:
        offered = TrackForm(instance=obj).fields
        return [name for name in self.fields if name in offered or name in self.readonly_fields]

    def save_model(self, request: HttpRequest, obj: Track, form: TrackForm, change: bool) -> None:
        organising.change_track(_actor(request), obj, form.rules, form.cleaned_data["confirmed"])


@admin.register(Admission)
class AdmissionAdmin(Ruled):
    form = AdmissionForm
    readonly_fields = ["track", "benchmark", "team", "message", "created_at"]
    list_display = ["team", "track", "benchmark", "state"]
    list_filter = ["state"]

    def save_model(self, request: HttpRequest, obj: Admission, form: ModelForm[Admission], change: bool) -> None:
        if form.has_changed():
            admissions.decide(_actor(request), obj, form.cleaned_data["state"])


@admin.register(Submission)
class SubmissionAdmin(Ruled):
    form = StandingForm
    readonly_fields = ["track", "team", "system", "kind", "filename", "visibility", "withdrawn", "picked", "created_at"]
    fields = [*readonly_fields, "standing", "standing_reason", "seen"]
    list_display = ["system", "team", "track", "standing", "created_at"]
    list_filter = ["standing", "track"]
    search_fields = ["system__name", "team__name"]

    def save_model(self, request: HttpRequest, obj: Submission, form: StandingForm, change: bool) -> None:
        form.apply(_actor(request))


admin.site.register(
    AuditEvent,
    ReadOnly,
    list_display=["created_at", "actor_name", "benchmark", "action"],
    list_filter=["benchmark"],
    search_fields=["action", "actor_name"],
)
admin.site.register(
    Evaluation,
    ReadOnly,
    list_display=["__str__", "stage", "state", "fault", "attempts", "queued_at"],
    list_filter=["state", "stage", "fault"],
)
admin.site.register([DatasetVersion, Edition, ReferenceRow], ReadOnly, list_display=["__str__", "track"])
admin.site.register([Team, System], ReadOnly, search_fields=["name"])
