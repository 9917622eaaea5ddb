from typing import Any

from allauth.account import forms as allauth
from allauth.socialaccount import forms as social
from django import forms
from django.conf import settings

from leaderboard.accounts.addresses import change_address
from leaderboard.accounts.models import Token, User
from leaderboard.web.editing import SavesChanges

_PASSWORD_HELP = "At least 8 characters, and not a common password."


class _Worded(forms.Form):
    """Gives allauth's fields our labels and help."""

    words: dict[str, tuple[str, str]]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, (label, help_text) in self.words.items():
            self.fields[name].label, self.fields[name].help_text = label, help_text
            self.fields[name].widget.attrs.pop("placeholder", None)


class LoginForm(_Worded, allauth.LoginForm):
    words = {"login": ("User name or e-mail address", ""), "password": ("Password", "")}


class _Newcomer(_Worded):
    words = {
        "username": ("User name", "It appears on the boards. Letters, digits and . _ - + @"),
        "email": ("E-mail address (optional)", "For resetting your password, and for news. A track may require it."),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.SENDS_MAIL:
            self.fields["email"].help_text = "You can log in with it. This site sends no e-mail."


class SignupForm(_Newcomer, allauth.SignupForm):
    words = _Newcomer.words | {"password1": ("Password", _PASSWORD_HELP), "password2": ("Password again", "")}


class ProviderSignupForm(_Newcomer, social.SignupForm):
    field_order = ["username", "email"]


_NEW_PASSWORD = {"password1": ("New password", _PASSWORD_HELP), "password2": ("New password again", "")}


class ChangePasswordForm(_Worded, allauth.ChangePasswordForm):
    words = {"oldpassword": ("Current password", ""), **_NEW_PASSWORD}


class SetPasswordForm(_Worded, allauth.SetPasswordForm):
    words = _NEW_PASSWORD


class ResetPasswordForm(_Worded, allauth.ResetPasswordForm):
    words = {"email": ("E-mail address", "")}


class ResetPasswordKeyForm(_Worded, allauth.ResetPasswordKeyForm):
    words = _NEW_PASSWORD


class PasswordForm(forms.Form):
    """For what someone at an unattended browser should not be able to do."""

    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        # Someone who signed up through a provider has no password. Making them set one would protect nothing.
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class MailForm(SavesChanges, PasswordForm):
    email = forms.EmailField(label="E-mail address", required=False, max_length=254)
    wants_mail = forms.BooleanField(label="E-mail me when a long job ends", required=False)
    field_order = ["email", "wants_mail", "password"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.SENDS_MAIL:
            self.fields["wants_mail"].widget = forms.HiddenInput()

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if email and User.objects.filter(email__iexact=email).exclude(pk=self.user.pk).exists():
            raise forms.ValidationError("Another account has this e-mail address.")
        return email

    def save(self) -> None:
        change_address(self.user, self.merged["email"])
        self.user.wants_mail = self.merged["wants_mail"]
        self.user.save(update_fields=["wants_mail"])


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]
        labels = {"name": "Name of a new token"}
        help_texts = {"name": "Where you will use it, such as “laptop”."}
