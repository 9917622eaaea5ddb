"""Which entries count in a phase, what its close freezes, and what crosses into the next."""

import pytest

from grading.problems import BadInput
from leaderboard.accounts.deletion import delete_account
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks import markers
from leaderboard.benchmarks.organising import change_track
from leaderboard.benchmarks.safeguards import Unconfirmed
from leaderboard.submissions import carrying, managing, moderating, picks
from leaderboard.submissions.quotas import quota_of
from leaderboard.submissions.rules import NotAccepted
from tests.bundles import code_bundle, need_sandbox
from tests.leaderboard import making
from tests.leaderboard.phasing import pass_days, phased
from tests.pages import Page

T = "/api/v1/benchmarks/quiz/tracks/main"


def enter(track, who, right, name=None, **entry):
    return making.graded(who, track, making.exam_answers(right), name or f"{who} {right}", **entry)


def listed(client, track, key="name"):
    return [each[key] for each in client.get(making.api_path(track, "board")).json()["entries"]]


@pytest.mark.parametrize("private_percent", [0, 50])
@pytest.mark.parametrize(("listing", "counted"), [("last", {"ada 0", "bo 0"}), ("picked", {"ada 5", "bo 0"})])
def test_the_last_entry_or_the_picks_count_with_or_without_a_private_share(
    db, client, listing, counted, private_percent
):
    track = making.track(private_percent=private_percent, rules={"listing": "picked"})
    entries = {(who, right): enter(track, who, right) for who, right in [("ada", 5), ("ada", 10), ("bo", 10)]}
    enter(track, "ada", 0), enter(track, "bo", 0)
    picks.set_pick(making.user("ada"), entries["ada", 5], True)
    change_track(None, track, {"listing": listing, "state": "closed"})
    assert set(listed(client, track)) == counted
    if private_percent:
        picks.reveal(making.user("organiser"), track)
        assert set(listed(client, track)) == counted
        with pytest.raises(BadInput, match="which entries count stays"):
            change_track(None, track, {"listing": "best"})


def test_no_team_moves_a_frozen_ranking_and_moderation_does(track, client):
    change_track(None, track, {"listing": "best"})
    practice, _ = phased(track, post={})
    best, second = enter(practice, "ada", 9), enter(practice, "ada", 8)
    private = enter(practice, "bo", 10, visibility="private")
    enter(practice, "bo", 3), enter(practice, "bo", 7, visibility="anonymous")
    pass_days(1, practice)
    frozen, ada = listed(client, practice, "submission"), making.user("ada")
    assert len(frozen) == 2
    trial = enter(practice, "organiser", 10)
    assert (trial.visibility, trial.evaluations.get().state) == ("private", "scored")
    for move in (
        lambda: managing.withdraw(ada, best),
        lambda: managing.change_entry(ada, best, visibility="private"),
        lambda: managing.change_entry(making.user("bo"), private, visibility="named"),
        lambda: managing.change_entry(making.user("organiser"), trial, visibility="named"),
    ):
        with pytest.raises(BadInput, match="frozen"):
            move()
    with pytest.raises(Unconfirmed, match="frozen"):
        change_track(None, practice, {"listing": "last"})
    managing.change_entry(ada, second, visibility="anonymous")
    delete_account(making.user("bo"))
    assert listed(client, practice, "submission") == frozen
    moderating.set_standing(making.user("organiser"), best, "hidden", reason="Copied")
    assert listed(client, practice, "submission") == [str(second.pk), *frozen[1:]]
    page = client.get(practice.get_absolute_url()).context
    assert (page["permalink"], page["by_permalink"]) == ("/benchmarks/quiz/main@practice/editions/1/", True)


@pytest.mark.parametrize(("listing", "counted"), [("last", "ada 4"), ("picked", "ada 4"), ("best", "Anonymous")])
def test_an_anonymous_entry_gives_no_second_place_in_a_frozen_ranking(track, client, listing, counted):
    change_track(None, track, {"listing": listing})
    practice, _ = phased(track, post={})
    enter(practice, "ada", 9, visibility="anonymous")
    named, _ = enter(practice, "ada", 4), enter(practice, "bo", 2)
    assert listed(client, practice) == ["Anonymous", "ada 4", "bo 2"]
    pass_days(1, practice)
    assert listed(client, practice) == [counted, "bo 2"]
    assert client.get(f"{T}/board/entries/{named.pk}").status_code == (404 if counted == "Anonymous" else 200)
    assert Page(client.get("/")).links(".glances")["The ranking of Practice"] == practice.get_absolute_url()


def test_a_late_entry_is_marked_and_told_where_it_would_have_stood(track, client):
    practice, post = phased(track, post={})
    enter(practice, "ada", 9), enter(practice, "bo", 5)
    pass_days(1)
    late = enter(post, "cy", 7)
    assert (listed(client, practice, "late"), listed(client, post, "late")) == ([False, False], [True])
    assert client.get(f"{T}/board/entries/{late.pk}").json()["would_have_ranked"] == 2
    assert client.get(f"/api/v1/submissions/{late.pk}").json()["late"] is True
    assert client.get("/benchmarks/quiz/main/board.csv").text.splitlines()[1].endswith(",post,True")
    assert [Page(client.get(each.get_absolute_url())).all(".board .badge") for each in (practice, post)] == [
        [],
        ["late"],
    ]
    assert "Late entries" in client.get("/benchmarks/quiz/main/board.tex").text
    assert "late" in client.get(f"/benchmarks/quiz/main/entries/{late.pk}/badge.svg").text


def test_links_from_before_a_track_had_phases_keep_their_meaning(track, client):
    entry = enter(track, "ada", 9)
    phased(track, post={})
    pass_days(1)
    for page in ("editions/1/", f"entries/{entry.pk}/"):
        assert client.get(f"/benchmarks/quiz/main/{page}").context["track"] == track
    assert [client.get(f"{T}/board{query}").json()["phase"] for query in ("?edition=1", "")] == ["practice", "post"]
    assert client.get(f"/benchmarks/quiz/main/entries/{entry.pk}/badge.svg").status_code == 200


def test_a_form_left_open_and_a_retried_upload_never_land_in_the_next_phase(track):
    browser, api, page = making.browser_of("ada"), making.api_of("ada"), "/benchmarks/quiz/main/submit/"
    opened_for = browser.get(page).context["opened_for"]
    _, post = phased(track, post={})
    api.defaults["HTTP_IDEMPOTENCY_KEY"] = "once"
    first = making.post_file(api, f"{T}/submissions", making.exam_answers(5)).json()
    pass_days(1)
    assert making.post_file(api, f"{T}/submissions", making.exam_answers(5)).json()["id"] == first["id"]
    assert making.post_file(browser, page, making.exam_answers(5), opened_for=opened_for).status_code == 422
    refused = making.post_file(making.api_of("bo"), f"{T}/submissions?phase=practice", making.exam_answers(5))
    assert (refused.status_code, post.submissions.count()) == (403, 0)
    assert refused.json()["problems"][0]["message"].endswith("Post is open now.")


def test_a_marker_of_one_phase_cannot_enter_the_next_on_the_same_labels(track):
    practice, post = phased(track, post={})
    markers.invite(making.user("organiser"), practice, making.user("mo"))
    markers.accept(making.user("mo"), practice)
    pass_days(1)
    with pytest.raises(NotAccepted, match="been a marker"):
        enter(post, "mo", 10)


def test_each_teams_chosen_bundle_is_run_once_in_the_next_phase_for_no_quota(db, client, tmp_path):
    need_sandbox()
    script = "import json, sys\njson.dump({json.loads(r)['id']: %r for r in open(sys.argv[1])}, open(sys.argv[2], 'w'))"
    track = making.track(rules={"accepts_bundles": True, "run_memory_mib": 128})
    practice, final = phased(track, final={"carries_bundles": True})
    making.new_edition(final, making.json_lines(making.exam_rows(key="B", prefix="f")))
    says_a, says_b = (code_bundle(tmp_path / f"{key}.zip", script % key).read_bytes() for key in "AB")
    best, chosen = making.enter("ada", practice, says_a, "Says A"), making.graded("ada", practice, says_b, "Says B")
    assert making.browser_of("ada").get(chosen.get_absolute_url()).context["carrying"].chosen == best
    making.browser_of("ada").post(f"{chosen.get_absolute_url()}carry/")
    making.enter("bo", practice, says_a, "Still queued")
    assert carrying.carry_due() == 0
    pass_days(1.5)
    assert (carrying.carry_due(), carrying.carry_due()) == (1, 0)
    making.work()
    assert carrying.carry_due() == 1
    making.work()
    assert listed(client, final) == ["Says B", "Still queued"]
    assert [each["accuracy"]["value"] for each in listed(client, final, "scores")] == [100, 0]
    assert quota_of(team_of(making.user("ada")), final).left_today == 5
    with pytest.raises(BadInput, match="choice was made"):
        carrying.choose(making.user("ada"), best)
