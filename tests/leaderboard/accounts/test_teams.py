import pytest

from grading.problems import BadInput
from leaderboard.accounts import membership
from leaderboard.accounts.deletion import delete_account
from leaderboard.accounts.models import Invitation, Team, User
from leaderboard.accounts.teams import members, team_of
from leaderboard.submissions.quotas import quota_of
from tests.leaderboard import making
from tests.leaderboard.making import api_of, api_path, browser_of, exam_answers, user
from tests.pages import Page

pytestmark = pytest.mark.django_db


def press(who, button, name=""):
    return browser_of(who).post(f"/accounts/{button}/", {"name": name}, follow=True)


def told(response):
    return Page(response).one("[role=status]")


def team_with(captain, *others, name="Owls"):
    team = membership.found_team(user(captain), name)
    for other in others:
        membership.invite(user(captain), user(other).username)
        membership.accept(user(other), team.pk)
    return team


def names(team):
    return sorted(member.username for member in members(team))


def test_someone_joins_only_by_accepting_an_invitation():
    user("bo")
    press("ada", "team/found", "  The   Owls ")
    team = Team.objects.get(name="The Owls")
    assert "no longer open" in told(press("bo", f"invitations/{team.pk}/accept"))

    press("ada", "team/invite", "BO")
    assert names(team) == ["ada"]
    assert "Team invitation" in Page(browser_of("bo").get("/")).links("header")
    press("bo", f"invitations/{team.pk}/accept")
    assert names(team) == ["ada", "bo"]
    assert team_of(user("bo")) == team


@pytest.mark.parametrize("ending", [("bo", "invitations/{}/decline"), ("ada", "team/uninvite"), ("ada", "team/leave")])
def test_an_invitation_that_has_ended_cannot_be_accepted(track, ending):
    team = team_with("ada")
    making.enter("ada", track, exam_answers(1))
    membership.invite(user("ada"), user("bo").username)
    press(ending[0], ending[1].format(team.pk), "bo")
    assert "no longer open" in told(press("bo", f"invitations/{team.pk}/accept"))


def test_a_user_is_in_one_team_at_a_time():
    team_with("ada")
    larks = team_with("bo", name="Larks")
    membership.invite(user("bo"), "ada")
    assert "Leave yours first" in told(press("ada", f"invitations/{larks.pk}/accept"))
    assert "Leave yours first" in told(press("ada", "team/found", "Wrens"))
    assert Invitation.objects.count() == 1
    assert not Team.objects.filter(name="Wrens").exists()


@pytest.mark.parametrize("button", ["invite", "uninvite", "remove", "hand-over"])
def test_only_the_captain_changes_who_is_in_the_team(button):
    team = team_with("ada", "bo")
    assert press("bo", f"team/{button}", "ada").status_code == 403
    assert names(team) == ["ada", "bo"]


def test_a_captain_cannot_remove_a_member_of_another_team():
    team_with("ada")
    larks = team_with("bo", name="Larks")
    assert "not in the team" in told(press("ada", "team/remove", "bo"))
    assert names(larks) == ["bo"]


def test_a_removed_member_no_longer_sees_the_teams_private_entries(track):
    team_with("ada", "bo")
    entry = making.graded("bo", track, exam_answers(3), visibility="private")
    assert api_of("bo").get(f"/api/v1/submissions/{entry.pk}").status_code == 200
    press("ada", "team/remove", "bo")
    assert api_of("bo").get(f"/api/v1/submissions/{entry.pk}").status_code == 404


def test_a_team_keeps_a_captain_and_goes_when_it_is_empty():
    team = team_with("ada", "bo", "cy")
    press("ada", "team/hand-over", "cy")
    assert Team.objects.get(pk=team.pk).captain == user("cy")
    press("cy", "team/leave")
    assert Team.objects.get(pk=team.pk).captain == user("ada")
    press("ada", "team/leave"), press("bo", "team/leave")
    assert not Team.objects.filter(pk=team.pk).exists()


@pytest.mark.parametrize(
    "name",
    [
        "the  OWLS",
        "the_owls",
        "Thе Оwls",
        "The 0w1s",
        "ＡＤＡ",
        "Ada\ufe0f",
        "A\u200bda",
        "\u202eadA",
        "anonymous",
        "Deleted account 3",
        "...",
        "a\0",
        "x" * 61,
    ],
)
def test_a_team_cannot_pass_for_a_user_or_another_team(name):
    team_with("ada", name="The Owls")
    with pytest.raises(BadInput):
        membership.found_team(user("bo"), name)


@pytest.mark.parametrize("name", ["Ada's lab", "哈工大讯飞联合实验室", "Екип Сова", "<b>Owls</b> 2"])
def test_other_names_are_taken_and_stay_text(name):
    team_with("ada", name="The Owls")
    page = press("bo", "team/found", name).text
    assert team_of(user("bo")).name == name
    assert "<b>" not in page


def test_a_deleted_users_entries_stay_on_the_board_without_their_name(track, client):
    making.graded("ada", track, exam_answers(7), "Ada's model")
    script, browser, ada = api_of("ada"), browser_of("ada"), user("ada")
    assert client.get(api_path(track, "board")).json()["entries"][0]["team"] == "ada"
    ada.set_password("her password"), ada.save(), browser.force_login(ada)
    assert Page(browser.post("/accounts/delete/", {"password": "a guess"})).alerts == ["That is not your password."]

    browser.post("/accounts/delete/", {"password": "her password"})
    assert not User.objects.filter(username="ada").exists()
    assert not Team.objects.filter(name="ada").exists()
    assert script.get("/api/v1/submissions").status_code == 401
    [entry] = client.get(api_path(track, "board")).json()["entries"]
    assert (entry["name"], entry["team"], entry["scores"]["accuracy"]["value"]) == ("Anonymous", "", 70)


def test_deleting_an_account_gives_its_team_no_quota_back(track):
    making.enter("ada", track, exam_answers(1))
    team = team_with("ada", "bo")
    making.enter("ada", track, exam_answers(2))
    assert quota_of(team, track).left_today == 3
    delete_account(user("ada"))
    assert quota_of(team, track).left_today == 3
    assert Team.objects.get(pk=team.pk).captain == user("bo")


def test_a_benchmarks_only_organiser_must_first_find_another(track):
    with pytest.raises(BadInput, match="only organiser of Quiz"):
        delete_account(user("organiser"))
    track.benchmark.organisers.add(user("bo"))
    delete_account(user("organiser"))
    assert list(track.benchmark.organisers.all()) == [user("bo")]


def test_removing_a_member_is_asked_about_first():
    team = membership.found_team(user("ada"), "Owls")
    user("bo", joined_team=team)
    captain = browser_of("ada")
    asking = Page(captain.get("/accounts/team/")).links()["Remove"]
    assert Page(captain.get(asking)).heading == "Remove bo from the team?"
    assert user("bo").joined_team == team
    assert browser_of("bo").get("/accounts/team/remove/?name=ada").status_code == 302
    captain.post("/accounts/team/remove/", {"name": "bo"})
    assert user("bo").joined_team is None
