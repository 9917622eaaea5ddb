"""A site with secrets in every place that keeps one, and a way to change each secret and nothing else."""

import json
from dataclasses import dataclass
from datetime import timedelta
from io import BytesIO

import numpy as np
from django.db.models import F, Value
from django.db.models.functions import Concat, Replace

from leaderboard import files
from leaderboard.accounts.models import Invitation, Team, User
from leaderboard.accounts.teams import team_of
from leaderboard.accounts.tokens import create_token
from leaderboard.benchmarks import terms
from leaderboard.benchmarks.hosting import put_file
from leaderboard.benchmarks.images import put_image
from leaderboard.benchmarks.models import Admission, DatasetVersion, Track
from leaderboard.benchmarks.pages import put_page
from leaderboard.benchmarks.shares import private_items
from leaderboard.catalogue.models import Application
from leaderboard.catalogue.plans import Plan
from leaderboard.evaluating.models import ProgramLog
from leaderboard.marking import marks
from leaderboard.marking.models import Answer, Mark, Response
from leaderboard.revising.models import Draft
from leaderboard.submissions.models import Evaluation, Run, SliceTotal, Submission, System
from leaderboard.submissions.models.checks import Check
from leaderboard.submissions.results import load_item_scores, store_item_scores
from tests import programs
from tests.bundles import need_sandbox
from tests.leaderboard import making
from tests.leaderboard.console import drafting
from tests.leaderboard.console.test_scoring import AUDIT
from tests.leaderboard.marking import marking

# Each mark ends in the same letters. A search for those finds it, and its echo on the page is not the mark.
ENDING = "qzv"
LABEL, QUESTION, DRAFT = f"aaalabel{ENDING}", f"aaaquestion{ENDING}", f"aaadraft{ENDING}"
NAME, FILE = f"aaaname{ENDING}", f"aaafile{ENDING}"
FOR_ORGANISERS, FOR_THE_TEAM = [LABEL, QUESTION, DRAFT], [NAME, FILE]
PARTICIPANT, MARKER = f"{NAME}-user", "marker"
SIZE = 160


@dataclass
class Place:
    """One track, and the values that the parameters of a route take there."""

    track: Track
    entries: list[Submission]


# A route's parameter, or "route name:parameter", to its values at a place. Add yours here.
PARAMETERS = {
    "benchmark": lambda place: [place.track.benchmark.slug],
    "track": lambda place: [place.track.segment],
    "submission": lambda place: [entry.pk for entry in place.entries],
    "id": lambda place: [entry.pk for entry in place.entries],
    "number": lambda place: place.track.editions.values_list("number", flat=True),
    "run": lambda place: Run.objects.filter(submission__track=place.track).values_list("pk", flat=True),
    "what": lambda place: ["questions", "dev", "example", "labels"],
    "check": lambda place: place.track.edition.checks.values_list("pk", flat=True),
    "read_check:id": lambda place: place.track.edition.checks.values_list("pk", flat=True),
    "draft": lambda place: place.track.drafts.values_list("pk", flat=True),
    "program-file:number": lambda place: place.track.editions.exclude(program_file="").values_list("number", flat=True),
    "mend-program:draft": lambda place: place.track.drafts.exclude(program_request={}).values_list("pk", flat=True),
    **dict.fromkeys(
        ["application", "read_application:id"], lambda place: Application.objects.values_list("pk", flat=True)
    ),
    "audit": lambda place: place.track.judge_audits.values_list("pk", flat=True),
    "admission": lambda place: place.track.admissions.values_list("pk", flat=True),
    "reference": lambda place: place.track.references.values_list("pk", flat=True),
    "marker": lambda place: place.track.markers.values_list("pk", flat=True),
    "mark": lambda place: Mark.objects.filter(answer__track=place.track).values_list("pk", flat=True)[:1],
    "page": lambda place: place.track.benchmark.pages.values_list("slug", flat=True),
    "image": lambda place: place.track.benchmark.images.values_list("pk", flat=True),
    "sha256": lambda place: place.track.benchmark.images.values_list("sha256", flat=True),
    "ending": lambda place: ["svg"],
    "hosted": lambda place: place.track.benchmark.hosted_files.values_list("pk", flat=True),
    "name": lambda place: place.track.benchmark.hosted_files.values_list("name", flat=True),
    "field": lambda place: [each.key for each in place.track.asked_fields],
    "user": lambda place: place.track.benchmark.organisers.values_list("pk", flat=True),
    "team": lambda place: Invitation.objects.values_list("team", flat=True),
    "token": lambda place: [making.user(PARTICIPANT).tokens.first().pk],
    "announcement": lambda place: place.track.benchmark.announcements.values_list("pk", flat=True),
    "subscription": lambda place: place.track.benchmark.subscriptions.values_list("key", flat=True),
    "uidb36": lambda place: ["1"],
    "chart:key": lambda place: ["history"],
    "key": lambda place: ["wrong"],
    # Django's admin.
    "object_id": lambda place: [1],
    "auth_user_password_change:id": lambda place: [1],
    "content_type_id": lambda place: [1],
    "app_label": lambda place: ["benchmarks"],
    "url": lambda place: ["nothing/"],
}

# A key that a view reads from the query, to the values to try. Any other key is tried with `ANY_QUERY`.
QUERIES = {
    "q": lambda place: [ENDING],
    "sort": lambda place: [
        "name",
        "organisation",
        *["declared.base"] * bool(place.track.entry_fields),
        "answer_length" if place.track.edition.version.dev_digest else "date",
    ],
    # It is written into the address, where test_phases.py walks it.
    "phase": lambda place: [],
    "share": lambda place: ["private"],
    "edition": lambda place: place.track.editions.filter(number__gt=1).values_list("number", flat=True),
    "entry": lambda place: [[entry.pk, place.entries[-1].pk] for entry in place.entries[:-1]],
    "first": lambda place: [entry.pk for entry in place.entries[:-1]],
    # It is sent with "first".
    "second": lambda place: [],
    "like": lambda place: [entry.pk for entry in place.entries[:1]],
    "kind": lambda place: ["predictions"],
    "per": lambda place: ["team"],
    "by": lambda place: ["subject"],
    "slice": lambda place: ["Italian"],
    "sub_track": lambda place: place.track.edition.sub_tracks_of()[1:] if place.track.edition else [],
    "source_language": lambda place: ["it"] if place.track.edition.cohorts else [],
    **dict.fromkeys(["page", "top", "limit", "offset"], lambda place: [1]),
}
ANY_QUERY = [ENDING, "private", "2"]


def open_questions(label=LABEL, question=QUESTION, prefix="q"):
    rows = ({"id": f"{prefix}{n}", "question": f"{question} {n}?", "answer": [f"{label}{n}"]} for n in range(SIZE))
    return making.json_lines(rows)


def exams(key="A"):
    return making.json_lines(making.exam_rows(SIZE, key))


def plant():
    """The participant's entries are all anonymous or private, so that even its username is a secret.

    The rival also organises another benchmark, and so has all the rights that a stranger can have.
    """
    making.track("elsewhere/main").benchmark.organisers.set([making.user("rival", is_organiser=True)])
    dev = open_questions("public", "A dev question", "d")
    asked = {"scorer": "open-qa", "settings": {"judge": "none"}, "dev": dev, "private_percent": 50}
    chosen = {"test": exams(), "private_percent": 50}
    # With the items of a track that hides their labels, it would show no errors.
    unrelated = exams().replace(b"Question", b"Known question")
    places = [
        _sealed(making.track("contest/sealed", open_questions(), rules={"accepts_files": False}, **asked)),
        _entered(making.track("contest/withheld", open_questions(question="Open"), **asked), _words),
        _entered(making.track("contest/open", **chosen), _choices),
        _entered(making.track("contest/closed", settings={"cross_lingual": True}, **chosen), _choices, cohort="bg"),
        _divided(making.track("contest/public", unrelated, labels_public=True, private_percent=50)),
        _by_program(making.track("contest/program")),
        Place(making.track("contest/draft", rules={"state": "draft", "description": DRAFT}), []),
    ]
    Track.objects.filter(slug="draft").update(title=DRAFT)
    Track.objects.filter(slug="withheld").update(scores_at_close=True)
    Track.objects.filter(slug="closed").update(state="closed")
    making.new_edition(places[2].track, exams("B"), private_percent=50)
    making.work()
    _furnish(places[0].track)
    _mark(places[0].track)
    _host(places[-1].track)
    return places


def _words(right, text=FILE):
    # The scorer drops the hyphen, so these are right without being the mark: a team may well see what it sent.
    answers = {f"q{n}": f"{LABEL[:3]}-{LABEL[3:]}{n}" if n < right else text for n in range(SIZE)}
    return json.dumps(answers).encode()


def _choices(right):
    return making.exam_answers(right, SIZE)


def _entered(track, answers, send=None, **entry):
    send = send or (lambda who, *arguments, **declared: making.enter(who, track, *arguments, **declared))
    declared = {"organisation": NAME, "training_data": NAME, "paper_url": f"https://example.org/{NAME}"}
    declared["field_values"] = {"base": NAME}
    Track.objects.filter(pk=track.pk).update(entry_fields=[{"key": "base", "label": "Base model"}])
    track.refresh_from_db(fields=["entry_fields"])
    entries = [
        send(PARTICIPANT, answers(120), f"{NAME} one", visibility="anonymous", system=declared, **entry),
        send(PARTICIPANT, answers(100), f"{NAME} two", visibility="private", system=declared, **entry),
        send("rival", answers(40).replace(FILE.encode(), b"wrong"), "Rival's own", **entry),
    ]
    Submission.objects.filter(team=entries[0].team).update(filename=FILE)
    # The chart of records needs two.
    Submission.objects.filter(pk=entries[2].pk).update(created_at=entries[0].created_at - timedelta(hours=1))
    track.submissions.exclude(visibility="private").update(picked=True)
    return Place(track, entries)


def _divided(track):
    """The participant's entries are in Italian alone."""

    def answers(right):
        given = list(json.loads(_choices(right)).items())
        return json.dumps(dict(given[1::2] if right > SIZE // 2 else given)).encode()

    making.divide(track, macro_average="language")
    return _entered(track, answers)


def _sealed(track):
    """Hidden questions, which the answers and the log of a model's run both quote."""

    def send(who, *arguments, **declared):
        return making.enter("organiser", track, *arguments, for_team=team_of(making.user(who)), **declared)

    place = _entered(track, lambda right: _words(right, QUESTION), send)
    files.save("results/planted", BytesIO(QUESTION.encode()))
    made = {"edition": track.edition, "part": "test", "hidden": True, "kind": "code", "finished": True, "seconds": 7}
    Run.objects.create(submission=place.entries[0], log=QUESTION, output_file="results/planted", **made)
    return place


def _by_program(track):
    """The labels are in the reference, the program, its log, the example, and a column of its per-item scores."""
    need_sandbox()
    sent = {"program": programs.program(f"{programs.ITEMS}# {LABEL}"), "public": ("questions.txt", b"Which?")}
    sent |= {"test": ("truth.txt", f"aaaa {LABEL}".encode()), "example": ("answers.txt", f"aaaa{LABEL}".encode())}
    drafting.save(drafting.give_program(track, **sent))
    drafting.give_program(track, {"minutes": 3})
    answers = {PARTICIPANT: {"answers.txt": "aaab"}, "rival": {"answers.txt": ""}}
    entries = [making.enter(who, track, programs.zipped(each), visibility="anonymous") for who, each in answers.items()]
    track.refresh_from_db()
    return Place(track, entries)


def _furnish(track):
    participant = making.user(PARTICIPANT)
    problems = [{"severity": "warning", "message": FILE, "where": ""}]
    Check.objects.create(
        user=participant, edition=track.edition, against="dev", state="scored", answered=1, total=1, problems=problems
    )
    create_token(participant, NAME)
    news = track.benchmark.announcements.create(title="News", text="Some *news*.", mailed_from="http://testserver")
    news.deliveries.create(user=participant, state="refused")
    track.benchmark.subscriptions.create(user=participant, wanted=False)
    Invitation.objects.create(user=participant, team=Team.objects.create(name="Inviting"))
    Admission.objects.create(track=track, team=team_of(participant), message=NAME)
    Admission.objects.create(benchmark=track.benchmark, team=team_of(participant), message=NAME)
    User.objects.filter(pk=participant.pk).update(email=f"{NAME}@example.org")
    track.benchmark.contacts.create(user=participant)
    Draft.objects.create(track=track, base=track.edition, state="failed", note=LABEL)
    change = {"where": track.segment, "action": LABEL, "details": [QUESTION]}
    plan = Plan(track.benchmark.slug, [change], risks={"labels": LABEL})
    Application.objects.create(made_by=making.user("organiser"), state="scored", plan=vars(plan))
    track.references.create(system="People", scores={"f1": 90}, source="A paper")
    track.judge_audits.create(signature=AUDIT.signature, text=AUDIT.to_json())
    track.editions.update(judge_signature=AUDIT.signature)
    track.exchanges.create(key="0", signature=AUDIT.signature, question=QUESTION, references=[LABEL], reply=LABEL)


def _host(draft):
    """Files that everyone has accepted the rules for, and still may not have."""
    benchmark = draft.benchmark
    for who in (PARTICIPANT, "rival"):
        terms.accept(making.user(who), benchmark, terms.digest_of(benchmark))
    put_page(None, benchmark, "data", {"title": "Data", "text": "![A plot](plot.svg) [Train](train.txt) $x^2$"})
    with files.scratch_folder() as folder:
        (folder / "file").write_text("<svg ></svg>")
        put_image(None, benchmark, "plot.svg", folder / "file")
        put_file(None, benchmark, "train.txt", folder / "file")
        (folder / "file").write_text(LABEL)
        put_file(None, benchmark, "admitted.txt", folder / "file", {"admitted_only": True})
        put_file(None, benchmark, "later.txt", folder / "file", {"opens_with": draft, "description": DRAFT})


def _mark(track):
    """All but one of the private share's answers, so that the final ranking is not ready."""
    marking.begin(track, 8, ranks=True)
    marking.appoint(MARKER, track)
    waiting = _private_answers().filter(responses__paper__evaluation__submission__team__name="rival")[0]
    marking.mark_all(MARKER, track, lambda answer: None if answer["id"] == waiting.pk else "-" in answer["answer"])


def _private_answers():
    return Answer.objects.filter(responses__paper__private=True).distinct()


def _move_to(slug, scorer, content):
    stored = making.stored(scorer, content)
    versions = DatasetVersion.objects.filter(track__slug=slug, number=1)
    versions.update(test_digest=stored.digest, questions_digest=stored.questions_digest)


def _flipped(totals):
    return {
        key: {"value": 100 - t["value"], "low": 100 - t["high"], "high": 100 - t["low"]} for key, t in totals.items()
    }


def _flip(evaluations, *, private):
    for evaluation in evaluations:
        share = private_items(evaluation.edition) == private
        scores = load_item_scores(evaluation.items_file)
        evaluation.items_file += ".flipped"
        store_item_scores(
            evaluation.items_file, {key: np.where(share, 1 - v.clip(0, 1), v) for key, v in scores.items()}
        )
        field = "private_scores" if private else "scores"
        for each in (*evaluation.sub_tracks.all(), evaluation):
            setattr(each, field, _flipped(getattr(each, field)))
            each.save()


def change_labels():
    _move_to("withheld", "open-qa", open_questions(f"{LABEL}x", "Open"))
    for slug in ("open", "closed"):
        _move_to(slug, "exams", exams("C"))


def change_hidden_questions():
    _move_to("sealed", "open-qa", open_questions(f"{LABEL}x", f"{QUESTION} and more"))


def change_private_scores():
    _flip(Evaluation.objects.filter(edition__private_percent__gt=0), private=True)


def change_private_marks():
    verdicts = {each.pk: not each.verdict for each in _private_answers()}
    marks.record(marks.Hand(making.user(MARKER)), Track.objects.get(slug="sealed"), verdicts)


def change_sample():
    """Other questions, with the same marks."""
    Response.objects.update(row=SIZE - 1 - F("row"))
    Answer.objects.update(question=Concat("question", Value(" again")))


def change_withheld_scores():
    _flip(Evaluation.objects.filter(edition__track__slug="withheld"), private=False)


def change_unpublished_scores():
    _flip(Evaluation.objects.filter(edition__state="preparing"), private=False)


def change_what_a_model_controls():
    problems = [{"severity": "warning", "message": QUESTION, "where": ""}]
    graded = Evaluation.objects.filter(edition__track__slug="sealed")
    graded.update(answered=77, notes={"answer_length": 33.0}, problems=problems, answers_digest="same")
    Run.objects.update(seconds=99)
    ProgramLog.objects.update(seconds=99, text="Another", finding="Another")


def change_hidden_slices():
    SliceTotal.objects.filter(evaluation__edition__track__slug="open").update(value=3, low=2, high=4)


def change_names():
    """From first in the alphabet to last, and so that a search no longer finds them."""
    for model, fields in {System: ["name", "organisation"], Team: ["name"], User: ["username"]}.items():
        model.objects.update(**{field: Replace(field, Value(NAME), Value("zzzname")) for field in fields})
    System.objects.filter(field_values__base=NAME).update(field_values={"base": "zzzname"})


def change_private_entries():
    _flip(Evaluation.objects.filter(submission__visibility="private"), private=False)


ORGANISERS_SECRETS = [
    change_labels,
    change_hidden_questions,
    change_private_marks,
    change_sample,
    change_private_scores,
    change_withheld_scores,
    change_unpublished_scores,
    change_what_a_model_controls,
]
TEAMS_SECRETS = [change_names, change_private_entries]
