"""Only those of allauth's pages that the site uses, each behind our rate limits."""

from allauth.account import views as allauth
from django.urls import path, re_path

from leaderboard.accounts import membership
from leaderboard.accounts.views import account, providers, teams, tokens
from leaderboard.accounts.views.limiting import limited

_BY_NAME = {
    "found": (membership.found_team, "You now submit for this team."),
    "invite": (membership.invite, "Invited. They will see it when they next open the site."),
    "uninvite": (membership.revoke_invitation, "The invitation is taken back."),
    "hand-over": (membership.hand_over, "The team has a new captain."),
}
_ANSWERS = {
    "accept": (membership.accept, "You now submit for this team."),
    "decline": (membership.decline, "Declined."),
}

urlpatterns = [
    path("", account.account, name="account"),
    path("delete/", account.delete, name="account-delete"),
    path("verify/", account.send_link, name="send-verification"),
    path("verify/<str:key>/", account.verify, name="account_confirm_email"),
    path("login/", limited("log-ins")(allauth.login), name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("signup/", limited("sign-ups")(allauth.signup), name="account_signup"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("password/change/", limited("account changes")(allauth.password_change), name="account_change_password"),
    path("password/set/", limited("account changes")(allauth.password_set), name="account_set_password"),
    path("password/reset/", account.reset_password, name="account_reset_password"),
    path("password/reset/done/", allauth.password_reset_done, name="account_reset_password_done"),
    path("password/reset/key/done/", allauth.password_reset_from_key_done, name="account_reset_password_from_key_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        limited("password resets")(allauth.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
    path("provider/login/", providers.log_in, name="provider-login"),
    path("provider/signup/", providers.signup, name="socialaccount_signup"),
    path("provider/connect/", providers.connect, name="provider-connect"),
    path("provider/disconnect/", providers.disconnect, name="provider-disconnect"),
    *(
        path(f"{key}/login/callback/", providers.come_back, {"provider_id": key}, name=f"{name}_callback")
        for key, name in {"github": "github", "orcid": "orcid", "oidc": "openid_connect"}.items()
    ),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:token>/revoke/", tokens.revoke, name="token-revoke"),
    path("team/", teams.team, name="team"),
    path("team/remove/", teams.remove, name="team-remove"),
    path("team/leave/", teams.leave, name="team-leave"),
    *(
        path(f"team/{name}/", teams.by_name, {"change": change, "done": done}, name=f"team-{name}")
        for name, (change, done) in _BY_NAME.items()
    ),
    *(
        path(f"invitations/<int:team>/{name}/", teams.answer, {"change": change, "done": done}, name=f"team-{name}")
        for name, (change, done) in _ANSWERS.items()
    ),
]
