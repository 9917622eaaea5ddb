import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest
from django import db as database
from django.apps import apps

from grading.endpoints.meters import DAY
from grading.endpoints.transcripts import TRIES
from grading.problems import Unavailable
from leaderboard.cli.judge_option import _for_workers
from leaderboard.endpoints import consent, turns
from leaderboard.endpoints.meters import SiteMeter, usage_of
from leaderboard.endpoints.models import Consent, Exchange
from leaderboard.operations import doctor
from leaderboard.operations.backups import rows
from leaderboard.queue.performing import work_once
from leaderboard.revising.models import Draft
from tests.endpoints import KEY, NAME, TOKENS, by_containment, completion, failure
from tests.leaderboard import making
from tests.leaderboard.console import drafting
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.endpoints.steps import board, console_page, later, press_first, value_in
from tests.leaderboard.evaluating.test_judging import ROWS, TERSE, WORDY, answers
from tests.pages import Page

ODD = answers("paris", "rome", "oddly", "berlin")


def judged_track(address="quiz/main", **more):
    """As an import or a restore leaves it: the judge is named, and nobody has confirmed anything."""
    return making.track(address, ROWS, scorer="open-qa", settings={"judge": NAME}, **more)


def allow(track):
    sending = consent.to_judge(track.edition)
    consent.confirm(making.user("organiser"), sending, [sending.key])
    return track


def verdicts(track):
    """Each answer with its verdict and reason, as the console lists them."""
    return [row[1:] for row in console_page(track).rows("[aria-label=Verdicts]")]


@pytest.fixture
def track(db, endpoint):
    return allow(judged_track())


def test_an_organiser_names_an_offered_model_and_confirms_and_the_board_ranks_by_it(db, endpoint, client):
    track = making.track(test=ROWS, scorer="open-qa", settings={"judge": "none"})
    making.graded("a", track, WORDY, "wordy")
    making.graded("b", track, TERSE, "terse")
    for typed in (endpoint.url, f"endpoint:{endpoint.url}", "endpoint:lab/dearer"):
        assert NAME in press("organiser", console_path("scoring", track), **{"open-qa-judge": typed}).alerts[0]
    assert not Draft.objects.exists()

    draft = drafting.rescore(track, {"open-qa-judge": NAME})
    saving, seen = console_path("save-draft", track, draft.pk), draft.finished_at.isoformat()
    asking = press("organiser", saving, seen=seen)
    making.work()
    warning = asking.one(".banner.warning")
    assert "references" in warning and "127.0.0.1" in warning and value_in(asking, "seen") == seen
    assert (track.editions.count(), endpoint.requests) == (1, [])

    press("organiser", saving, confirmed=value_in(asking, "confirmed"))
    making.work()
    drafting.act(track, "switch", 2)
    assert board(client, track) == ("llm_judge", [(1, "wordy", 75), (2, "terse", 50)])
    page = Page(client.get(track.get_absolute_url()))
    assert "LLM judge" in page.one("table.board thead") and "BEM" not in str(page.root)
    assert f"judge:{NAME}|prompt:" in track.edition.signature
    assert track.benchmark.events.filter(action__startswith="Allowed", actor_name="organiser").count() == 1
    assert "may run outside this site" in page.facts()["Answers"]
    assert ["It is Oslo.", "right", "The references are oslo."] in verdicts(track)


def test_nothing_leaves_unconfirmed_nor_for_another_address_or_test_set(db, endpoint, client, monkeypatch):
    track = judged_track()
    making.graded("a", track, TERSE, "terse")
    assert (board(client, track), endpoint.requests) == (("exact_match", [(1, "terse", 50)]), [])
    assert "until you allow it" in read(console_path("entries", track)).one(".banner")
    page = console_page(track)
    for _ in range(2):
        assert "That is allowed" in press_first(track, "allow-sending", page)
    assert (board(client, track)[0], Consent.objects.count()) == ("llm_judge", 1)

    endpoint.requests.clear()
    with monkeypatch.context() as moved:
        moved.setenv("PROCTOR_ENDPOINT_LAB_URL", f"{endpoint.url}/other")
        wordy = making.graded("b", track, WORDY, "wordy")
        assert "has changed since" in press_first(track, "allow-sending", console_page(track), key="0" * 32)
    assert "until an organiser allows it" in wordy.evaluations.get().waiting_for
    press_first(track, "stop-sending")
    later()
    allow(track)
    wordy.delete()
    making.new_edition(track, ROWS.replace(b"oslo", b"christiania"), scorer="open-qa", settings={"judge": NAME})
    later()
    assert endpoint.requests == []


def test_a_later_entry_pays_only_for_new_answers_and_takes_turns(track, endpoint, monkeypatch):
    making.graded("a", track, TERSE)
    monkeypatch.setenv("PROCTOR_ENDPOINT_LAB_CONCURRENCY", "1")
    clock = [0]
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    def slowly(text):
        clock[0] += turns.TURN_SECONDS + 1
        return by_containment(text)

    endpoint.reply = slowly
    long = making.enter("b", track, WORDY)
    short = making.enter("c", track, answers("paris", "rome", "berlin", "cairo"))
    for queue in ("score", "score", "judge", "judge", "judge"):
        work_once(queue)
    assert (long.evaluations.get().state, short.evaluations.get().state) == ("queued", "scored")
    making.work()
    assert (long.evaluations.get().scores["llm_judge"]["value"], endpoint.asked()) == (75, 4 + 3 + 1)


def test_an_entry_waits_unranked_through_an_outage_and_nobody_sees_what_the_server_said(
    track, endpoint, client, monkeypatch, caplog
):
    making.graded("a", track, TERSE, "terse")
    endpoint.faults[""] = failure(429, message=f"Slow down, {KEY}, about cairo", Retry_After="600")
    wordy = making.graded("b", track, WORDY, "wordy")
    sent = len(endpoint.requests)
    endpoint.faults.clear()
    later()
    assert len(endpoint.requests) == sent
    assert board(client, track) == ("llm_judge", [(1, "terse", 50), (None, "wordy", None)])
    told = making.api_of("b").get(f"/api/v1/submissions/{wordy.pk}")
    assert "asked for fewer requests" in told.json()["problems"][0]["message"]
    assert "Slow down" not in told.text + caplog.text + str(console_page(track).root)

    then = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: then)
    later()
    assert board(client, track)[1][0] == (1, "wordy", 75)


def test_an_answer_without_a_verdict_waits_for_an_organiser_and_holds_up_nobody_else(track, endpoint, client):
    endpoint.faults["oddly"] = failure(400, "content_filter", f"<b>oslo</b> {KEY}")
    odd = making.graded("a", track, ODD, "odd")
    making.graded("b", track, TERSE, "terse")
    sister = allow(judged_track("other/main"))
    elsewhere = making.graded("a", sister, ODD)
    later()
    assert board(client, track)[1] == [(1, "terse", 50), (None, "odd", None)]
    assert endpoint.asked("oddly") == 2 * TRIES
    assert "left 1 prompt without a reply" in read(console_path("track", track)).one(".banner")
    page = console_page(track)
    assert page.facts()["Why"] == "A content filter refused the request (HTTP 400). <b>oslo</b> [key]"
    told = making.api_of("a").get(f"/api/v1/submissions/{odd.pk}")
    assert "no verdict on some answers" in told.json()["problems"][0]["message"]
    shown = told.text + making.browser_of("a").get(odd.get_absolute_url()).text
    assert "oslo" not in shown and "The references are" not in shown
    assert making.browser_of("a").get(console_path("endpoints", track)).status_code == 404

    press_first(track, "settle", page, outcome="again")
    assert endpoint.asked("oddly") == 3 * TRIES
    assert "settled already" in press_first(track, "settle", page, outcome="wrong")
    page = console_page(track)
    press_first(track, "settle", page, outcome="right")
    assert "settled already" in press_first(track, "settle", page, outcome="wrong")
    later()
    assert board(client, track)[1] == [(1, "odd", 75), (2, "terse", 50)]
    assert elsewhere.evaluations.get().state == "waiting"
    stored = b"".join(line for model in apps.get_models() for line in rows.dump(model))
    assert b"oddly" in stored and KEY.encode() not in stored


def test_a_prompt_that_no_entry_waits_for_asks_nothing_of_organisers(track, endpoint):
    endpoint.faults["oddly"] = completion(None, "content_filter")
    entry = making.graded("a", track, ODD)
    assert console_path("endpoints", track) in read("/console/benchmarks/quiz/").links().values()
    entry.evaluations.update(state="cancelled")
    assert console_path("endpoints", track) not in read("/console/benchmarks/quiz/").links().values()


def test_a_model_that_fails_holds_up_no_other_at_its_endpoint(track, endpoint):
    sending = consent.to_judge(track.edition)
    SiteMeter(replace(sending, model=replace(sending.model, model="other"))).rest("it has no such model", 600)
    assert making.graded("a", track, TERSE).evaluations.get().state == "scored"
    assert not read(console_path("track", track)).all(".banner")
    SiteMeter(sending).rest("it refused the key", 600)
    assert "cannot serve org/small:1b" in making.graded("b", track, WORDY).evaluations.get().waiting_for
    assert "org/small:1b failed: it refused the key" in read(console_path("track", track)).one(".banner")


def test_counting_all_as_wrong_leaves_what_was_held_after_the_page_was_opened(track, endpoint):
    endpoint.faults["oddly"] = completion(None, "content_filter")
    first = making.graded("a", track, answers("paris", "rome", "oddly", "oddly"))
    page = console_page(track)
    second = making.graded("b", track, answers("oddly", "rome", "oslo", "cairo"))
    assert "one at a time" in press_first(track, "settle", page, key="", outcome="right")
    press_first(track, "settle", page, key="", outcome="wrong")
    assert (first.evaluations.get().scores["llm_judge"]["value"], second.evaluations.get().state) == (50, "waiting")


def test_a_model_that_gives_no_verdicts_is_sent_no_answer(track, endpoint, client):
    endpoint.faults[""] = completion("Hello!")
    entry = making.graded("a", track, TERSE)
    assert "the reply is no verdict" in entry.evaluations.get().waiting_for
    assert (endpoint.asked(), board(client, track)[0]) == (0, "exact_match")


def test_changed_settings_never_judge_for_a_pinned_board_and_a_new_edition_takes_them(track, endpoint, monkeypatch):
    making.graded("a", track, TERSE)
    monkeypatch.setenv("PROCTOR_ENDPOINT_LAB_PARAMETERS", '{"max_tokens": 99}')
    wordy = making.graded("b", track, WORDY)
    assert "max_tokens:99" in wordy.evaluations.get().waiting_for and endpoint.asked() == 4
    drafting.save(drafting.rescore(track, {"open-qa-judge": NAME}))
    making.work()
    drafting.act(track, "switch", 2)
    assert wordy.evaluations.get(edition=track.edition).scores["llm_judge"]["value"] == 75


def test_the_days_tokens_hold_across_entries_and_tracks(track, endpoint, monkeypatch):
    making.graded("a", track, TERSE)
    assert usage_of(consent.to_judge(track.edition).model.endpoint).tokens == 5 * TOKENS
    monkeypatch.setenv("PROCTOR_ENDPOINT_LAB_DAILY_TOKENS", "2000")
    waiting = making.graded("b", allow(judged_track("other/main")), WORDY)
    assert "limit of 2,000 tokens a day" in waiting.evaluations.get().waiting_for and endpoint.asked() == 4
    tomorrow = time.time() + DAY
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    monkeypatch.setenv("PROCTOR_ENDPOINT_LAB_DAILY_TOKENS", "2400")
    later()
    assert waiting.evaluations.get().state == "scored"


@pytest.mark.parametrize(("tokens", "granted"), [(250, 2), (9999, 4)])
def test_workers_that_ask_at_once_share_both_bounds(transactional_db, endpoint, monkeypatch, tokens, granted):
    monkeypatch.setenv("PROCTOR_ENDPOINT_LAB_DAILY_TOKENS", str(tokens))
    sending = consent.to_judge(allow(judged_track()).edition)
    monkeypatch.setattr(time, "time", lambda: DAY)

    def reserve(_):
        try:
            return SiteMeter(sending).reserve([100])
        finally:
            database.connections.close_all()

    with ThreadPoolExecutor(8) as pool:
        assert sum(map(bool, pool.map(reserve, range(8)))) == granted
    # Those workers died. Their places come back, and their tokens do not.
    monkeypatch.setattr(time, "time", lambda: DAY + 1000)
    with pytest.raises(Unavailable, match="tokens a day"):
        SiteMeter(sending).reserve([tokens - 100])
    assert SiteMeter(sending).reserve([1])


def test_an_import_takes_an_offered_model_and_no_address(endpoint):
    assert _for_workers(NAME) == NAME
    with pytest.raises(Unavailable, match="No endpoint"):
        _for_workers(f"endpoint:{endpoint.url}")


def test_a_free_check_spends_nothing(db, endpoint, settings):
    settings.CHECK_WAIT_SECONDS = 0
    track = allow(judged_track(dev=ROWS.replace(b"capital", b"seat")))
    sent = TERSE.replace(b"capital", b"seat")
    making.post_file(making.api_of("a"), making.api_path(track, "dev-score"), sent)
    making.work()
    check = track.edition.checks.get()
    assert (set(check.scores), endpoint.requests) == ({"exact_match", "f1"}, [])
    assert "only about submissions" in json.dumps(check.problems)


def test_texts_that_a_database_cannot_hold_are_judged_all_the_same(track, endpoint):
    endpoint.faults["rome"] = completion('{"reason": "\\u0000 \\ud800", "correct": true}')
    entry = making.graded("a", track, answers("par\0is", "rome", "oslo", "x" * 20_000))
    assert entry.evaluations.get().scores["llm_judge"]["value"] == 50
    assert max(len(each.answer) for each in Exchange.objects.all()) == 8000
    assert len(verdicts(track)) == 4


def test_the_doctor_tries_each_model_and_passes_on_what_the_operator_needs(track, endpoint):
    assert [each.status for each in doctor.examine("endpoints") + doctor.examine("judge")] == ["ok"] * 3
    endpoint.faults[""] = failure(400, "unsupported_parameter", f"Use max_completion_tokens, {KEY}.")
    assert "Use max_completion_tokens, [key]." in doctor.examine("endpoints")[0].message
    assert endpoint.asked() == 0
